import type { Limits } from "../config/schema.js";
import { openRun } from "../engine/open.js";
import type { Run } from "../engine/run.js";
import type { OnWait } from "../remote/connection.js";
import type { RunEvent } from "../run/events.js";
import { UNITS } from "../run/policy/budget.js";
import { readReply } from "../run/replies.js";
import type { RunState } from "../run/state.js";
import { stopOf } from "../run/views/report.js";
import { formGiven } from "../run/wording.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import { createSecrets } from "../system/secrets/index.js";
import { limitsLeftTo, ownBudgetKey, passOf, shareBudget } from "./backlog/pass.js";
import { refuseRaise } from "./budget/amounts.js";
import { HostBudget } from "./budget/host-budget.js";
import { refuseInsideRun } from "./inside-run.js";
import { hireWorkers } from "./remote.js";
import { findRun, selectRun } from "./select.js";

export interface ResumeRequest {
  cwd: string;
  run?: string;
  /** Guidance, or the answer if the run waits for one. */
  text?: string;
  limits?: Partial<Limits>;
  /** A host's model asks for it, not the user, so it cannot raise a budget. */
  byHost?: boolean;
  /** The limits are its share of the backlog's budget. */
  byBacklog?: boolean;
  /** The form of commit messages from now on. */
  commitMessage?: string;
  onWait?: OnWait;
}

/** Takes up a run that has stopped. One that is done stays so, and one that waits for its answer asks again. */
export function resumeRun({ mayAnswer = true, ...request }: ResumeRequest & { mayAnswer?: boolean }): Promise<Run> {
  return reopen(request, "resume", (state) => {
    const text = request.text?.trim();
    if (state.stop?.kind === "done" && text)
      throw new UsageError(
        `Run ${state.start.run} is finished, so it takes no guidance.`,
        "Change its result with `gaffer revise`, or start a new one with `gaffer run`.",
      );
    if (state.stop?.kind === "waiting" && !mayAnswer)
      throw new UsageError(
        `Run ${state.start.run} waits for an answer, which guidance is not.`,
        "Answer its question.",
      );
    if (!text) return [];
    return [state.stop?.kind === "waiting" ? answerTo(state, text) : { type: "run.guided", text }];
  });
}

/** `question` is the key of the question that the user was shown, lest the answer go to a later one. */
export function answerRun(request: ResumeRequest & { text: string; question?: string }): Promise<Run> {
  return reopen(request, "answer", (state) => [answerTo(state, request.text, request.question)]);
}

function answerTo(state: RunState, text: string, expected?: string): RunEvent {
  const stop = stopOf(state, false);
  if (stop?.kind !== "waiting" || (expected !== undefined && expected !== stop.key)) {
    throw new UsageError(
      `Run ${state.start.run} ${expected ? "no longer asks that" : "has no open question"}.`,
      "See where it stands with `gaffer status`.",
    );
  }
  return { type: "question.answered", key: stop.key, text: readReply(stop.question, text) };
}

async function reopen(
  request: ResumeRequest,
  command: "resume" | "answer",
  eventsFor: (state: RunState) => RunEvent[],
): Promise<Run> {
  refuseInsideRun(request.cwd);
  const repo = await openRepo(request.cwd);
  // Git looks for secrets while the journal is read.
  const read = async () => selectRun(repo.root, request.run, command);
  const [secrets, stored] = await Promise.all([createSecrets(repo.root), read()]);
  const run = await openRun(repo, stored, secrets, { ...limitsLeftTo(repo.root, stored.state), ...request.limits });
  try {
    const events = eventsFor(run.state);
    if (run.state.stop?.kind === "done") return run;
    refuseOvertaken(repo.root, run.state);
    settleBudget(run, request);
    if (!request.byBacklog) shareBudget(run);
    await hireWorkers(run, request.onWait);
    for (const unit of passOf(run.state) && !request.byHost && !request.byBacklog ? UNITS : [])
      if (request.limits?.[unit] !== undefined)
        events.push({ type: "step.recorded", key: ownBudgetKey(unit), value: null });
    if (request.commitMessage) events.push(formGiven(request.commitMessage));
    run.record(...events, { type: "run.resumed", limits: run.services.limits });
    return run;
  } catch (error) {
    run.close();
    throw error;
  }
}

/** A run that a host started stays on hosts' budget until the user names one for it. */
function settleBudget(run: Run, { limits = {}, byHost }: ResumeRequest): void {
  if (byHost) refuseRaise(limits, run.state.limits);
  const shared = new HostBudget(run.services.repo);
  if (!shared.covers(run.id)) return;
  if (!byHost && UNITS.some((unit) => limits[unit] !== undefined)) shared.release(run);
  else shared.cover(run);
}

/** A blocked revision or sync may have been passed over since, and knows nothing of what the branch has now. */
function refuseOvertaken(root: string, { start, branch }: RunState): void {
  const later =
    start.follows &&
    findRun(root, ({ state }) => state.start.follows !== undefined && state.branch === branch, start.run);
  if (later)
    throw new UsageError(
      `Run ${later.id} has gone on with ${branch} in this run's place.`,
      `See: gaffer status --run ${later.id}`,
    );
}
