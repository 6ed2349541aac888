// Pushes a verified branch, and opens or updates its pull request. The remote and the forge are the only record of how
// far that got, and each step asks them first, so it can be killed and run again anywhere.

import { join } from "node:path";
import { commitMessages } from "../../run/commit-message.js";
import type { RunState } from "../../run/state.js";
import { pullRequestText } from "../../run/views/pull-request.js";
import { messageForm } from "../../run/wording.js";
import { UsageError } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import { openRepo } from "../../system/git/repo.js";
import type { Repo } from "../../system/git/types.js";
import { withLock } from "../../system/process/lock.js";
import { ensureGafferDir } from "../../system/project-files.js";
import { paragraphs } from "../../system/template.js";
import { oneLine, plural } from "../../system/text.js";
import { earlierRuns, type Finished, verifiedRun } from "../after/finished.js";
import { refuseSecrets } from "../base.js";
import { refuseInsideRun } from "../inside-run.js";
import { proposedRef } from "../merged.js";
import { reportOf } from "../select.js";
import { branchOnForge } from "./branch.js";
import { withEvidence } from "./description.js";
import type { RemoteBranches } from "./push.js";
import { issueBehind } from "./quotes.js";
import { rememberRemote, remoteNames } from "./remotes.js";

export interface PullRequestOptions {
  cwd?: string;
  /** Default: the latest. */
  run?: string;
  /** Opens it as a draft. One that is open already stays as it is. */
  draft?: boolean;
  /** The branch to merge into. Default: the one that the run started from. */
  base?: string;
  /** The name of the remote to push to. */
  remote?: string;
}

export interface OpenedPullRequest {
  url: string;
  run: string;
  branch: string;
  commit: string;
  base: string;
  /** False where it was open already, and has been brought up to date. */
  created: boolean;
  /** What the user should hear. */
  notices: string[];
}

export async function openPullRequest(options: PullRequestOptions = {}): Promise<OpenedPullRequest> {
  const { cwd = process.cwd() } = options;
  refuseInsideRun(cwd);
  const repo = await openRepo(cwd);
  return withLock(join(ensureGafferDir(repo.root), "pr.lock"), async () => {
    const opened = await publish(repo, await verifiedRun(repo, options.run), options);
    await repo.setRef(proposedRef(opened.branch), opened.commit);
    return opened;
  });
}

async function publish(repo: Repo, finished: Finished, options: PullRequestOptions): Promise<OpenedPullRequest> {
  const { id: run, branch, commit, state } = finished;
  const { forge, route, pushed, target, secrets } = await branchOnForge(repo, branch, options.remote);
  const openOne = async () => (await forge.pullRequests(route)).find((pull) => pull.state === "open");

  const pulls = await forge.pullRequests(route);
  const open = pulls.find((pull) => pull.state === "open");
  const ended = open ? undefined : pulls.find(({ head }) => head === commit);
  if (ended)
    throw new UsageError(
      `This commit's pull request is ${ended.state}: ${ended.url}`,
      ended.state === "merged" ? "There is nothing left to propose." : "Reopen it there, and try again.",
    );
  const base = await baseOf(repo, target, options.base ?? open?.base ?? state.start.baseBranch);
  const notices = await vetAgainst(repo, finished, target, base);

  if (options.remote !== undefined) await rememberRemote(repo, branch, pushed.remote);
  await pushed.push(finished);
  failpoint("branch pushed");

  const evidence = secrets.mask(pullRequestText(reportOf(finished), earlierRuns(repo.root, finished).map(reportOf)));
  const result = { run, branch, commit, base, notices };
  // Again, since a push can take long and someone may have edited the description meanwhile.
  let pull = open && (await openOne());
  if (!pull) {
    const issue = issueBehind(state);
    const body = paragraphs(withEvidence("", evidence), issue && `Closes ${issue}`);
    const draft = { base, title: secrets.mask(titleOf(state)), body, isDraft: options.draft ?? false };
    try {
      const url = await forge.create(route, draft);
      failpoint("pull request opened");
      return { url, ...result, created: true };
    } catch (error) {
      // The answer may have been lost, or a killed gaffer's request has got there first.
      pull = await openOne().catch(() => undefined);
      if (!pull) throw error;
    }
  }
  const body = withEvidence(pull.body, evidence);
  const newBase = options.base !== undefined && base !== pull.base ? base : undefined;
  if (body !== pull.body || newBase) await forge.update(route, pull, { body, base: newBase });
  return { url: pull.url, ...result, created: false };
}

/** A run may have started from `origin/main`, which the forge calls `main`. */
async function baseOf(repo: Repo, target: RemoteBranches, named: string | undefined): Promise<string> {
  const name = named ?? (await target.defaultBranch());
  if (!name)
    throw new UsageError("The run started from no branch.", "Name the one to merge into: gaffer pr --base main");
  const remote = (await remoteNames(repo)).find((each) => name.startsWith(`${each}/`));
  const isTracking = remote && (await repo.git(["show-ref", "--verify", `refs/remotes/${name}`]).catch(() => null));
  return isTracking ? name.slice(remote.length + 1) : name;
}

/** Sees that there is something to propose, and looks at the user's own commits that would go out with it. */
async function vetAgainst(repo: Repo, finished: Finished, target: RemoteBranches, base: string): Promise<string[]> {
  const { branch, commit, state } = finished;
  const { name } = target.remote;
  const tip = await target.tip(base);
  if (!tip)
    throw new UsageError(
      `${name} has no branch "${oneLine(base)}" to merge into.`,
      "Push that branch first, or name another: gaffer pr --base main",
    );
  if (await repo.isAncestor(commit, tip))
    throw new UsageError(`${base} on ${name} has all of ${branch} already.`, "There is nothing left to propose.");
  const count = Number(await repo.git(["rev-list", "--count", state.start.base, `^${tip}`]));
  if (count === 0) return [];
  const fork = await repo.git(["merge-base", state.start.base, tip]).catch(() => {
    throw new UsageError(`${branch} and ${base} on ${name} have no commit in common.`, "Name its base with --base.");
  });
  await refuseSecrets(
    repo,
    fork,
    state.start.base,
    `It is in commits of yours that ${name} lacks. Nothing was pushed.`,
  );
  return [`It also holds ${plural(count, "commit")} from before the run, which ${base} on ${name} lacks.`];
}

/** The subject that `merge --squash` would give it, since a forge's squash takes the title. */
function titleOf(state: RunState): string {
  const done = state.landed.flatMap(({ acceptance, commit }) => (commit && acceptance) || []);
  const { goal, run } = state.start;
  const proposed = done.length === 1 ? [done[0]?.subject] : [];
  const [message = ""] = commitMessages({ goal, proposed, summary: "", run, task: "squash", form: messageForm(state) });
  return oneLine(message.split("\n", 1).join());
}
