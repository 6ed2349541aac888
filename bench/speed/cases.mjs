// Each case yields rows of [what, goal, measured].
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { importSource } from "../import-source.mjs";
import {
  AGENTS,
  BARE_NODE,
  env,
  gaffer,
  makeRepo,
  medians,
  PROJECT,
  planFile,
  ratio,
  runGaffer,
  scratch,
  timed,
  writeFiles,
} from "./rig.mjs";

const { CHECKPOINT_EVERY } = await importSource("run/journal/checkpoint.ts");
const LIGHT_CHECK = "test -f src/add.js";

export function shellLoop(count, agent, check) {
  const loop = `for n in $(seq 0 ${count - 1}); do
    echo "{\\"role\\":\\"worker\\",\\"task\\":\\"t$n\\"}" | "$@" >/dev/null && sh -c '${check}' >/dev/null && git add -A && git commit -qm "t$n" || exit 1
  done`;
  return timed(makeRepo({}), ["sh", "-c", loop, "loop", ...agent]).ms;
}

function* overhead() {
  const pairs = [
    ["a Node agent and `node --test`", AGENTS.node, "node --test"],
    ["a Node agent and a check that takes no time", AGENTS.node, LIGHT_CHECK],
    ["a shell agent and a check that takes no time", AGENTS.sh, LIGHT_CHECK],
  ];
  for (const [what, agent, check] of pairs) {
    const run = (sandbox) => () => runGaffer(makeRepo({ agent, checks: [check], sandbox }), "--plan", planFile(100));
    const [free, confined, loop] = medians(5, run("off"), run("auto"), () => ({ ms: shellLoop(100, agent, check) }));
    yield [`100 tasks against a shell loop, with ${what}`, "5x, then 2x", ratio(free, loop)];
    yield ["the same, with gaffer's commands in the sandbox", "", ratio(confined, loop)];
    // A task is two commands: its agent and its check.
    if (agent === AGENTS.sh)
      yield ["what the sandbox adds to a command", "20 ms", `${Math.round((confined - free) / 200)} ms`];
  }
}

function* scale() {
  const [short, long] = [100, 1000].map((count) =>
    runGaffer(makeRepo({ checks: [LIGHT_CHECK] }), "--plan", planFile(count)),
  );
  yield ["time per task at 1,000 tasks against 100", "1.3x", ratio(long.ms / 1000, short.ms / 100)];
  yield ["peak memory at 1,000 tasks", "200 MB", `${Math.round(long.megabytes)} MB`];
}

/** A real journal of 100 tasks, left as a crash would leave it, with its calls' turns repeated up to this many events. */
function repoWithJournal(count) {
  const dir = makeRepo({ checks: [] });
  const { journal, events } = runGaffer(dir, "--plan", planFile(100));
  const turns = events.filter(({ type }) => type === "call.metered").length;
  const repeats = Math.ceil((count - events.length) / turns) + 1;
  const padded = events
    .slice(0, -1)
    .flatMap((event) => (event.type === "call.metered" ? Array(repeats).fill({ ...event, inputTokens: 1 }) : event));
  const lines = padded.map((event, index) => `${JSON.stringify({ ...event, seq: index + 1 })}\n`);
  // The oldest checkpoint that a run of this length could have left.
  const checkpoint = join(dirname(journal), "logs/checkpoint");
  writeFileSync(journal, lines.slice(0, 1 - CHECKPOINT_EVERY).join(""));
  timed(dir, gaffer("status", "--json"));
  const [text, saved] = [lines.join(""), readFileSync(checkpoint)];
  return (command, hasCheckpoint) => () => {
    writeFileSync(journal, text, { flush: true });
    writeFileSync(checkpoint, hasCheckpoint ? saved : "");
    return timed(dir, gaffer(command, "--json"));
  };
}

function* journal() {
  const [small, large] = [10_000, 100_000].map(repoWithJournal);
  for (const command of ["status", "resume"]) {
    const measures = [small(command, true), large(command, true), large(command, false)];
    const [bare, few, many, cold] = medians(15, () => timed(".", BARE_NODE), ...measures);
    yield [`\`${command}\` on 100,000 events against 10,000`, "10x", ratio(many, few)];
    yield [`\`${command}\` on 100,000 events against a bare Node start`, "10x", ratio(many, bare)];
    yield ["the same, with its checkpoint lost", "", ratio(cold, bare)];
  }
}

