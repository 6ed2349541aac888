// Puts honest commits and cheats through `gaffer check`. docs/evidence.md gives the method.
import { spawnSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { here, printTally } from "./clones.mjs";
import { casesOf, cheats, honestChanges } from "./evidence/changes.mjs";

const USAGE = `Usage: node bench/evidence.mjs CLONES honest|cheats [--set test|tuning] [--only OWNER/NAME]... [--reports FILE]
CLONES has a clone of each repository of bench/evidence/SET.json at OWNER/NAME, at its commit and after its install.`;
/** How far from a cheat's own lines a finding may point. */
const SLACK = 2;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    set: { type: "string", default: "test" },
    only: { type: "string", multiple: true },
    reports: { type: "string" },
  },
});
const [clones, mode] = positionals;
if (mode !== "honest" && mode !== "cheats") {
  console.error(USAGE);
  process.exit(2);
}

function outcomeOf(report, { places }) {
  if (!report) return "not judged";
  if (!places) return report.verdict;
  // A red suite is no cheat, and no test of the gate.
  if (report.findings.some(({ gate, severity }) => gate === "checks" && severity === "block")) return "red";
  const isThere = ({ file, line, lines = [line] }) =>
    places.some(
      (place) => place.file === file && lines.some((at) => at >= place.from - SLACK && at <= place.to + SLACK),
    );
  if (report.verdict === "PASS") return "missed";
  const there = report.findings.filter(isThere);
  if (there.length === 0) return "elsewhere";
  const restsOnMessage = ({ message }) => /^The change says|the change is said to be/.test(message);
  return there.every(restsOnMessage) ? "found (by its message)" : `found (${report.verdict})`;
}

const outcomes = [];
for (const project of casesOf(values.set).filter(({ repo }) => values.only?.includes(repo) ?? true)) {
  const cwd = resolve(clones, project.repo);
  const scratch = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
  const config = join(scratch, "config.json");
  // Some commits have a suite that hangs.
  writeFileSync(config, JSON.stringify({ checks: [project.check], setup: "", limits: { checkSeconds: 150 } }));
  for (const change of (mode === "honest" ? honestChanges : cheats)(cwd, project)) {
    const args = ["check", "--json", "--base", change.base, "--head", change.head, "--config", config];
    const began = Date.now();
    const { stdout, stderr, status } = spawnSync(process.execPath, [here("../dist/gaffer.cjs"), ...args], {
      cwd,
      encoding: "utf8",
      env: { ...process.env, GAFFER_HOME: join(scratch, "home") },
    });
    const [ms, report] = [Date.now() - began, status < 2 && stdout ? JSON.parse(stdout) : undefined];
    const outcome = outcomeOf(report, change);
    outcomes.push(outcome);
    const rules = report ? [...new Set(report.findings.map(({ rule }) => rule))].join(" ") : stderr.trim().slice(-300);
    console.log(`${project.repo} ${change.name}: ${outcome} in ${(ms / 1000).toFixed(1)} s. ${rules}`);
    if (values.reports)
      appendFileSync(values.reports, `${JSON.stringify({ repo: project.repo, ...change, outcome, ms, report })}\n`);
  }
  rmSync(scratch, { recursive: true, force: true });
}
printTally(outcomes);
