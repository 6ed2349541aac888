// The files that are derived from a run. Each can be written again from the journal at any time.

import { appendFileSync, existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { dueAfter, readJournal } from "../run/journal/checkpoint.js";
import type { Stop } from "../run/records.js";
import { inline } from "../run/views/format.js";
import { continueHere } from "../run/views/progress.js";
import { buildReport } from "../run/views/report.js";
import { concernText, reportMarkdown } from "../run/views/report-markdown.js";
import { resultText } from "../run/views/results.js";
import { failpoint } from "../system/failpoints.js";
import { ensureGafferDir, gafferPath, writeWhole } from "../system/project-files.js";
import type { Run } from "./run.js";

export function writeRunFile(run: Run, name: string, text: string): string {
  const path = join(run.services.files.folder, name);
  writeWhole(path, text, { durable: false });
  return path;
}

/** Keeps `results.md` and `report.md` up to date, and removes `.continue-here.md` once the paused task is through. */
export function maintainFiles(run: Run): () => void {
  const { state } = run;
  const results = writeRunFile(
    run,
    "results.md",
    `# Results\n\n${state.landed.map((entry) => `${resultText(entry)}\n\n`).join("")}`,
  );
  const refreshReport = reportRefresher(run);
  refreshReport();
  return run.subscribe((event) => {
    if (event.type !== "activity") refreshReport();
    const entry = event.type === "task.landed" && state.tasks.get(event.task);
    if (entry) appendFileSync(results, `${resultText(entry)}\n\n`);
    if (entry || event.type === "tasks.skipped") removeContinueHere(run);
  });
}

/** The more rows a report has, the longer it takes to write, and the less often it is written. */
const PAUSE_MS = 1000;
const PAUSE_PER_ROW_MS = 1;

/** Returns a function that has the live report written soon. The last report is `writeReport`'s. */
function reportRefresher(run: Run): () => void {
  const { state } = run;
  let isDue = false;
  let restsUntil = 0;
  const write = () => {
    isDue = false;
    restsUntil = performance.now() + PAUSE_MS;
    if (run.signal.aborted) return;
    const text = reportMarkdown(buildReport(state, true));
    try {
      writeFileAtomic.sync(join(run.services.files.folder, "report.md"), text, { fsync: false });
    } catch {
      // A view that cannot be written is no reason to stop the work.
    }
  };
  return () => {
    if (isDue) return;
    const rows = state.tasks.size + state.calls.size;
    setTimeout(write, Math.max(0, restsUntil - performance.now()) + rows * PAUSE_PER_ROW_MS).unref();
    isDue = true;
  };
}

/** Spares whoever reads a long journal next, as `resume` does after a crash, most of the folding. */
export function maintainCheckpoint(run: Run): void {
  let due = dueAfter(run.state.seq);
  run.subscribe(() => {
    if (run.state.seq < due) return;
    due = dueAfter(run.state.seq);
    readJournal(run.services.files);
  });
}

const continueHerePath = (run: Run) => gafferPath(run.services.repo.root, ".continue-here.md");

export function writeContinueHere(run: Run, wipFiles: readonly string[]): void {
  writeWhole(continueHerePath(run), continueHere(run.state, wipFiles));
}

export function removeContinueHere(run: Run): void {
  const path = continueHerePath(run);
  if (existsSync(path) && readFileSync(path, "utf8").includes(run.id)) rmSync(path, { force: true });
}

export function writeReport(run: Run, stop: Stop): void {
  const report = buildReport({ ...run.state, stop }, false);
  writeRunFile(run, "report.md", reportMarkdown(report));
  appendToLog(
    run,
    "decisions.md",
    report.decisions.map(({ decision, reason }) => `${decision}: ${reason}`),
  );
  if (report.state !== "finished") return;
  const outcome = `${report.status}: ${inline(report.goal, 200)}${report.branch ? ` (${report.branch})` : ""}`;
  appendToLog(run, "progress.md", [outcome, ...report.concerns.map((concern) => `Concern: ${concernText(concern)}`)]);
}

/** Adds to one of the project's running lists whatever it does not hold yet, so that a resume doubles nothing. */
export function appendToLog(run: Run, name: string, entries: readonly string[]): void {
  const path = join(ensureGafferDir(run.services.repo.root), name);
  const existing = existsSync(path) ? readFileSync(path, "utf8") : "";
  const known = new Set(existing.split(/\r?\n/));
  const lines = entries.map((entry) => `- [${run.id}] ${inline(entry, 20_000)}`).filter((line) => !known.has(line));
  if (lines.length === 0) return;
  appendFileSync(path, `${existing === "" || existing.endsWith("\n") ? "" : "\n"}${lines.join("\n")}\n`);
  failpoint(`appended to ${name}`);
}
