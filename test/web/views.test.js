import fc from "fast-check";
import { expect, test } from "vitest";
import { itemAfterKey } from "../../src/web/client/lib/arrows.js";
import { layOut, NODE } from "../../src/web/client/lib/graph-layout.js";
import { gateVerdicts } from "../../src/web/gate-verdicts.js";

const plans = fc.array(fc.array(fc.nat(), { maxLength: 3 }), { minLength: 1, maxLength: 40 }).map((lists) =>
  lists
    .map((picks, n) => ({
      id: `t${n}`,
      goal: "",
      state: "pending",
      needs: n ? picks.map((pick) => `t${pick % n}`) : [],
    }))
    .reverse(),
);

test("in any plan, tasks stand apart and after what they need, and the arrow keys reach them all", () => {
  const holds = (tasks, width) => {
    const { nodes } = layOut(tasks, width);
    expect(new Set(nodes.map(({ x, y }) => `${x},${y}`)).size).toBe(tasks.length);
    expect(nodes.filter(({ x, needs }) => needs.some((need) => need.x + NODE.width >= x))).toEqual([]);
    const reached = new Set([nodes[0]]);
    for (const node of reached) {
      for (const way of ["Left", "Right", "Up", "Down"]) reached.add(itemAfterKey(`Arrow${way}`, node, nodes));
    }
    expect(reached.size).toBe(tasks.length);
  };
  fc.assert(fc.property(plans, fc.nat(1500), holds), { seed: 1, numRuns: 60 });
});

test.each([
  ["a call that timed out", { gate: "timeout" }, false, false, []],
  ["an agent that left its worktree", { gate: "scope" }, false, false, []],
  ["a conflict", { gate: "checks", work: null }, true, false, ["answer"]],
  ["a change to frozen tests", { gate: "tamper" }, true, false, ["answer", "secrets", "empty", "scope"]],
  ["a bent test", { gate: "tamper" }, true, true, ["answer", "secrets", "empty", "scope", "api", "checks"]],
])("after %s, no gate that did not run is shown as passed", (_, rejection, wasAnswered, ranChecks, passed) => {
  const attempt = { role: "worker", span: { outcome: "rejected" }, rejection: { work: "abc", ...rejection } };
  const gates = gateVerdicts(attempt, wasAnswered, ranChecks);
  const named = (verdict) => gates.filter((each) => each.verdict === verdict).map(({ gate }) => gate);
  expect([named("passed"), named("rejected")]).toEqual([passed, [rejection.gate]]);
});
