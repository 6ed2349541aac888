import type { Refusal } from "../../core/gates/refusal.js";
import {
  type Exemption,
  inventoryFindings,
  originalJudgeFindings,
  refuseTampering,
  taskCheckFindings,
} from "../../core/gates/tamper.js";
import { matcher } from "../../core/paths.js";
import type { Diff } from "../../core/snapshot.js";
import { unique } from "../../core/text.js";
import { originalJudge } from "../../ports/judge/index.js";
import type { Checked } from "../checking.js";
import { checkIn, type Trial } from "./trial.js";

/** Some runners name no file for a test. Such a test belongs to a file that has its name. */
export async function exemptionFor(changesTests: readonly string[], diffOf: () => Promise<Diff>): Promise<Exemption> {
  if (changesTests.length === 0) return { isUsed: false, covers: () => false };
  const diff = await diffOf();
  const isListed = matcher(changesTests);
  const changed = diff.changes.filter(({ path }) => isListed(path));
  const texts = await Promise.all(changed.map(({ path }) => diff.before.read(path)));
  const words = new Set(texts.flatMap((text) => text?.match(/[\p{L}\p{N}_$]+/gu) ?? []));
  const isNamed = (name: string) => {
    const [title = name] = /^\S+$/.test(name) ? name.split(/[/[(]/) : [name];
    return /^[\p{L}\p{N}_$]+$/u.test(title) ? words.has(title) : texts.some((text) => text?.includes(title));
  };
  return {
    isUsed: changed.length > 0,
    covers: ({ file, name }) => (file === undefined ? isNamed(name) : isListed(file)),
  };
}

/** The tamper gate: the test inventory always, and the original judge where the candidate has changed it. */
export async function findTampering(
  trial: Trial,
  candidate: string,
  { diff, changesTests, checked }: { diff: Diff; changesTests: readonly string[]; checked: Checked },
): Promise<Refusal | null> {
  const { base, baseline, task } = trial.spec;
  const commands = [...checked.results.keys()];
  if (commands.length === 0) return null;
  const exemption = await exemptionFor(changesTests, async () => diff);
  const { edits, touched } = await originalJudge(diff, { base, commands, exempt: matcher(changesTests) });

  const lost = baseline.flatMap((before) => {
    const result = checked.results.get(before.command);
    return result ? inventoryFindings(before, result, exemption) : [];
  });
  if (lost.length > 0 || edits.length === 0) return refuseTampering(unique(lost), touched);

  const underOriginal = await checkIn(trial, await trial.bench.repo.amend(candidate, edits), {
    baseline,
    observed: task.checks,
  });
  if (underOriginal.results.size === 0)
    return refuseTampering(
      underOriginal.failures.map(({ detail }) => detail),
      touched,
    );
  checked.concerns.push(...underOriginal.concerns);
  const findings = [...checked.results].flatMap(([command, changed]) => {
    const original = underOriginal.results.get(command);
    const before = baseline.find((result) => result.command === command);
    if (!original) return [];
    return before
      ? originalJudgeFindings({ baseline: before, changed, original }, exemption)
      : taskCheckFindings(changed, original, exemption);
  });
  return refuseTampering(unique(findings), touched);
}
