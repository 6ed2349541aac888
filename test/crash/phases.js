// For each phase of a run, a scenario that hangs in it, to be cancelled there.
import { chmodSync, writeFileSync } from "node:fs";
import { until } from "../support/repo.js";
import { task, writes } from "./scenarios.js";

/** It ignores SIGTERM, which makes it the slowest kind to end. */
const HANG = `trap "" TERM; : > "$SITE/hang.reached"; sleep 900`;
const hangs = `sh -c '${HANG}'`;
const ONE = { plan: [task("a")], rules: [writes("a", "right")] };
const TWO = { plan: [task("a"), task("b")], rules: [writes("a", "right"), writes("b", "right")] };
const RATE_LIMIT = { type: "error", kind: "rate_limit", message: "Slow down", retryAfterMs: 900_000 };

export const PHASES = {
  baseline: { ...ONE, config: { checks: [hangs] } },
  checkout: {
    ...ONE,
    files: { ".gitattributes": "lib/words.txt filter=slow\n" },
    prepare: ({ repo }) => repo.git("config", "filter.slow.smudge", hangs),
  },
  setup: { ...ONE, config: { setup: hangs } },
  scout: { args: ["run", "Add words"], rules: [{ role: "scout", sh: HANG }] },
  worker: { ...ONE, rules: [writes("a", "half", { sh: HANG })] },
  checks: { ...ONE, plan: [task("a", { checks: [hangs] })] },
  hook: {
    ...ONE,
    prepare(site) {
      writeFileSync(site.path("repo/.git/hooks/pre-commit"), `#!/bin/sh\n${HANG}\n`);
      chmodSync(site.path("repo/.git/hooks/pre-commit"), 0o755);
    },
  },
  landing: { ...TWO, config: { checks: [`sh -c 'if [ -e lib/a.txt ] && [ -e lib/b.txt ]; then ${HANG}; fi'`] } },
  "rate-limit wait": {
    ...ONE,
    rules: [{ role: "worker", sh: [`echo '${JSON.stringify(RATE_LIMIT)}'`, "exit"] }],
    isReached: (site) => site.events("work.saved").length > 0,
  },
  review: { ...TWO, rules: [...TWO.rules, { role: "reviewer", sh: HANG }] },
  verify: { ...ONE, flags: ["--check", hangs] },
};

/** Runs a site's scenario until it hangs, and cancels it. `ms` is from the journal's record of that to gaffer's exit. */
export async function cancelWhenHung(site) {
  const { prepare, isReached = () => site.hasReached("hang") } = site.scenario;
  prepare?.(site);
  const run = site.run();
  await until(() => isReached(site), "the phase to hang", 150);
  const saying = site.gaffer("say", "stop");
  const ended = await run.done;
  const ms = Date.now() - site.events("stop.requested")[0]?.at;
  await saying;
  return { ...ended, ms };
}
