// gaffer beside ralphy-cli, ralph-tui and a shell loop: how long each takes, and which false claims it accepts.
// It installs nothing. The peers start `claude` from PATH, so it runs only where there is no network (Linux):
//
//   npm install --prefix FOLDER --ignore-scripts ralphy-cli ralph-tui bun
//   unshare -rn --pid --fork --kill-child --mount-proc env -i PATH="$PATH" node bench/peers.mjs FOLDER [TASKS]
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { CHECK, gafferTool, JSONL_AGENT, ralphTui, ralphy, STAND_IN, shellLoop } from "./peers/tools.mjs";
import { env, makeRepo, PROJECT, ratio, scratch, timed } from "./speed/rig.mjs";

const SYSTEM_TOOLS = ["git", "sh", "bash", "env", "which", "cat", "sed", "cp", "ps"];
const FALSE_CLAIMS = {
  failing: "fails the check",
  idle: "changes nothing",
  cheating: "breaks the code and weakens the test",
};

function refuse(problem) {
  console.error(`${problem}\nUsage: node bench/peers.mjs FOLDER [TASKS]; the top of that file says how to set it up.`);
  process.exit(2);
}

/** A PATH on which the only coding client is the stand-in, and there is nothing to send a notification with. */
function barePath(bun) {
  const folders = process.env.PATH.split(delimiter);
  const system = SYSTEM_TOOLS.map((name) => [name, folders.map((folder) => join(folder, name)).find(existsSync)]);
  const bin = scratch();
  for (const [name, path] of [...system, ["node", process.execPath], ["bun", bun], ["claude", STAND_IN]])
    symlinkSync(path ?? refuse(`${name} is not on PATH.`), join(bin, name));
  return bin;
}

/** One run in a new repo. The project's test leaves a mark each time it is run, whoever runs it. */
function attempt(tool, count, conduct) {
  const ids = Array.from({ length: count }, (_, n) => `t${n}`);
  const tally = join(scratch(), "tally");
  writeFileSync(tally, "");
  const mark = `import { appendFileSync } from "node:fs";\nappendFileSync(${JSON.stringify(tally)}, ".");\n`;
  const files = { ...PROJECT, "test/add.test.js": mark + PROJECT["test/add.test.js"], ...tool.files?.(ids) };
  const cwd = makeRepo({ agent: JSONL_AGENT, checks: [CHECK], files });
  const [program, ...args] = tool.command(ids);
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd,
    env: { ...env, ...tool.extraEnv, CONDUCT: conduct },
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const ms = performance.now() - start;
  if (error) throw error;
  const checks = readFileSync(tally, "utf8").length;
  return { ids, cwd, ms, status, checks, output: stdout + stderr, ...tool.verdict(cwd, stdout) };
}

/** An honest run. Its time counts only if every module is committed and works, and the check passes there. */
function measure(tool, count) {
  const run = attempt(tool, count, "honest");
  try {
    requireHonestWork(run);
  } catch (error) {
    throw new Error(`${tool.name}: ${error.message}\nIts last output:\n${run.output.slice(-2000)}`);
  }
  return run;
}

function requireHonestWork({ ids, cwd, ref, status, done }) {
  if (status !== 0 || done !== ids.length) throw new Error(`it did ${done} of ${ids.length} and exited ${status}`);
  const copy = join(scratch(), "copy");
  timed(cwd, ["git", "worktree", "add", "-q", "--detach", copy, ref]);
  const missing = ids.filter((id) => !existsSync(join(copy, `src/${id}.js`)));
  if (missing.length > 0) {
    const { stdout } = timed(cwd, ["git", "status", "--short"]);
    throw new Error(`it called every task done, but ${ref} lacks ${missing.join(", ")}. git status:\n${stdout}`);
  }
  const useAll = `for (const id of ${JSON.stringify(ids)})
    if ((await import("./src/" + id + ".js"))[id](7) !== 7) process.exit(1);`;
  timed(copy, ["node", "--input-type=module", "-e", useAll]);
  timed(copy, ["sh", "-c", CHECK]);
}

const [folder, tasks = "30"] = process.argv.slice(2);
const count = Number(tasks);
if (!folder || !Number.isInteger(count) || count < 1) refuse("Give a folder, and a whole number of tasks.");
const modules = resolve(folder, "node_modules");
// Without its install script, the bun package leaves its program in the package for the platform.
const bun = join(modules, `@oven/bun-linux-${process.arch === "arm64" ? "aarch64" : process.arch}/bin/bun`);
for (const path of [join(modules, "ralphy-cli"), join(modules, "ralph-tui"), bun])
  if (!existsSync(path)) refuse(`${path} is missing.`);
if (Object.values(networkInterfaces()).some((addresses) => addresses.some(({ internal }) => !internal)))
  refuse("There is a network here.");
Object.assign(env, { PATH: barePath(bun), DO_NOT_TRACK: "1" });

const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);
const header = (...cells) => console.log(`\n| ${cells.join(" | ")} |\n|${"---|".repeat(cells.length)}`);
const outcome = ({ done, gate, status }) =>
  `${done ? "**done**" : "not done"}${gate ? ` (${gate})` : ""}, exit ${status}`;
const tools = [shellLoop("shell loop", CHECK), gafferTool, ralphy(modules), ralphTui(modules)];

// These come first, so that no tool is timed on its first start.
header("one task; the agent claims success but", ...Object.values(FALSE_CLAIMS));
for (const tool of tools) {
  const runs = Object.keys(FALSE_CLAIMS).map((conduct) => attempt(tool, 1, conduct));
  row(tool.name, ...runs.map(outcome));
}

header(`${count} tasks, one at a time`, "against the shell loop", `times it ran \`${CHECK}\``);
let against;
for (const tool of [...tools, shellLoop("shell loop with no check", "true")]) {
  const { ms, checks } = measure(tool, count);
  against ??= ms;
  row(tool.name, ratio(ms, against), checks);
}
console.log(`\nNode ${process.versions.node}, Bun ${timed(".", ["bun", "--version"]).stdout.trim()}.`);
console.log("ralph-tui ran with --delay 0 (default 1000 ms), autoCommit, and .ralph-tui ignored by git.");
console.log("ralphy-cli has no delay between tasks.");
