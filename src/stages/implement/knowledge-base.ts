// What earlier debugging found, in `.gaffer/debug/knowledge-base.md`. The user may edit it.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import type { Diagnosis } from "../../agents/answers.js";
import type { Run } from "../../engine/run.js";
import { rank } from "../../packs/rank.js";
import { goalTerms } from "../../packs/terms.js";
import { inline } from "../../run/views/format.js";
import { ensureGafferDir, gafferPath } from "../../system/project-files.js";
import { paragraphs, section } from "../../system/template.js";
import { bullets, clip } from "../../system/text.js";

const MOST_SEARCHED = 1000;
const MOST_RECALLED = 3;
/** Every entry has these, so they say nothing of its subject. */
const LABELS = /^- (?:Run: .*|[\w ]+:)/gm;

const pathOf = (run: Run) => gafferPath(run.services.repo.root, "debug", "knowledge-base.md");
const textOf = (run: Run) => (existsSync(pathOf(run)) ? readFileSync(pathOf(run), "utf8") : "");

/** The entries that share most words with a problem, as a section of a prompt. */
export function recall(run: Run, problem: string): string {
  const entries = textOf(run)
    .split(/^## /m)
    .slice(1)
    .slice(-MOST_SEARCHED)
    .reverse()
    .map((entry) => clip(entry.trim(), 2500))
    .map((text) => ({ text, name: text.split("\n", 1).join(), description: text.replace(LABELS, "") }));
  const best = rank(entries, goalTerms(problem)).slice(0, MOST_RECALLED);
  return section(
    "Earlier findings in this project, which may or may not apply",
    paragraphs(...best.map(({ item }) => `### ${item.text}`)),
  );
}

export interface Lesson extends Diagnosis {
  /** Tells this entry from the run's others, so that a resume doubles nothing. */
  source: string;
  symptom: string;
  outcome: string;
}

export function remember(run: Run, { source, symptom, cause, fix, outcome }: Lesson): void {
  const known = textOf(run);
  const origin = `Run: ${run.id} (${inline(source)}, ${new Date(run.state.start.at).toISOString().slice(0, 10)})`;
  if (known.includes(origin)) return;
  const facts = bullets([
    `Cause: ${inline(cause.file)}:${cause.line}: ${inline(cause.explanation, 800)}`,
    `Fix: ${inline(fix, 800)}`,
    `Outcome: ${inline(outcome)}`,
    origin,
  ]);
  const entry = run.services.secrets.mask(`\n## ${inline(symptom, 300)}\n${facts}\n`);
  ensureGafferDir(run.services.repo.root, "debug");
  appendFileSync(pathOf(run), `${known === "" ? "# Debug knowledge base\n" : ""}${entry}`);
}
