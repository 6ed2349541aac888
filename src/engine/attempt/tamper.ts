import type { CheckResult } from "../../core/checks/result.js";
import { type Exemption, exemptionOf, testSources } from "../../core/gates/exemption.js";
import type { Refusal } from "../../core/gates/refusal.js";
import { inventoryFindings, refuseRigging } from "../../core/gates/tamper.js";
import { riggingIn } from "../../core/judge/rigging.js";
import { matcher } from "../../core/paths.js";
import { originsIn } from "../../core/renames.js";
import type { Diff } from "../../core/snapshot.js";
import { unique } from "../../core/text.js";
import type { Checked } from "../checking.js";
import { rejudge } from "./rejudge.js";
import type { Trial } from "./trial.js";

export async function exemptionFor(changesTests: readonly string[], diffOf: () => Promise<Diff>): Promise<Exemption> {
  const isListed = matcher(changesTests);
  if (changesTests.length === 0) return exemptionOf(isListed, []);
  const { changes, before } = await diffOf();
  return exemptionOf(isListed, await testSources(before, changes.map(({ path }) => path).filter(isListed)));
}

async function findRigging(diff: Diff, changesTests: readonly string[], baseline: readonly CheckResult[]) {
  const isListed = matcher(changesTests);
  const names = new Set(
    baseline.flatMap(({ tests }) => tests.flatMap(({ name, synthetic }) => (synthetic ? [] : name))),
  );
  const origins = await originsIn(diff);
  const findings: string[] = [];
  for (const { path, status } of diff.changes) {
    if (status === "deleted" || isListed(path)) continue;
    const before = await diff.before.read(origins.get(path) ?? path);
    findings.push(...riggingIn(path, before ?? "", (await diff.after.read(path)) ?? "", names));
  }
  return refuseRigging(findings);
}

/** The tamper gate: the test inventory always, and the original judge where the candidate has changed it. */
export async function findTampering(
  trial: Trial,
  candidate: string,
  { diff, changesTests, checked }: { diff: Diff; changesTests: readonly string[]; checked: Checked },
): Promise<Refusal | null> {
  const { base, baseline, frozen, planChecks } = trial.spec;
  if (checked.results.size + planChecks.length === 0) return null;
  const rigged = await findRigging(diff, changesTests, baseline);
  if (rigged) return rigged;

  const exemption = await exemptionFor(changesTests, async () => diff);
  const lost = baseline.flatMap((before) =>
    inventoryFindings(before, checked.results.get(before.command) ?? before, exemption, "any"),
  );
  const hearing = { trial, candidate, checked, changesTests, exemption };
  const refusal = await rejudge({ ...hearing, judge: base, diff, lost: unique(lost) });
  if (refusal || !frozen) return refusal;

  // The base's judge knows nothing of the tests that were written for this task.
  const own = new Set(diff.changes.map(({ path }) => path));
  const since = await trial.bench.repo.diff(frozen.commit, candidate);
  const changes = since.changes.filter(({ path }) => own.has(path));
  return rejudge({ ...hearing, judge: frozen.commit, diff: { ...since, changes }, lost: [] });
}
