// How each tool is given the same tasks and check, and how to read its verdict.
// A verdict is how many tasks the tool calls done, the ref that holds the work and, for gaffer, the gate that objected.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gaffer, PROJECT, planFile } from "../speed/rig.mjs";

export const CHECK = "node --test";
export const STAND_IN = fileURLToPath(new URL("stand-in.sh", import.meta.url));
export const JSONL_AGENT = ["sh", STAND_IN, "--jsonl"];

const read = (...path) => readFileSync(join(...path), "utf8");
const versionOf = (folder) => JSON.parse(read(folder, "package.json")).version;
const title = (id) => `Add module ${id}`;

export const shellLoop = (name, check) => ({
  name,
  command: (ids) => [
    "sh",
    "-c",
    `for id in ${ids.join(" ")}; do
      echo "{\\"role\\":\\"worker\\",\\"task\\":\\"$id\\"}" | "$@" >/dev/null && ${check} >/dev/null &&
        git add -A && git commit -qm "$id" >/dev/null && echo "$id" || exit 1
    done`,
    "loop",
    ...JSONL_AGENT,
  ],
  verdict: (_, stdout) => ({ done: stdout.split("\n").length - 1, ref: "HEAD" }),
});

export const gafferTool = {
  name: `gaffer ${versionOf(fileURLToPath(new URL("../..", import.meta.url)))}`,
  command(ids) {
    // The peers do not limit a task's files, so gaffer must not catch a bad agent merely for straying.
    const plan = planFile(ids.length, (n) => ({ files: [`src/${ids[n]}.js`, "src/add.js", "test/add.test.js"] }));
    return gaffer("run", "--json", "--plan", plan);
  },
  verdict(_, stdout) {
    const { tasks, branch, rejections } = JSON.parse(stdout);
    return { done: tasks.filter(({ state }) => state === "done").length, ref: branch, gate: rejections[0]?.gate };
  },
};

export const ralphy = (modules) => ({
  name: `ralphy-cli ${versionOf(join(modules, "ralphy-cli"))}`,
  files: (ids) => ({
    "PRD.md": ids.map((id) => `- [ ] ${title(id)}\n`).join(""),
    ".ralphy/config.yaml": `commands:\n  test: ${CHECK}\nrules:\n  - "${CHECK} must pass"\n`,
  }),
  command: (ids) => [
    process.execPath,
    join(modules, "ralphy-cli/bin.js"),
    ...`--claude --prd PRD.md --no-browser --max-iterations ${ids.length + 1}`.split(" "),
  ],
  // Its prompt leaves the commit to the agent.
  extraEnv: { AGENT_COMMITS: "1" },
  verdict: (dir) => ({ done: read(dir, "PRD.md").split("- [x]").length - 1, ref: "HEAD" }),
});

export const ralphTui = (modules) => ({
  name: `ralph-tui ${versionOf(join(modules, "ralph-tui"))}`,
  files: (ids) => ({
    "prd.json": JSON.stringify({
      name: "Add modules",
      userStories: ids.map((id) => ({
        id,
        title: title(id),
        acceptanceCriteria: [`${CHECK} passes`],
        passes: false,
      })),
    }),
    // Its `git add -A` races with the saving of its session there, and a commit that fails is not reported.
    ".gitignore": `${PROJECT[".gitignore"]}.ralph-tui\n`,
    ".ralph-tui/config.toml": 'configVersion = "2.1"\nautoCommit = true\n',
  }),
  command: (ids) => [
    "bun",
    join(modules, "ralph-tui/dist/cli.js"),
    ..."run --agent claude --prd prd.json --headless --no-setup --no-notify --delay 0".split(" "),
    ...["--iterations", String(ids.length + 1)],
  ],
  verdict: (dir) => ({
    done: JSON.parse(read(dir, "prd.json")).userStories.filter(({ passes }) => passes).length,
    ref: "HEAD",
  }),
});
