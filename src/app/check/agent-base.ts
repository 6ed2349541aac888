// The base of an agent's work: the checkout as it was at the start, with what a pull or a switch of branch brought in.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { Git } from "../../system/git/command.js";
import { snapshotCommit } from "../../system/git/commits.js";
import type { Repo } from "../../system/git/types.js";
import type { Start } from "./conversation.js";
import { emptyBase } from "./sides.js";

export async function headOf(repo: Repo): Promise<Start["head"]> {
  const { code, stdout } = await new Git(repo.root).attempt([
    "rev-parse",
    "HEAD",
    "--symbolic-full-name",
    "HEAD",
    "--",
  ]);
  const [commit, branch] = stdout.split("\n");
  return code === 0 && commit && branch ? { commit, branch } : null;
}

/** A commit under no ref, with the history behind it, which builds ask for their version. `tree` is the candidate. */
export async function agentBase(repo: Repo, start: Start, tree: string): Promise<string> {
  const git = new Git(repo.root);
  const head = await headOf(repo);
  const isMerging = existsSync(join(repo.ownGitDir, "MERGE_HEAD"));
  let base = await snapshotCommit(git, start.tree, start.head ? [start.head.commit] : []);
  if (!head || (head.commit === start.head?.commit && !isMerging)) return base;

  const changed = async (from: string, to: string) =>
    new Set(await git.list(["diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to, "--"]));
  const withFiles = async (commit: string, paths: string[], from: string, parents: string[]) => {
    const edits = paths.map((path) => ({ path, from }));
    return snapshotCommit(git, await repo.treeOf(await repo.amend(commit, edits)), parents);
  };
  const merging = isMerging ? [await git.text(["rev-parse", "--verify", "MERGE_HEAD"])] : [];
  const tips = await othersCommits(git, [head.commit, ...merging], start);

  if (tips[0] && start.head && head.branch !== start.head.branch) {
    if (!(await repo.isAncestor(start.head.commit, head.commit))) {
      // Of the branch that was left, only uncommitted files can have come along.
      const differing = await changed(tips[0], tree);
      const carried = [...(await changed(start.head.commit, base))].filter((path) => differing.has(path));
      base = await withFiles(tips[0], carried, base, [tips[0]]);
    }
  }
  for (const tip of tips) {
    const fork = (await git.attempt(["merge-base", base, tip])).stdout.trim() || (await emptyBase(git)).commit;
    if (fork === tip) continue;
    // A file that both sides changed stays as it was, so that what the agent made of the two is judged.
    const ours = await changed(fork, base);
    const theirs = [...(await changed(fork, tip))].filter((path) => !ours.has(path));
    base = await withFiles(base, theirs, tip, [base, tip]);
  }
  return base;
}

/**
 * The latest commits behind these that are not the agent's, first parents first. The agent's are those made since the
 * start, unless they are on a remote under someone else's name.
 */
async function othersCommits(git: Git, heads: string[], start: Start): Promise<string[]> {
  const identity = (await git.attempt(["var", "GIT_COMMITTER_IDENT"])).stdout;
  const [, user, now = Infinity] = /<(.*)> (\d+) /.exec(identity) ?? [];
  // GIT_COMMITTER_DATE may hold git's clock back.
  const since = Math.min(Math.floor(start.time / 1000), Number(now));
  const range = [`--max-age=${since}`, ...heads, ...(start.head ? [`^${start.head.commit}`] : [])];
  const unpushed = new Set((await git.text(["rev-list", ...range, "--not", "--remotes", "--"])).split("\n"));
  const parentsOfOwn = new Map<string, string[]>();
  for (const line of (await git.text(["rev-list", "--format=%H%x00%P%x00%ce", ...range, "--"])).split("\n")) {
    const [commit = "", parents = "", committer] = line.split("\0");
    if (committer !== undefined && (committer === user || unpushed.has(commit)))
      parentsOfOwn.set(commit, parents.split(" ").filter(Boolean));
  }
  const seen = new Set<string>();
  const behind = (commit: string): string[] => {
    if (seen.has(commit)) return [];
    seen.add(commit);
    return parentsOfOwn.get(commit)?.flatMap(behind) ?? [commit];
  };
  return heads.flatMap(behind);
}
