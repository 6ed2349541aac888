// Which two trees a check compares.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../system/errors.js";
import { Git, GitError } from "../../system/git/command.js";
import { snapshotCommit } from "../../system/git/commits.js";
import type { Repo } from "../../system/git/types.js";
import { oneLine } from "../../system/text.js";
import { workingTree } from "../../workspace/working-tree.js";
import type { CheckOptions } from "./types.js";

export interface Base {
  commit: string;
  name: string;
  /** Where the clone lacks the branch that would show what was committed for this change, the cure. */
  doubt?: string;
}

export interface Sides {
  base: Base;
  /** The candidate. */
  tree: string;
  /** The last of the commits that lead from the base to it, if there are any. */
  tip?: string;
  /** Submodules with edits that no commit holds, and so no check sees. */
  unseen?: string[];
}

/** Where CI services name a pull request's target. */
const TARGET_VARIABLES = [
  "GITHUB_BASE_REF",
  "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
  "BITBUCKET_PR_DESTINATION_BRANCH",
  "SYSTEM_PULLREQUEST_TARGETBRANCH",
  "BUILDKITE_PULL_REQUEST_BASE_BRANCH",
  "CHANGE_TARGET",
];
export const EMPTY_BASE = "an empty repository";
const USUAL_DEFAULTS = ["main", "master", "trunk", "develop"];
const REMOTES = ["upstream", "origin"];

/** The caller's own use of git, to be made while a checkout's tree is read. */
type Meanwhile = () => Promise<unknown>;

export async function sidesOf(repo: Repo, options: CheckOptions, meanwhile?: Meanwhile): Promise<Sides> {
  const git = new Git(repo.root);
  if (options.head !== undefined) {
    if (options.staged) throw new UsageError("--head and --staged each name the change to judge.", "Give one of them.");
    const head = await required(repo, git, options.head, "--head");
    return withTip({ base: await baseOf(repo, git, head, options), tree: await repo.treeOf(head) }, head);
  }
  const sides = await ofCheckout(repo, git, options, meanwhile);
  return options.staged ? sides : { ...sides, unseen: await editedSubmodules(repo, git) };
}

async function editedSubmodules({ root }: Repo, git: Git): Promise<string[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const lines = await git.list(["status", "--porcelain=2", "-z", "--no-renames", "--untracked-files=no"]);
  return lines.flatMap((line) => /^1 .. S.M. (?:\S+ ){5}(.*)/s.exec(line)?.[1] ?? []);
}

async function ofCheckout(repo: Repo, git: Git, options: CheckOptions, meanwhile?: Meanwhile): Promise<Sides> {
  // In turn, since a third git at once would need a third shell. The tree takes longer than all of these.
  const lookAround = async () => {
    const head = await commitOf(git, "HEAD");
    if (head) await repo.treeOf(head);
    await meanwhile?.();
    return { head, refs: options.staged || options.base !== undefined ? undefined : await refsOf(git) };
  };
  const [tree, { head, refs }] = await Promise.all([options.staged ? staged(repo) : workingTree(repo), lookAround()]);
  if (head === null && options.base === undefined) return { base: await emptyBase(git), tree };
  if (head && options.staged && options.base === undefined) return { base: { commit: head, name: "HEAD" }, tree };
  // During a merge, the work comes after both of its parents.
  const merging = existsSync(join(repo.ownGitDir, "MERGE_HEAD")) ? await commitOf(git, "MERGE_HEAD") : null;
  const tip = head && !merging ? head : await snapshotCommit(git, tree, [head ?? [], merging ?? []].flat());
  return withTip({ base: await baseOf(repo, git, tip, options, { head, tree, refs }), tree }, tip);
}

const withTip = (sides: Sides, tip: string): Sides => (tip === sides.base.commit ? sides : { ...sides, tip });

export async function emptyBase(git: Git): Promise<Base> {
  const tree = await git.text(["mktree"], { input: "" });
  return { commit: await snapshotCommit(git, tree, []), name: EMPTY_BASE };
}

const staged = (repo: Repo): Promise<string> =>
  repo.stagedTree().catch((error) => {
    if (!(error instanceof GitError && /unmerged/.test(error.stderr))) throw error;
    throw new UsageError("The index has unresolved conflicts.", "Resolve and stage them, or leave out --staged.");
  });

