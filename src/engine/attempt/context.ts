import type { Answer } from "../../agents/answers.js";
import { focusOn } from "../../gates/affected-tests.js";
import { Change } from "../../gates/change.js";
import { oneLine } from "../../system/text.js";
import type { Worktree } from "../../workspace/types.js";
import type { CallChannel } from "../calls/types.js";
import type { RunServices } from "../services.js";
import type { Step } from "./reason.js";
import type { AttemptSpec } from "./types.js";

/** What every gate works with while a candidate is judged. */
export interface AttemptContext {
  services: RunServices;
  spec: AttemptSpec;
  worktree: Worktree;
  link: CallChannel;
  answer: Answer;
  /** The gates that the candidate has passed so far. */
  passed: Set<Step>;
}

/** A candidate as a change on the attempt's base, with its checks in the attempt's worktree. */
export async function changeOf(
  { services, spec, worktree, link }: AttemptContext,
  candidate: string,
  isAsCaptured = false,
) {
  const { base, baseline, failedIn } = spec;
  // A repair of what final verification found has to meet all that found it.
  const isWhole = spec.clean || spec.conflicts;
  const focus = isWhole ? undefined : await focusOn(services, { base, candidate }, baseline, failedIn);
  const onCheck = (command: string) => link.report({ type: "activity", text: `checking: ${oneLine(command)}` });
  const onTrial = (what: string) => link.report({ type: "activity", text: `trying ${oneLine(what)}` });
  return new Change(services, base, candidate, {
    worktree,
    signal: link.signal,
    isAsCaptured,
    focus,
    onCheck,
    onTrial,
  });
}
