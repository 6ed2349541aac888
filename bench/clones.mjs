// What the benchmarks on public repositories share: their arguments, a scratch clone of each, and the tally.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

export const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** `usage` and `options` are the benchmark's own. */
export function openClones(usage, options = {}) {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      ...options,
      cases: { type: "string", default: here("no-config/cases.json") },
      only: { type: "string", multiple: true },
      keep: { type: "boolean" },
    },
  });
  if (positionals.length !== 1) {
    console.error(`Usage: ${usage} [--cases FILE] [--only OWNER/NAME]... [--keep]
CLONES is a folder with a clone of each repository at OWNER/NAME. They are only read.`);
    process.exit(2);
  }
  const cases = JSON.parse(readFileSync(values.cases, "utf8")).filter(
    ({ repo }) => values.only?.includes(repo) ?? true,
  );

  function freshClone(repo) {
    const scratch = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
    const clone = join(scratch, repo.split("/")[1]);
    execFileSync("git", ["clone", "-q", resolve(positionals[0], repo), clone], { stdio: "pipe" });
    return { scratch, clone };
  }
  return { values, cases, freshClone };
}

export function printTally(outcomes) {
  const tally = {};
  for (const outcome of outcomes) tally[outcome] = (tally[outcome] ?? 0) + 1;
  console.log(JSON.stringify(tally));
}
