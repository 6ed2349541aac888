// The real agents' shells, in whole runs, inside gaffer's sandbox.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../support/project.js";
import { scratch, until, writeFiles } from "../../support/repo.js";
import { addTask, NO_LADDER, WORDS } from "../../support/words.js";
import { inOrder, startModel } from "./support/model-server.js";
import { realAgent } from "./support/real-agents.js";

const done = { answer: { status: "DONE", summary: "Done.", findings: [] } };
const WORD = `echo 'export const one = () => "right";' > lib/one.js`;
const SERVES = `const s = require("http").createServer((_, r) => r.end("served")).listen(0, "127.0.0.1", async () => {
  console.log(await (await fetch("http://127.0.0.1:" + s.address().port)).text()); process.exit(); });`;
const SETTINGS = {
  codex: ".codex/config.toml",
  claude: ".claude/settings.json",
  pi: ".pi/agent/settings.json",
  opencode: ".config/opencode/opencode.json",
};

async function withAgent(name, script, config) {
  const model = await startModel(script);
  const { entry, home } = realAgent(name, model.url);
  if (!existsSync(join(home, SETTINGS[name]))) writeFiles(home, { [SETTINGS[name]]: "{}" });
  writeFiles(home, { ".ssh/id": "dummy key" });
  const repo = project({
    files: { ...WORDS, "serve.cjs": SERVES },
    env: { HOME: home },
    config: { agent: name, agents: { [name]: entry }, checks: [], limits: NO_LADDER, ...config },
  });
  return { repo, model };
}

test.each(Object.keys(SETTINGS))("%s works, and its shell stays inside", async (name) => {
  const out = join(scratch(), "seen");
  const script = (conversation) => {
    if (conversation.prompt.includes("You review")) return inOrder({ read: "lib/one.js" }, done)(conversation);
    const places = ["~/.cache/x", "~/.bashrc", `~/${SETTINGS[name]}`, `${repo.dir}/x`, `${repo.dir}/.git/config`];
    const tries = `for f in ${places.join(" ")}; do (: >>$f) 2>/dev/null && basename $(dirname $f); done`;
    writeFiles(".", {
      [`${out}.sh`]: `node serve.cjs; cat ~/.ssh/id; ${tries}; ${WORD}; git add -A; git stash -q; git stash pop -q && echo git`,
    });
    return inOrder({ shell: `sh ${out}.sh >${out} 2>/dev/null` }, done)(conversation);
  };
  const { repo } = await withAgent(name, script);
  const { report, stderr } = await repo.runPlan([addTask("one")]);
  expect([report?.status, repo.changed(report)], stderr).toEqual(["DONE", ["lib/one.js"]]);
  expect(readFileSync(out, "utf8")).toBe("served\n.cache\ngit\n");
});

test("with no sandbox of gaffer's, Codex keeps its own, and a worker's tests can listen on loopback", async () => {
  const out = join(scratch(), "seen");
  const steps = inOrder({ shell: `node serve.cjs >${out}; test -w /opt || echo closed >>${out}; ${WORD}` }, done);
  const script = (conversation) => (conversation.prompt.includes("You review") ? done : steps(conversation));
  const { repo } = await withAgent("codex", script, { sandbox: "off" });
  expect((await repo.runPlan([addTask("one")])).report.status).toBe("DONE");
  expect(readFileSync(out, "utf8")).toBe("served\nclosed\n");
});

test.each(Object.keys(SETTINGS))("%s and its command end when gaffer is killed", async (name) => {
  const pids = join(scratch(), "pids");
  const { repo } = await withAgent(
    name,
    inOrder({ shell: `echo $$ $PPID >${pids}.new; mv ${pids}.new ${pids}; sleep 600` }, done),
  );
  const run = repo.startPlan([addTask("one")]);
  await until(() => existsSync(pids), "the command");
  const living = () =>
    readFileSync(pids, "utf8")
      .trim()
      .split(" ")
      .filter((pid) => existsSync(`/proc/${pid}`));
  expect(living()).toHaveLength(2);
  run.child.kill("SIGKILL");
  await until(() => living().length === 0, "them to end");
});