async function baseOf(
  repo: Repo,
  git: Git,
  tip: string,
  { base, head: named }: CheckOptions,
  checkout?: { head: string | null; tree: string; refs?: Awaited<ReturnType<typeof refsOf>> },
): Promise<Base> {
  const fork = (name: string, commits: readonly string[]) => forkOf(repo, git, tip, name, commits);
  if (base !== undefined) {
    const commit = await required(repo, git, base, "--base");
    return (await fork(base, [commit])) ?? { commit, name: base };
  }
  const refs = checkout?.refs ?? (await refsOf(git));
  const copiesOf = (branch: string) =>
    [...REMOTES.map((remote) => `${remote}/${branch}`), branch].flatMap((name) => refs.get(name) ?? []);

  const target = TARGET_VARIABLES.map((name) => process.env[name])
    .find(Boolean)
    ?.replace(/^refs\/heads\//, "");
  if (target) {
    // The local branch of that name may be the pull request's own.
    const copies = copiesOf(target).filter(({ isCurrent }) => !isCurrent);
    const found =
      copies.length > 0
        ? await fork(
            copies[0]?.name ?? target,
            copies.map(({ commit }) => commit),
          )
        : null;
    if (found) return found;
    throw new UsageError(`This clone lacks ${oneLine(target)}, the pull request's target.`, fetchCure(repo, target));
  }

  const main =
    REMOTES.map((remote) => refs.get(`${remote}/HEAD`)?.leadsTo?.slice(remote.length + 1)).find(Boolean) ??
    USUAL_DEFAULTS.find((branch) => copiesOf(branch).length > 0);
  const own = named === undefined ? [...refs.values()].find(({ isCurrent }) => isCurrent) : refs.get(named);
  const upstream = refs.get(own?.upstream ?? "");
  const others = main === undefined || own?.name === main ? [upstream ?? []].flat() : published(copiesOf(main), main);
  const found =
    others[0] &&
    (await fork(
      others[0].name,
      others.map(({ commit }) => commit),
    ));
  const last = { commit: checkout?.head ?? tip, name: "HEAD" };
  if (!found && named !== undefined)
    throw new UsageError(
      `No branch shows where ${oneLine(named)} forked.`,
      `Name its base, for example with --base ${oneLine(named)}~1.`,
    );
  const chosen = found ?? last;
  if (main !== undefined || chosen.commit !== tip || !(isShallow(repo) || (await fetchesOneBranch(git)))) return chosen;
  const cure = `${fetchCure(repo, "main")}, or name a commit with --base.`;
  if (checkout && checkout.tree !== (await repo.treeOf(tip))) return { ...chosen, doubt: cure };
  throw new UsageError(`This ${isShallow(repo) ? "shallow " : ""}clone has no branch to compare with.`, cure);
}

async function fetchesOneBranch(git: Git): Promise<boolean> {
  const { stdout } = await git.attempt(["config", "--get-all", "remote.origin.fetch"]);
  return stdout !== "" && !stdout.includes("*");
}

/** Commits that only the local branch has would go along in a pull request, so a remote's copy comes first. */
const published = <Ref extends { name: string }>(copies: Ref[], local: string): Ref[] =>
  copies.length > 1 ? copies.filter(({ name }) => name !== local) : copies;

/** Null where the histories have nothing in common. */
async function forkOf(
  repo: Repo,
  git: Git,
  tip: string,
  name: string,
  commits: readonly string[],
): Promise<Base | null> {
  if (commits.includes(tip)) return { commit: tip, name };
  const { code, stdout } = await git.attempt(["merge-base", tip, ...commits]);
  const commit = stdout.trim();
  if (code === 0) return { commit, name: commit === commits[0] ? name : `the fork from ${name}` };
  if (!isShallow(repo)) return null;
  // A pull request's merge commit names its target as a parent, which a shallow clone hides.
  const parents: string[] =
    (await git.raw(["cat-file", "commit", tip])).split("\n\n")[0]?.match(/(?<=^parent )\w+/gm) ?? [];
  const parent = commits.find((each) => parents.includes(each));
  if (parent) return { commit: parent, name };
  throw new UsageError(`This shallow clone does not reach back to the fork from ${oneLine(name)}.`, fetchCure(repo));
}

const isShallow = ({ gitDir }: Repo): boolean => existsSync(join(gitDir, "shallow"));

function fetchCure(repo: Repo, branch?: string): string {
  const refspec = branch ? ` origin ${oneLine(`+refs/heads/${branch}:refs/remotes/origin/${branch}`)}` : "";
  return `Fetch it with \`git fetch${isShallow(repo) ? " --unshallow" : ""}${refspec}\` (on GitHub, give actions/checkout "fetch-depth: 0")`;
}

async function commitOf(git: Git, ref: string): Promise<string | null> {
  const { code, stdout } = await git.attempt([
    "rev-parse",
    "--verify",
    "--quiet",
    "--end-of-options",
    `${ref}^{commit}`,
  ]);
  return code === 0 ? stdout.trim() : null;
}

async function required(repo: Repo, git: Git, ref: string, flag: string): Promise<string> {
  // A CI clone has the branch only under its remote's name.
  const commit = (await commitOf(git, ref)) ?? (await commitOf(git, `origin/${ref}`));
  if (commit) return commit;
  const cure = isShallow(repo)
    ? `This clone is shallow. ${fetchCure(repo, /^[\w./-]+$/.test(ref) && !/^[0-9a-f]{7,}$/.test(ref) ? ref.replace(/^origin\//, "") : undefined)}.`
    : "Give a branch, tag or commit. `git branch --all` lists the branches.";
  throw new UsageError(`${flag} ${oneLine(ref)}: this repository has no such commit.`, cure);
}

/** Local and remote branches, by their short names. */
async function refsOf(git: Git) {
  const format = "--format=%(refname:lstrip=2)%00%(objectname)%00%(HEAD)%00%(upstream:lstrip=2)%00%(symref:lstrip=2)";
  const lines = (await git.raw(["for-each-ref", format, "refs/heads", "refs/remotes"])).split("\n").filter(Boolean);
  return new Map(
    lines.map((line) => {
      const [name = "", commit = "", mark, upstream, leadsTo] = line.split("\0");
      return [name, { name, commit, isCurrent: mark === "*", upstream, leadsTo: leadsTo || undefined }];
    }),
  );
}
