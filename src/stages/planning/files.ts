// Where a goal's plans are kept. All the files of one planning session share a stem, which says whose they are.

import { existsSync, readdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import type { RunState } from "../../run/state.js";
import { codeOf } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import { ifThere } from "../../system/files.js";
import { ensureGafferDir, gafferPath, writeWhole } from "../../system/project-files.js";
import { fingerprint, slug } from "../../system/text.js";
import { outcomesOf } from "./outcome.js";

const KINDS = ["plan", "prd", "test-spec", "deep-interview"] as const;
type FileKind = (typeof KINDS)[number];
const STEM_STEP = "plan stem:";

/** A slug alone would not do: it is cut short, and has nothing of a script other than Latin. */
export function stemOf(goal: string): string {
  const words = goal.normalize("NFC").trim().replace(/\s+/g, " ");
  return `${slug(words)}-${fingerprint(words).slice(-8)}`;
}

/** The stems under which a goal has files of these kinds, oldest first. */
function stemsIn(root: string, goal: string, kinds: readonly FileKind[]): { stem: string; number: number }[] {
  const folder = gafferPath(root, "plans");
  const pattern = new RegExp(`^(?:${kinds.join("|")})-(${stemOf(goal)}(?:-(\\d+))?)\\.md$`);
  return (existsSync(folder) ? readdirSync(folder) : [])
    .flatMap((name) => {
      const [, stem, number = 1] = pattern.exec(name) ?? [];
      return stem === undefined ? [] : { stem, number: Number(number) };
    })
    .sort((a, b) => a.number - b.number);
}

const pathOf = (root: string, kind: FileKind, stem: string) => gafferPath(root, "plans", `${kind}-${stem}.md`);

const draftOf = (root: string, stem: string) => gafferPath(root, "drafts", `${stem}.md`);

/** The `prd-*` of the goal's latest session, if it has its `test-spec-*`. A later plan or interview outdates it. */
export function agreedPlanFile(root: string, goal: string): string | null {
  const stem = stemsIn(root, goal, KINDS).at(-1)?.stem;
  if (stem === undefined) return null;
  const path = pathOf(root, "prd", stem);
  return existsSync(path) && existsSync(pathOf(root, "test-spec", stem)) ? path : null;
}

/** Moves the test spec of a `prd-*` to the drafts, so that no run takes that plan unless it is named. */
export function withdrawPlan(root: string, prd: string): void {
  const name = basename(prd).replace(/^prd-/, "test-spec-");
  const spec = join(dirname(prd), name);
  if (existsSync(spec)) renameSync(spec, join(ensureGafferDir(root, "drafts"), name));
}

export const interviewFiles = (root: string, goal: string): string[] =>
  stemsIn(root, goal, ["deep-interview"]).map(({ stem }) => pathOf(root, "deep-interview", stem));

/** Takes a stem that no earlier session has, since the user may have edited its files. Making the draft claims it. */
function claimStem(root: string, goal: string, run: string): string {
  ensureGafferDir(root, "drafts");
  const last = stemsIn(root, goal, KINDS).at(-1)?.number ?? 0;
  for (let number = last + 1; ; number++) {
    const stem = number === 1 ? stemOf(goal) : `${stemOf(goal)}-${number}`;
    const draft = draftOf(root, stem);
    try {
      writeFileSync(draft, run, { flag: "wx" });
      failpoint("plan stem claimed");
      return stem;
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
      // This run had claimed it, and was killed before it could record that.
      if (readFileSync(draft, "utf8") === run) return stem;
    }
  }
}

/** A run has one draft. A plan that it has handed out is the user's, so the next one gets a new stem. */
function stemFor(run: Run, kind: FileKind | "draft"): Promise<string> {
  const edition = kind === "draft" ? 0 : outcomesOf(run.state).filter(({ file }) => file !== null).length;
  return run.step(STEM_STEP + edition, z.string(), () =>
    claimStem(run.services.repo.root, run.state.start.goal, run.id),
  );
}

/** The stems that a run has saved its files under. */
export const stemsOf = ({ steps }: RunState): unknown[] =>
  [...steps].flatMap(([key, stem]) => (key.startsWith(STEM_STEP) ? [stem] : []));

/** The stem of a file that planning saved, or of a draft, by whichever path it is named. */
export function stemOfSaved(root: string, file: string): string | undefined {
  const real = (path: string) => ifThere(() => realpathSync.native(path)) ?? path;
  const path = real(file);
  if (dirname(path) === real(gafferPath(root, "drafts"))) return basename(path, ".md");
  if (dirname(path) !== real(gafferPath(root, "plans"))) return undefined;
  return new RegExp(`^(?:${KINDS.join("|")})-(.+)\\.md$`).exec(basename(path))?.[1];
}

/** The path of one of this run's files. */
export async function planningFile(run: Run, kind: FileKind | "draft"): Promise<string> {
  const { root } = run.services.repo;
  const stem = await stemFor(run, kind);
  return kind === "draft" ? draftOf(root, stem) : pathOf(root, kind, stem);
}

/** Call it within a step, lest a resume write over the user's edits. Returns the path. */
export async function savePlanningFile(run: Run, kind: FileKind | "draft", text: string): Promise<string> {
  const path = await planningFile(run, kind);
  writeWhole(path, run.services.secrets.mask(text));
  // A saved file holds the stem, so a draft that only claimed it can go.
  const draft = draftOf(run.services.repo.root, await stemFor(run, kind));
  if (existsSync(draft) && readFileSync(draft, "utf8") === run.id) rmSync(draft);
  return path;
}
