import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { hudLine } from "../../src/run/hud/line.js";
import { readHud } from "../../src/run/journal/hud.js";
import { ownIdentity } from "../../src/system/process/identity.js";
import { GAFFER, project } from "../support/project.js";
import { scratch, until, writeFiles } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";

const RUN = {
  ...{ run: "r1", kind: "run", state: "running", detail: null, preset: "focused", stage: "team-exec" },
  ...{ phase: "implement", ralph: { at: 3, of: 10 }, task: { at: 2, of: 5 }, workers: 3, turns: 42, totalTurns: 156 },
  ...{ costUsd: 1.2, maxCostUsd: 25, eco: true, lastAt: 0 },
};
const line = (changes, preset, paint = (_, text) => text) =>
  hudLine([{ ...RUN, ...changes }], { preset, now: 5000, paint });
const usage = { type: "usage", inputTokens: 10, outputTokens: 1, costUsd: 0.25 };

function checkoutWith(...runs) {
  const root = scratch();
  for (const { writer = ownIdentity(), ...changes } of runs) {
    const snapshot = { ...RUN, ...changes };
    writeFiles(root, {
      ".git/HEAD": "",
      [`.gaffer/runs/${snapshot.run}/journal.jsonl`]: "",
      [`.gaffer/hud/${snapshot.run}.json`]: JSON.stringify({ snapshot, writer }),
    });
  }
  return root;
}
const hud = (cwd, args = [], env = {}) =>
  execFileSync(process.execPath, [GAFFER, "hud", ...args], { cwd, env, encoding: "utf8", stdio: "pipe" });

test("the three presets, each part only while it is true", () => {
  const focused = "[gaffer] ralph:3/10 | ultrawork | team:3 workers | turns:42 | $1.20 | last:5s ago";
  expect(line({}, "minimal")).toBe("[gaffer] ralph:3/10 | turns:42");
  expect(line({})).toBe(focused);
  expect(line({ preset: "full" })).toBe(
    `${focused} | autopilot:implement | pipeline:team-exec | task:2/5 | eco | total-turns:156`,
  );
  expect(line({ ralph: null, workers: 1, costUsd: null })).toBe("[gaffer] turns:42 | last:5s ago");
});

test("counters turn yellow past 70% and red past 90%", () => {
  const paint = (style, text) => `<${style}>${text}`;
  const round = (at) => line({ ralph: { at, of: 10 } }, "minimal", paint).split(" ")[1];
  expect([7, 8, 9, 10].map(round)).toEqual([
    "ralph:7/10",
    "<yellow>ralph:8/10",
    "<yellow>ralph:9/10",
    "<red>ralph:10/10",
  ]);
  expect(line({ costUsd: 24 }, "focused", paint)).toContain("<red>$24.00");
});

test("an agent's question stays one line of text", () => {
  expect(line({ state: "waiting", detail: "Which\n\u001b[2Jport?" }, "minimal")).toBe("[gaffer] waiting: Which port?");
});

test("an agent's question holds nothing that a prompt or tmux would run or expand", () => {
  const asked = (detail) => line({ state: "waiting", detail }, "minimal").replace("[gaffer] waiting: ", "");
  expect(asked("Run `make clean`, $(id), $HOME, \\044(id), %F{red} or #[fg=red]#{host}?")).not.toMatch(/[`$\\%#]/);
  expect(asked("Is 80% enough for #12?")).toBe("Is 80% enough for #12?");
});

test("a live run comes before newer ones that have stopped, and a reused pid is no live run", () => {
  const root = checkoutWith(
    { run: "r1" },
    { run: "r2", state: "waiting", detail: "Why?" },
    ...(process.platform === "linux" ? [{ run: "r3", writer: { ...ownIdentity(), start: 1 } }] : []),
  );
  expect(
    readHud(root)
      .map(({ state }) => state)
      .slice(0, 2),
  ).toEqual(["running", "waiting"]);
  expect(hud(root, ["--preset=minimal"])).toBe("[gaffer] ralph:3/10 | turns:42 | +1 waiting\n");
  expect(readHud(root).filter(({ state }) => state === "running")).toHaveLength(1);
});

test("a damaged snapshot, or one whose run is gone, is no run", () => {
  const root = checkoutWith({});
  const path = ".gaffer/hud/r1.json";
  const whole = readFileSync(join(root, path), "utf8");
  for (const text of ["", "null", "[]", "\0\0", whole.slice(0, 90), whole.replace('"turns":42', '"turns":{}')]) {
    writeFiles(root, { [path]: text });
    expect(readHud(root)).toEqual([]);
  }
  expect(hud(root)).toBe("[gaffer] No active modes\n");
  writeFiles(root, { [path]: whole, ".gaffer/runs": null });
  expect(readHud(root)).toEqual([]);
  expect(JSON.parse(hud(scratch(), ["--json"]))).toEqual({ active: false });
});

test("a pipe gets colours only on request, and never under NO_COLOR; a wrong preset is explained", () => {
  const root = checkoutWith({});
  expect(hud(root)).not.toContain("\u001b");
  expect(hud(root, ["--color"])).toContain("\u001b[");
  expect(hud(root, ["--color"], { NO_COLOR: "1" })).not.toContain("\u001b");
  expect(() => hud(root, ["--preset", "huge"])).toThrow(/minimal, focused, full/);
});

test("the command loads nothing but fs and path to print the HUD", () => {
  const spy = `const { prototype } = require("node:module"), load = prototype.require;
    prototype.require = function (name) { console.error(name); return load.call(this, name); };
    require(process.argv[1]);`;
  const { stdout, stderr } = spawnSync(process.execPath, ["-e", spy, GAFFER, "hud"], { encoding: "utf8" });
  expect(stdout).toContain("[gaffer]");
  expect(new Set(stderr.trim().split("\n"))).toEqual(new Set([GAFFER, "node:fs", "node:path"]));
});

test("it follows a real run from a subfolder: a team, a question, and the end", async () => {
  const released = { go: false };
  const work = (answer) => async (call) => {
    call.emit(usage);
    await until(() => released.go, "the test");
    return writes("right", call.task === "a" ? undefined : answer)(call);
  };
  const question = { unknown: "Which dialect?", why: "It differs", options: ["British", "American"] };
  const app = project({
    files: WORDS,
    config: { checks: [], hud: { preset: "full" } },
    roles: { worker: [work({ status: "NEEDS_CONTEXT", question }), writes("right")] },
  });
  const watch = app.start(["hud", "--watch"], { cwd: join(app.dir, "lib") });
  const sees = (pattern) => until(() => pattern.test(watch.printed.stdout.split("\n").at(-2) ?? ""), `${pattern}`);
  const run = app.startPlan([addTask("a"), addTask("b")]);
  await sees(/ultrawork \| team:2 workers \| turns:2 \| \$0\.50 .* pipeline:team-exec \| task:1\/2 \| total-turns:2$/);
  released.go = true;
  expect((await run.done).code).toBe(3);
  await sees(/waiting: .*Which dialect\?/);
  expect((await app.gaffer("answer", "British")).code).toBe(0);
  await sees(/No active modes/);
  watch.child.kill("SIGINT");
  expect((await watch.done).stderr).toBe("");
});
