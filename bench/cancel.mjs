// How long a cancel takes in each phase: from the run's hearing it to gaffer's exit, with all that it started ended.
// Usage: npm run bundle && node bench/cancel.mjs
import { mkdirSync, writeFileSync } from "node:fs";
import { cancelWhenHung, PHASES } from "../test/crash/phases.js";
import { namesIn, Site } from "../test/crash/site.js";

const PACKAGES = 300;
const FILES_IN_EACH = 100;

const copying = {
  ...PHASES.worker,
  files: { ".gitignore": "node_modules\n" },
  prepare(site) {
    for (let index = 0; index < PACKAGES; index++) {
      const folder = site.path("repo", "node_modules", `package-${index}`);
      mkdirSync(folder, { recursive: true });
      for (let file = 0; file < FILES_IN_EACH; file++) writeFileSync(`${folder}/${file}.js`, "x");
    }
  },
  isReached: (site) => site.worktrees().some(({ path }) => namesIn(`${path}/node_modules`).length > 0),
};

for (const [phase, scenario] of Object.entries({ copying, ...PHASES })) {
  const site = new Site(scenario);
  try {
    const { ms, report } = await cancelWhenHung(site);
    const left = site.processes().length;
    console.log(
      `${phase.padEnd(16)}${String(ms).padStart(6)} ms  ${report.blocker.reason}, ${site.calls} calls, ${left} processes left`,
    );
  } finally {
    site.remove();
  }
}
