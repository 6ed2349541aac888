// Starts a run that goes on from a finished one: a revision, or a sync.

import { join } from "node:path";
import { sortConcerns } from "../../run/concerns.js";
import { criteriaOf, landedOf } from "../../run/follows.js";
import type { Follows, Quote } from "../../run/records.js";
import { describeFinding } from "../../run/review.js";
import { BY_HAND, skippedTasks } from "../../run/state.js";
import { leftUndone } from "../../run/views/report.js";
import { UsageError } from "../../system/errors.js";
import { openRepo } from "../../system/git/repo.js";
import type { Repo } from "../../system/git/types.js";
import { withLock } from "../../system/process/lock.js";
import { ensureGafferDir } from "../../system/project-files.js";
import { paragraphs } from "../../system/template.js";
import { bullets, oneLine, unique } from "../../system/text.js";
import { baseFor, currentBranch, refuseSecrets } from "../base.js";
import { refuseInsideRun } from "../inside-run.js";
import { isSquashedInto } from "../merged.js";
import { reportOf } from "../select.js";
import { type RunRequest, type Started, startRun } from "../start.js";
import { type Finished, finishedRun, verifiedRun } from "./finished.js";

/** What every run takes. */
export type FollowRequest = Pick<RunRequest, "cwd" | "config" | "options" | "byHost" | "onWait"> & { run?: string };

export interface LineComment {
  file: string;
  line: number;
  /** The line is one that the change removes, and counts in the file as the base has it. */
  isRemoved?: boolean;
  text: string;
}

export interface RevisionRequest extends FollowRequest {
  /** The user's own words. */
  text?: string;
  /** The numbers of the review's findings to fix. */
  fix?: readonly number[];
  comments?: readonly LineComment[];
  /** Also asks for what reviewers and checks want on its pull request. */
  fromPr?: boolean;
}

export function startRevision(request: RevisionRequest): Promise<Started> {
  return oneAtATime(request, async (repo) => {
    const earlier = await verifiedRun(repo, request.run, { passesFailures: true });
    refuseCheckedOut(earlier);
    // Git does not know that the two belong together, so the next merge would conflict with the first.
    if (await isSquashedInto(repo, earlier.id, "HEAD"))
      throw new UsageError(
        `Run ${earlier.id} was squashed into your branch, so ${earlier.branch} is no place to go on from.`,
        "Ask for the change with `gaffer run`.",
      );
    // Its plan would be saved as the one for the whole goal.
    if (request.options?.consensus) throw new UsageError("A revision has one planner.", "Leave out --consensus.");
    const own = requestText(earlier, request);
    const review = request.fromPr ? await (await import("../forge/quotes.js")).reviewRequest(repo, earlier) : undefined;
    const text = paragraphs(own, review?.text);
    if (text === "")
      throw new UsageError("The revision asks for nothing.", 'Say what is to change: gaffer revise "round down"');
    const { base, baseBranch } = earlier.state.start;
    const follows = { ...inherited(earlier), purpose: "revise" as const };
    const { run, notices } = await follow(request, earlier, {
      base,
      baseBranch,
      quotes: review?.quotes,
      follows: { ...follows, requests: [...follows.requests, text] },
    });
    return { run, notices: [...(review?.notices ?? []), ...notices] };
  });
}

function requestText(earlier: Finished, { text = "", fix = [], comments = [] }: RevisionRequest): string {
  const { reviewFindings } = reportOf(earlier);
  const findings = unique(fix).map((number) => {
    const finding = reviewFindings.find((each) => each.number === number);
    if (finding) return describeFinding(finding);
    const cure =
      reviewFindings.length > 0
        ? `They are numbered 1 to ${reviewFindings.length}: see \`gaffer status\`.`
        : "Its review left none.";
    throw new UsageError(`Run ${earlier.id} has no finding ${number}.`, cure);
  });
  const placed = comments.map(
    ({ file, line, isRemoved, text }) =>
      `${oneLine(file, 400)}:${line}${isRemoved ? " (a removed line)" : ""}: ${text.trim()}`,
  );
  return paragraphs(
    text.trim(),
    findings.length > 0 && `Fix what the review found:\n${bullets(findings)}`,
    placed.length > 0 && `See to these comments on the change:\n${bullets(placed)}`,
  );
}

