import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const WORKERS = 8;
const TURNS = 6;
const CHAINS = 40;

/** Gives a function that stamps an event as the next line of a journal. */
export function journalLines() {
  let seq = 0;
  const startedAt = Date.now() - 4 * 3_600_000;
  return (event, workedMs = 0) => `${JSON.stringify({ seq: ++seq, at: startedAt + workedMs, workedMs, ...event })}\n`;
}

export const runStarted = (run, goal, more) => ({
  type: "run.started",
  version: 1,
  run,
  kind: "run",
  goal,
  input: {},
  base: "0".repeat(40),
  config: {},
  options: {},
  checks: [],
  ...more,
});

export function writeJournal(root, run, text) {
  const folder = join(root, ".gaffer", "runs", run);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "journal.jsonl"), text);
  return join(folder, "journal.jsonl");
}

/**
 * Makes up the journal of a long run by eight workers, in which every ninth task is rejected once, and writes its
 * first `share`. Returns the journal's path, and the lines that are left to append.
 */
export function longRun(root, run, count, share = 1) {
  const tasks = Array.from({ length: count }, (_, n) => ({
    id: `module-${n + 1}`,
    goal: `Move module ${n + 1} to the new logger`,
    files: [`src/module-${n + 1}.js`],
    needs: [n - CHAINS, ...(n % 7 === 3 ? [n - CHAINS - 1] : [])].filter((m) => m >= 0).map((m) => `module-${m + 1}`),
  }));
  const goal = "Move every module to the new logger";
  const timed = [
    [0, runStarted(run, goal, { config: { limits: { costUsd: 100, tokens: 2e8 } } })],
    [0, { type: "plan.adopted", plan: { goal, tasks }, path: "given" }],
    [0, { type: "phase.entered", phase: "implement" }],
  ];
  const freeAt = Array(WORKERS).fill(0);
  let call = 0;
  for (const [n, { id: task, files }] of tasks.entries()) {
    const worker = freeAt.indexOf(Math.min(...freeAt));
    const add = (afterMs, event) => {
      freeAt[worker] += afterMs;
      timed.push([freeAt[worker], event]);
    };
    for (const rung of n % 9 === 4 ? ["first", "retry"] : ["first"]) {
      add(200, { type: "attempt.started", task, rung, role: "worker" });
      const workplace = { base: "0".repeat(40), worktree: null };
      const start = { call: ++call, key: `${call}`, role: "worker", task, agent: "codex", promptBytes: 1, workplace };
      add(100, { type: "call.started", ...start });
      for (let turn = 0; turn < TURNS; turn++) {
        const inputTokens = 6000 + 2500 * turn + ((n * n) % 5000);
        const usage = { inputTokens, outputTokens: 900, costUsd: inputTokens / 1.5e6 };
        add(4000 + ((n * 7919) % 11_000), { type: "call.metered", call, ...usage });
      }
      const answer = { status: "DONE", summary: "Moved it." };
      add(100, { type: "call.finished", call, end: { kind: "answered", answer } });
      if (n % 9 === 4 && rung === "first") {
        const rejection = { gate: "checks", detail: "1 test fails.", error: task, files, brokeTests: false };
        add(3000, {
          type: "attempt.rejected",
          task,
          rejection: { ...rejection, prune: false, work: null, retryFrom: null },
        });
        continue;
      }
      const commit = String(n + 1).padEnd(40, "a");
      const lists = { signatures: [], breaking: [], deviations: [], concerns: [] };
      const acceptance = {
        base: workplace.base,
        commit,
        subject: `Move ${task}`,
        summary: "Moved it.",
        files,
        ...lists,
      };
      add(3000, { type: "attempt.accepted", task, acceptance });
      add(100, { type: "task.landed", task, commit });
    }
  }
  timed.push([Math.max(...freeAt), { type: "run.stopped", stop: { kind: "done" } }]);

  const line = journalLines();
  const lines = timed.sort(([a], [b]) => a - b).map(([workedMs, event]) => line(event, workedMs));
  const written = Math.floor(lines.length * share);
  return { journal: writeJournal(root, run, lines.slice(0, written).join("")), rest: lines.slice(written) };
}
