import { type Concern, parseWith, workerFields } from "../../core/answers.js";
import { isApproved, uncheckedApi, unplannedBreaking } from "../../core/gates/api.js";
import { refuseChecks } from "../../core/gates/checks.js";
import { blamesFrozenTests } from "../../core/gates/red.js";
import type { Refusal } from "../../core/gates/refusal.js";
import { deviationKeys, judgeScope } from "../../core/gates/scope.js";
import { commitSubject, twoSentences } from "../../core/run/naming.js";
import { changeableTests } from "../../core/run/state.js";
import type { Diff } from "../../core/snapshot.js";
import type { ApiChanges } from "../../core/symbols/types.js";
import { apiChanges, signaturesOf } from "../../ports/symbols/index.js";
import { findTampering } from "./tamper.js";
import { changedFrozenTests, evadedFrozenTests, unrunFrozenTests } from "./tests-first.js";
import { checkIn, summaryOf, type Trial } from "./trial.js";
import type { Verdict } from "./types.js";

const MOST_SIGNATURES = 50;

/** The gates in their order, cheap ones first. */
export async function passGates(
  trial: Trial,
  candidate: string,
  { isAsCaptured = false } = {},
): Promise<Verdict | Refusal> {
  const { bench, spec, answer, passed } = trial;
  const { task, base, baseline } = spec;
  const fields = parseWith(workerFields, answer);
  if (!fields.ok) return { gate: "answer", detail: fields.problem };

  const diff = await bench.repo.diff(base, candidate);
  const files = diff.changes.map(({ path }) => path);
  const isEmpty = files.length === 0;
  if (isEmpty && !(spec.isPlanned && task.checks?.length)) return emptyRefusal("");
  passed.add("empty");

  const scope = judgeScope(task, files, fields.value.deviations ?? [], bench.config.protected);
  const misplaced = scope.refusal ?? (await changedFrozenTests(trial, candidate, scope.deviations));
  if (misplaced) return misplaced;

  const approvals = new Set(spec.approvals);
  const deviations = scope.toApprove.filter((each) => !deviationKeys(task, each).every((key) => approvals.has(key)));
  if (deviations.length > 0) return { kind: "deviates", deviations };
  passed.add("scope");

  const api = await apiChanges(diff, trial.link.signal);
  const items = unplannedBreaking(task, await releasedPart(trial, api, diff), spec.planScope).filter(
    (item) => !isApproved(item, approvals),
  );
  if (items.length > 0) return { kind: "breaks", items };
  passed.add("api");

  const checked = await checkIn(trial, candidate, { isAsCaptured, baseline, since: base, required: task.checks });
  const failed = refuseChecks(checked.failures);
  if (failed && isEmpty) return emptyRefusal(failed.detail);
  if (failed) {
    const frozen = spec.frozen?.files ?? [];
    return blamesFrozenTests(checked.failures, checked.results, { frozen, changed: files })
      ? { ...failed, thaw: true }
      : failed;
  }
  passed.add("checks");

  const changesTests = changeableTests(task, scope.deviations);
  const tampering =
    unrunFrozenTests(trial, diff, checked) ??
    (await findTampering(trial, candidate, { diff, changesTests, checked })) ??
    (await evadedFrozenTests(trial, diff, checked, scope.deviations));
  if (tampering) return tampering;
  passed.add("tamper");

  return {
    kind: "accepted",
    results: baseline.flatMap(({ command }) => checked.results.get(command) ?? []),
    acceptance: {
      base,
      commit: candidate,
      subject: spec.wording?.subject ?? commitSubject(task.goal, fields.value.commitSubject),
      summary: summaryOf(trial, twoSentences(answer.summary)),
      files,
      signatures: api.signatures.slice(0, MOST_SIGNATURES),
      breaking: api.breaking,
      deviations: scope.deviations,
      concerns: [
        ...workerConcerns(trial),
        ...uncheckedApi(api),
        ...checked.concerns,
        ...(isEmpty ? [alreadyDone(trial)] : []),
      ],
    },
  };
}

/** What this run itself added has no users yet, so changing it again breaks no one. */
async function releasedPart({ bench, spec }: Trial, api: ApiChanges, diff: Diff): Promise<ApiChanges> {
  if (spec.base === spec.runBase || api.breaking.length + api.sensitive.length === 0) return api;
  const start = bench.repo.at(spec.runBase);
  const files = new Set(await start.files());
  const paths = diff.changes.map(({ path }) => path);
  const namesIn = async (snapshot: typeof start) =>
    new Set((await signaturesOf(snapshot, paths)).map(({ file, name }) => `${file}:${name}`));
  const [atStart, atBase] = [await namesIn(start), await namesIn(diff.before)];
  const isNew = (file: string, name: string) => atBase.has(`${file}:${name}`) && !atStart.has(`${file}:${name}`);
  return {
    ...api,
    breaking: api.breaking.filter(({ file, name }) => !isNew(file, name)),
    sensitive: api.sensitive.filter(({ kind, file }) => kind === "schema" || files.has(file)),
  };
}

const emptyRefusal = (failures: string): Refusal => ({
  gate: "empty",
  detail: `It changed no file, so the task is not done.\n${failures}`.trim(),
  identity: [],
});

const alreadyDone = ({ spec, answer }: Trial): Concern => ({
  concern: `Task ${spec.task.id} changed nothing: its checks already passed. The worker said: "${twoSentences(answer.summary)}"`,
  impact: "Either the work was done before, or these checks do not test it.",
  remedy: "See for yourself that the behaviour is there.",
});

function workerConcerns({ answer, spec }: Trial): Concern[] {
  if (answer.concerns?.length) return answer.concerns;
  return answer.status === "DONE_WITH_CONCERNS"
    ? [{ concern: `Task ${spec.task.id}: ${twoSentences(answer.summary)}` }]
    : [];
}