/** Gives the finished run itself where its branch is as it was verified, and has all of its base branch. */
export function startSync(request: FollowRequest & { base?: string }): Promise<Started | Finished> {
  return oneAtATime(request, async (repo) => {
    const earlier = await finishedRun(repo, request.run, { passesFailures: true });
    const { state, commit: from, branch } = earlier;
    // A run from a tag may be a fix for that release, so no branch is guessed. Commits by hand need none.
    const named = request.base ?? state.start.baseBranch ?? (from === state.tip ? undefined : state.start.base);
    if (named === undefined || named === branch) {
      const current = await currentBranch(repo);
      throw new UsageError(
        `Run ${earlier.id} has no base branch to sync with.`,
        `Name one: gaffer sync --run ${earlier.id} --base ${current && current !== branch ? current : "main"}`,
      );
    }
    const { base, baseBranch } = await baseFor(repo, { base: named });
    if ((await repo.isAncestor(from, base)) || (from === state.tip && (await isSquashedInto(repo, earlier.id, base))))
      throw new UsageError(`${oneLine(named)} has all of ${branch} already.`, "There is nothing to sync.");
    const isCurrent = await repo.isAncestor(base, from);
    if (isCurrent && from === state.tip) return earlier;
    if (!isCurrent) refuseCheckedOut(earlier);
    const fork = await repo.git(["merge-base", base, from]).catch(() => {
      throw new UsageError(`${branch} and ${oneLine(named)} have no commit in common.`, "Name its base with --base.");
    });
    if (from !== state.tip)
      await refuseSecrets(repo, fork, from, "Take it out of the branch's commits, and sync again.");
    const follows = { ...inherited(earlier), purpose: "sync" as const, review: state.review ?? undefined };
    const landed = [...follows.landed, ...(await madeByHand(repo, earlier, fork))];
    return follow(request, earlier, { base, baseBranch, follows: { ...follows, landed } });
  });
}

/** The user's own commits on the branch. What they changed, tests too, was theirs to change. */
async function madeByHand(repo: Repo, { state, commit }: Finished, fork: string): Promise<Follows["landed"]> {
  const pathsOf = async (from: string, to: string) => (await repo.diff(from, to)).changes.map(({ path }) => path);
  const theirs = new Set([...(await pathsOf(state.tip, commit)), ...(await pathsOf(fork, state.start.base))]);
  const files = (await pathsOf(fork, commit)).filter((path) => theirs.has(path));
  const task = { id: BY_HAND, goal: "The user's own commits", files, changesTests: files };
  return files.length > 0 ? [{ task, origin: BY_HAND, acceptance: null, commit: null }] : [];
}

function inherited({ id, state, branch, commit }: Finished): Omit<Follows, "purpose"> {
  const { follows } = state.start;
  const { standing, voiced } = sortConcerns(state);
  // To have these met would be to do the work that the user skipped.
  const forgone = (skippedTasks(state).length > 0 ? (state.verification?.deliverables ?? []) : [])
    .filter(({ delivered }) => !delivered)
    .map(({ criterion }) => criterion);
  return {
    run: id,
    branch,
    from: commit,
    requests: follows?.requests ?? [],
    issue: follows ? follows.issue : state.start.options.quotes,
    landed: landedOf(state),
    criteria: criteriaOf(state).filter(({ text }) => !forgone.includes(oneLine(text, 500))),
    // A deviation was approved for one task, whose id may come again.
    approvals: [...state.approvals].filter((key) => !key.startsWith("deviation:")),
    decisions: [...state.decisions],
    agreed: unique([...(follows?.agreed ?? []), ...(state.plan?.constraints ?? []), ...state.directions]),
    concerns: [...standing, ...leftUndone(state)],
    voiced: voiced.map(({ concern }) => concern),
    brief: state.brief ?? follows?.brief,
  };
}

function follow(
  request: FollowRequest,
  { state: { start } }: Finished,
  { quotes = [], ...continues }: NonNullable<RunRequest["continues"]> & { quotes?: Quote[] },
): Promise<Started> {
  const finalChecks = unique([...start.options.finalChecks, ...(request.options?.finalChecks ?? [])]);
  const { agent, model, commitMessage, evidence } = start.config;
  const { config = {} } = request;
  return startRun({
    ...request,
    goal: start.goal,
    continues,
    config: {
      ...config,
      commitMessage: config.commitMessage ?? commitMessage,
      evidence: config.evidence ?? (evidence === "strict" ? evidence : undefined),
      ...(!config.agent && { agent, model: config.model ?? model }),
    },
    options: { ...request.options, finalChecks, quotes },
    agentOptional: continues.follows.purpose === "sync",
  });
}

function refuseCheckedOut({ branch, checkedOutAt }: Finished): void {
  if (checkedOutAt)
    throw new UsageError(
      `${branch} is checked out in ${checkedOutAt}, so gaffer cannot move it.`,
      "Switch to another branch there.",
    );
}

/** Two runs must not go on from the same one. */
async function oneAtATime<T>({ cwd }: FollowRequest, start: (repo: Repo) => Promise<T>): Promise<T> {
  refuseInsideRun(cwd);
  const repo = await openRepo(cwd);
  return withLock(join(ensureGafferDir(repo.root), "follow.lock"), () => start(repo));
}
