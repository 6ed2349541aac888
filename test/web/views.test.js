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
  ["a rejection", "rejected", { gate: "checks" }, ["scope", "a-later-gate"], ["scope", "a-later-gate"]],
  ["a failure to land", "rejected", { gate: "checks" }, ["checks", "tamper"], ["tamper"]],
  ["a rejection in a journal that names no passed gate", "rejected", { gate: "timeout" }, null, []],
  [
    "an acceptance in such a journal",
    "accepted",
    null,
    null,
    ["answer", "secrets", "empty", "scope", "api", "checks", "tamper"],
  ],
])("after %s, only gates that are known to have passed are shown so", (_, outcome, rejection, passed, shown) => {
  const gates = gateVerdicts({ role: "worker", span: { outcome }, rejection, passed });
  const named = (verdict) => gates.filter((each) => each.verdict === verdict).map(({ gate }) => gate);
  expect([named("passed"), named("rejected")]).toEqual([shown, rejection ? [rejection.gate] : []]);
});
