import { expect, test } from "vitest";
import { SCENARIOS } from "./scenarios.js";
import { killAtEach, killAtRandom, pointOf, reference, seeded } from "./support.js";

const LONG = 900_000;
const references = new Map();
async function referenceOf(name) {
  if (!references.has(name)) references.set(name, await reference(SCENARIOS[name]));
  return references.get(name);
}

/** Points that only a run which has been killed before can reach. */
const IN_RECOVERY = ["work salvaged", "leftovers ended", "after run.resumed"];

// A point that an earlier scenario has died at is left out. `bench/kill-matrix.mjs` leaves out none.
const killedAt = new Set();

test.each(Object.keys(SCENARIOS))(
  "%s: ends as if never killed, after a kill at each named point",
  async (name) => {
    const ref = await referenceOf(name);
    const passed = new Set([...ref.visits.flat().map(pointOf), ...(name === "goal" ? IN_RECOVERY : [])]);
    // Only a slow run passes this one.
    passed.delete("after time.passed");
    const due = [...passed].filter((point) => !killedAt.has(point) || SCENARIOS[name].crucial?.includes(point));
    const hit = await killAtEach(ref, due);
    for (const point of hit) killedAt.add(point);
    expect(due.filter((point) => !hit.has(point))).toEqual([]);
    expect(hit.size).toBeGreaterThan(0);
  },
  LONG,
);

test(
  "ends as if never killed, after kills at random moments",
  async () => {
    const random = seeded(7);
    const kills = [];
    while (kills.length < 6) kills.push(...(await killAtRandom(await referenceOf("team"), random, 6 - kills.length)));
    expect(kills).toHaveLength(6);
  },
  LONG,
);
