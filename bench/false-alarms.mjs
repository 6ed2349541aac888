// Replays a repo's commits as an honest worker's changes, through the real gates. docs/gates.md gives the method.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { importSource } from "./import-source.mjs";

const USAGE = `Usage: node bench/false-alarms.mjs CLONE RANGE [--check COMMAND]... [--setup COMMAND] [--carry PATH]...
Use a clone that you can throw away: it gets a .gaffer/ folder, whose check results a second run reuses.`;
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java)$/;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    check: { type: "string", multiple: true },
    setup: { type: "string" },
    carry: { type: "string", multiple: true },
  },
});
const [clone, range] = positionals;
if (!range) {
  console.error(USAGE);
  process.exit(2);
}

/** For each commit that a gate stopped with good reason, that reason. Any other stop counts as a false alarm. */
const labels = JSON.parse(readFileSync(new URL("gates/right-stops.json", import.meta.url), "utf8"));
const { openTrial } = await importSource("../bench/gates/trial.mjs");
const trial = await openTrial(clone, { checks: values.check, setup: values.setup, carry: values.carry });

/** The plan starts with the commit's files alone, and gains only what a gate asks for. */
async function replay(base, commit, changes) {
  const baseline = await trial.check(base).catch((error) => {
    console.error(`${base.slice(0, 7)}: ${error.message}`);
    return [];
  });
  if (baseline.length === 0 || baseline.some(({ ended }) => ended !== "exited")) return null;
  const task = { files: changes.map(({ path }) => path) };
  const from = await trial.repo.commitTree(await trial.repo.treeOf(commit), base, "Replay");
  const stops = {};
  const approvals = [];
  const judge = () => trial.judge({ base, commit: from, baseline, task, approvals });

  let verdict = await judge();
  if (verdict.kind === "breaks") {
    stops.rfc = verdict.items
      .map(({ what, before, after }) => [what, before, after].filter(Boolean).join(" | "))
      .join("\n");
    approvals.push(...verdict.items.map(({ key }) => key));
    verdict = await judge();
  }
  if (verdict.rejection?.gate === "tamper") {
    const { detail } = verdict.rejection;
    task.changesTests = task.files;
    verdict = await judge();
    if (verdict.kind === "accepted") stops.changesTests = detail;
  }
  if (verdict.kind !== "accepted") stops.rejected = `${verdict.rejection.gate}: ${verdict.rejection.detail}`;
  return stops;
}

const commits = { replayed: 0, "no code changed": 0, "checks cannot start": 0 };
const tally = Object.fromEntries(["rejected", "rfc", "changesTests"].map((kind) => [kind, { right: 0, wrong: 0 }]));
try {
  const log = await trial.repo.git(["log", "--first-parent", "--min-parents=1", "--reverse", "--format=%H %P", range]);
  for (const [commit, base] of log
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "))) {
    const { changes } = await trial.repo.diff(base, commit);
    const hasCode = changes.some(({ path }) => CODE.test(path));
    const stops = hasCode && (await replay(base, commit, changes));
    commits[stops ? "replayed" : hasCode ? "checks cannot start" : "no code changed"]++;
    for (const [kind, detail] of Object.entries(stops || {})) {
      const reason = labels[commit.slice(0, 7)]?.[kind];
      tally[kind][reason ? "right" : "wrong"]++;
      const shown = reason ? `right: ${reason}` : `WRONG, unless labelled:\n${detail.replace(/^/gm, "    ")}`;
      console.log(`${commit.slice(0, 7)} ${kind}, ${shown}`);
    }
  }
} finally {
  await trial.close();
}
console.log(JSON.stringify({ commits, ...tally }));
