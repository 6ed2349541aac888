// Kills gaffer at random moments, several times in each run, and compares every run with one that was never killed.
// Usage: npm run bundle && node bench/soak.mjs [KILLS] [SEED]
import { SCENARIOS } from "../test/crash/scenarios.js";
import { killAtRandom, pointOf, reference, seeded } from "../test/crash/support.js";

const MOST_KILLS_PER_RUN = 40;
const [wanted = 1000, seed = 1] = process.argv.slice(2).map(Number);
const random = seeded(seed);
const names = Object.keys(SCENARIOS);
const references = new Map();
const points = new Set();
const total = { seed, kills: 0, runs: 0, failedRuns: 0 };

while (total.kills < wanted && total.failedRuns < 5) {
  const name = names[total.runs++ % names.length];
  if (!references.has(name)) references.set(name, await reference(SCENARIOS[name]));
  try {
    const kills = await killAtRandom(references.get(name), random, Math.min(wanted - total.kills, MOST_KILLS_PER_RUN));
    total.kills += kills.length;
    for (const visit of kills) points.add(pointOf(visit));
    console.error(`run ${total.runs}, ${name}: the same end after ${kills.length} kills (${total.kills} so far)`);
  } catch (error) {
    total.failedRuns++;
    console.error(`run ${total.runs}, ${name}: FAILED\n${error.message}`);
  }
}
console.log(JSON.stringify({ ...total, distinctLastPoints: points.size }));
process.exitCode = total.failedRuns > 0 ? 1 : 0;
