// A worker that changes nothing usually says why in its summary, and often asks something there.
import { asksSomething, questionOf } from "../../engine/attempt/answer.js";
import type { Verdict } from "../../engine/attempt/types.js";
import type { Run } from "../../engine/run.js";
import type { Rejection } from "../../run/records.js";
import type { TaskState } from "../../run/state.js";
import { oneLine } from "../../system/text.js";

/** The other gates drop what they refuse, so their work may look unchanged when it was not. */
const GATES: readonly Rejection["gate"][] = ["empty", "checks", "red"];

/** Puts an idle worker's question to the user, since no repair answers it. Other words go into its rejection. */
export async function heedIdleWorker(run: Run, entry: TaskState, key: string, verdict: Verdict): Promise<Verdict> {
  const end = run.state.conclusions.get(key);
  if (end?.kind !== "answered" || !(await changedNothing(run, entry, verdict))) return verdict;
  const { answer } = end;
  if (asksSomething(answer)) return { kind: "asks", question: questionOf(answer), passed: verdict.passed };
  if (verdict.kind !== "rejected") return verdict;
  const words = oneLine(run.services.secrets.mask(answer.summary), 600);
  const detail = `It said "${words}"\n${verdict.rejection.detail}`;
  return { ...verdict, rejection: { ...verdict.rejection, detail } };
}

async function changedNothing(run: Run, entry: TaskState, verdict: Verdict): Promise<boolean> {
  if (verdict.kind === "accepted") return verdict.acceptance.files.length === 0;
  if (verdict.kind !== "rejected" || !GATES.includes(verdict.rejection.gate)) return false;
  const { work, files } = verdict.rejection;
  if (work === null) return true;
  const last = entry.failures.at(-1);
  const given = [last && !last.prune && last.retryFrom, entry.frozen?.commit].flatMap((commit) => commit || []);
  // Other tasks may have landed since, so only this one's files are compared.
  for (const commit of given) {
    const { changes } = await run.services.repo.diff(commit, work);
    if (!changes.some(({ path }) => files.includes(path))) return true;
  }
  return false;
}