function* start() {
  const many = (count, name, text) => Object.fromEntries(Array.from({ length: count }, (_, n) => [name(n), text(n)]));
  const files = many(
    50_000,
    (n) => `lib/${n % 500}/f${n}.js`,
    (n) => `export const v = ${n};\n`,
  );
  const dir = makeRepo({ checks: [LIGHT_CHECK], files: { ...PROJECT, ...files } });
  const blob = Buffer.alloc(25_000, "x");
  writeFiles(
    dir,
    many(
      20_000,
      (n) => `node_modules/p${n % 1000}/f${n}.js`,
      () => blob,
    ),
  );

  const [first, second] = [1, 2].map(() => {
    const { startedAt, events } = runGaffer(dir, "--plan", planFile(1));
    return events.find(({ type }) => type === "call.started").at - startedAt;
  });
  const copy = join(scratch(), "copy");
  const { ms } = timed(dir, ["sh", "-c", 'git worktree add -q --detach "$1" && cp -a node_modules "$1"', "copy", copy]);
  yield [
    "start to first agent call in a big repo, second run, against `git worktree add` and `cp -a`",
    "0.5x",
    ratio(second, ms),
  ];
  yield ["the same, first run", "", ratio(first, ms)];
}

function* commands() {
  const dir = makeRepo({ checks: [] });
  runGaffer(dir, "--plan", planFile(3));
  const [bare, hud, help] = medians(
    41,
    ...[BARE_NODE, gaffer("hud"), gaffer("--help")].map((command) => () => timed(dir, command)),
  );
  yield ["`hud` against a bare Node start", "1.3x", ratio(hud, bare)];
  yield ["`--help` against a bare Node start", "2.5x", ratio(help, bare)];
}

function* check() {
  const waits = 'import test from "node:test";\ntest("waits", () => new Promise((done) => setTimeout(done, 5000)));\n';
  const files = {
    ...PROJECT,
    "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }',
    "test/waits.test.js": waits,
  };
  const dir = makeRepo({ files });
  writeFiles(
    dir,
    Object.fromEntries(Array.from({ length: 5000 }, (_, n) => [`node_modules/p${n % 250}/${n}.js`, `// ${n}\n`])),
  );
  let edits = 0;
  const edited = (path) => () => {
    writeFiles(dir, { ...files, [path]: `${files[path]}// ${++edits}\n`, "NOTES.md": String(edits) });
    return timed(dir, gaffer("check"));
  };
  edited("test/add.test.js")();
  const [own, code, tests] = medians(
    3,
    () => timed(dir, ["npm", "test"]),
    edited("src/add.js"),
    edited("test/add.test.js"),
  );
  yield ["`check` of a change to the code, against the project's own checks", "1.2x", ratio(code, own)];
  yield ["the same, of a change to a test", "1.2x", ratio(tests, own)];

  const hook = (name) => () =>
    timed(dir, gaffer("check", "--hook", "claude"), {
      input: JSON.stringify({ session_id: "a", cwd: dir, hook_event_name: name, source: "startup" }),
    });
  hook("SessionStart")();
  const [bare, again, stop] = medians(
    21,
    () => timed(dir, BARE_NODE),
    () => timed(dir, gaffer("check")),
    hook("Stop"),
  );
  yield ["`check` asked again, against a bare Node start", "5x", ratio(again, bare)];
  yield ["a stop hook with nothing changed, against a bare Node start", "5x", ratio(stop, bare)];
}

function* prompts() {
  const { events } = runGaffer(
    makeRepo({ agent: AGENTS.node, checks: ["node --test"] }),
    "Add functions to parse, store and show",
    "--yes",
  );
  const sizes = events.flatMap(({ promptBytes }) => promptBytes ?? []);
  yield [
    "prompt bytes for a three-task feature",
    "18,000",
    `${sizes.reduce((a, b) => a + b).toLocaleString("en")} in ${sizes.length} calls`,
  ];
}

function* team() {
  for (const seconds of [10, 5]) {
    env.WAIT_SECONDS = String(seconds);
    const [one, four] = [1, 4].map(
      (workers) => runGaffer(makeRepo({ checks: [LIGHT_CHECK], workers }), "--plan", planFile(12)).ms,
    );
    delete env.WAIT_SECONDS;
    yield [
      `speed of 4 workers against 1, on 12 tasks whose agents wait ${seconds} s`,
      "3.4x or more",
      ratio(one, four),
    ];
  }
}

export const CASES = { overhead, scale, journal, start, commands, check, prompts, team };
