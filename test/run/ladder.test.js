import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { nextMove } from "../../src/run/policy/ladder.js";
import { isSettled } from "../../src/run/state.js";
import { acceptance, memoryJournal, plainTask, rejection } from "../support/journal.js";

const DIAGNOSIS = { cause: { file: "a.js", line: 1, explanation: "why" }, fix: "how" };

/** Plays the engine's part until the run is done or blocked. `outcome(n)` says how the nth paid move turns out. */
function climb(journal, outcome) {
  const moves = [];
  for (let n = 0; n < 2000; n++) {
    const entry = [...journal.state.tasks.values()].find((each) => !isSettled(each));
    if (!entry) return { moves, end: "done" };
    const task = entry.task.id;
    const move = nextMove(journal.state, entry);
    const { accept, crash, useless, parts = 1, ...failure } = outcome(moves.length, n);
    if (crash) {
      journal.state = journal.refold();
      journal.record({ type: "run.resumed", limits: journal.state.limits });
      expect(nextMove(journal.state, journal.state.tasks.get(task))).toEqual(move);
    }
    if (move.kind === "block") {
      journal.record({ type: "task.failed", task });
      journal.record({ type: "run.stopped", stop: { kind: "blocked", blocker: move.blocker } });
      return { moves, end: move.blocker.reason };
    }
    if (move.kind === "start") journal.record({ type: "attempt.started", task, rung: move.rung, role: "worker" });
    if (move.kind === "land") journal.record({ type: "task.landed", task, commit: `c${n}` });
    if (move.kind === "debug") journal.record({ type: "task.diagnosed", task, diagnosis: useless ? null : DIAGNOSIS });
    if (move.kind === "replace") {
      const tasks = useless ? [] : Array.from({ length: parts }, (_, part) => plainTask(`t${n}-${part}`));
      journal.record({ type: "tasks.replaced", task, how: move.how, tasks });
    }
    if (move.kind === "carry-out") {
      moves.push(move.attempt.rung);
      journal.record(
        accept
          ? { type: "attempt.accepted", task, acceptance: acceptance() }
          : { type: "attempt.rejected", task, rejection: rejection(failure) },
      );
    } else if (move.kind === "debug" || move.kind === "replace") moves.push(move.how ?? "diagnose");
  }
  throw new Error("the ladder never ended");
}

const oneTask = (limits) => memoryJournal({ limits }, [plainTask("a")]);

describe("the rungs", () => {
  test("one error throughout: repairs, three debug loops, a re-plan, a pivot", () => {
    const repairs = ["first", "retry", "retry"];
    expect(climb(oneTask(), () => ({}))).toEqual({
      moves: [...repairs, ...Array(3).fill(["diagnose", "debug"]).flat(), "replan", ...repairs, "pivot", ...repairs],
      end: "attempts",
    });
  });

  test("errors that differ go to the planner, not the debugger", () => {
    expect(climb(oneTask(), (n) => ({ error: `e${n}` })).moves.slice(0, 4)).toEqual([
      "first",
      "retry",
      "retry",
      "replan",
    ]);
  });

  test("a wrong approach is pruned, and its work is not built on", () => {
    const journal = oneTask({ debugLoops: 0, replans: 0, pivots: 0 });
    expect(climb(journal, () => ({ prune: true })).moves).toEqual(["first", "prune", "prune"]);
    expect(journal.state.tasks.get("a").work).toBeNull();
  });

  test("running out of time splits a task only if it had made progress", () => {
    expect(climb(oneTask(), (n) => ({ gate: "timeout", accept: n > 0, parts: 2 })).moves).toEqual([
      "first",
      "decompose",
      "first",
      "first",
    ]);
    expect(climb(oneTask(), (n) => ({ gate: "timeout", files: [], accept: n > 0 })).moves).toEqual(["first", "retry"]);
  });

  test("fixes that break tests stop at the third, however many repairs are left", () => {
    const { moves, end } = climb(oneTask({ repairs: 20, replans: 0, pivots: 0 }), () => ({ brokeTests: true }));
    expect([moves.length, end]).toEqual([4, "decay"]);
  });

  test("a decay of exactly 20 goes on", () => {
    const { moves, end } = climb(oneTask({ repairs: 4, debugLoops: 0, replans: 0, pivots: 0 }), (n) =>
      n === 1 ? { gate: "scope" } : {},
    );
    expect([moves.length, end]).toEqual([5, "attempts"]);
  });

  test("guidance renews repairs, and nothing else", () => {
    const journal = oneTask();
    climb(journal, () => ({}));
    journal.record({ type: "run.guided", text: "try this" });
    journal.record({ type: "run.resumed", limits: journal.state.limits });
    expect(climb(journal, () => ({})).moves).toEqual(["first", "retry", "retry"]);
  });
});

test("no sequence of results, crashes and resumes passes a cap or runs for ever", () => {
  const cap = (max) => fc.integer({ min: 0, max });
  const sometimes = fc.integer({ min: 0, max: 5 }).map((n) => n === 0);
  const limits = fc.record({ repairs: cap(3), debugLoops: cap(3), replans: cap(2), pivots: cap(2), fixes: cap(30) });
  const outcomes = fc.array(
    fc.record({
      accept: sometimes,
      crash: sometimes,
      useless: sometimes,
      brokeTests: sometimes,
      prune: sometimes,
      parts: fc.integer({ min: 1, max: 3 }),
      gate: fc.constantFrom("checks", "checks", "timeout", "scope", "loop"),
      error: fc.constantFrom("x", "x", "y"),
    }),
    { minLength: 1, maxLength: 40 },
  );
  fc.assert(
    fc.property(limits, outcomes, (limits, outcomes) => {
      const journal = memoryJournal({ limits }, [plainTask("a"), plainTask("b")]);
      const { moves, end } = climb(journal, (_, n) => outcomes[n % outcomes.length]);
      const count = (...names) => moves.filter((move) => names.includes(move)).length;
      expect(count("retry", "prune", "debug")).toBeLessThanOrEqual(limits.fixes);
      expect(count("diagnose")).toBeLessThanOrEqual(2 * limits.debugLoops);
      expect(count("replan")).toBeLessThanOrEqual(limits.replans);
      expect(count("pivot")).toBeLessThanOrEqual(limits.pivots);
      expect(moves.join()).not.toMatch(new RegExp(`(,(retry|prune)){${limits.repairs + 1}}`));
      if (end === "done") return;
      journal.state = journal.refold();
      journal.record({ type: "run.resumed", limits: journal.state.limits });
      expect(climb(journal, () => ({ accept: true }))).toEqual({ moves: [], end });
    }),
    { seed: 7, numRuns: 300 },
  );
});
