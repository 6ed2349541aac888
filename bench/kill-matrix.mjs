// Kills a new run at every visit to every named point, one kill to a run. With --chain, one run takes all the kills.
// Usage: npm run bundle && node bench/kill-matrix.mjs [--chain] [SCENARIO...]
import { parseArgs } from "node:util";
import { SCENARIOS } from "../test/crash/scenarios.js";
import { killInChain, killOnce, pointOf, reference } from "../test/crash/support.js";

const { values, positionals } = parseArgs({ options: { chain: { type: "boolean" } }, allowPositionals: true });

function trialsOf(ref) {
  if (!values.chain)
    return ref.visits.flatMap((visits, start) => visits.map((visit) => () => killOnce(ref, start, visit)));
  const quota = new Map();
  for (const point of ref.visits.flat().map(pointOf)) quota.set(point, (quota.get(point) ?? 0) + 1);
  return [() => killInChain(ref, quota)];
}

for (const name of positionals.length > 0 ? positionals : Object.keys(SCENARIOS)) {
  const ref = await reference(SCENARIOS[name]);
  const total = { scenario: name, visits: ref.visits.flat().length, kills: 0, failedRuns: 0 };
  for (const trial of trialsOf(ref)) {
    try {
      const kills = await trial();
      total.kills += kills.length;
    } catch (error) {
      total.failedRuns++;
      process.exitCode = 1;
      console.error(error.message);
    }
  }
  console.log(JSON.stringify(total));
}
