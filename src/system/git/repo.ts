import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { UsageError } from "../errors.js";
import { isReportFile } from "../report-files.js";
import { unique } from "../text.js";
import { Git, settings } from "./command.js";
import { amend, withScratchIndex, writeCommit } from "./commits.js";
import { linksOutside } from "./links.js";
import { locate } from "./locate.js";
import { assertCanAdvance, fastForward } from "./merge.js";
import { addedLines, patch } from "./patches.js";
import { openRefs } from "./refs.js";
import { addToIndex, copyIndex, differences } from "./staging.js";
import { Trees } from "./trees.js";
import type { Repo } from "./types.js";

const outsideGaffer = (path: string) => !path.startsWith(".gaffer/");

/** The repo that holds this folder. */
export async function openRepo(cwd: string): Promise<Repo> {
  const { root, gitDir, ownGitDir } = await locate(cwd);
  const git = new Git(root);
  // Away from the checkout's index and attributes, which cost time to read and can make text pass for binary.
  const objects = new Git(
    ownGitDir,
    { GIT_DIR: ownGitDir, GIT_WORK_TREE: ownGitDir, GIT_INDEX_FILE: join(ownGitDir, "no-index") },
    settings("core.attributesFile=/dev/null"),
  );
  const trees = new Trees(objects);
  const withCopyOf = <T>(usersIndex: string, work: (scratch: Git) => Promise<T>) =>
    withScratchIndex(git, (scratch, index) => {
      if (existsSync(usersIndex)) copyIndex(usersIndex, index);
      return work(scratch);
    });

  const repo: Repo = {
    root,
    gitDir,
    ownGitDir,
    ...openRefs(git, gitDir),
    git: (args, input) => git.text(args, { input }),
    at: (commit) => trees.at(commit),
    treeOf: (commit) => trees.treeOf(commit),
    diff: (from, to) => trees.diff(from, to),
    largeFiles: (from, to, leastBytes) => trees.largeFiles(from, to, leastBytes),
    patch: (from, to, maxBytes) => patch(git, from, to, maxBytes),
    addedLines: async (from, to, visit) => addedLines(objects, await trees.pair(from, to), visit),
    amend: (commit, edits) => amend(git, trees, commit, edits),
    linksOutside: (commit, paths) => linksOutside(trees, commit, paths),
    assertCanAdvance: (from, to) => assertCanAdvance(repo, git, ownGitDir, from, to),

    async advance(from, to) {
      await repo.assertCanAdvance(from, to);
      await fastForward(repo, to);
    },

    async head() {
      const { code, stdout } = await git.attempt(["rev-parse", "HEAD^{commit}", "HEAD^{tree}", "--"]);
      const [commit, tree] = stdout.split("\n");
      if (code !== 0 || !commit || !tree) {
        throw new UsageError(
          "This repository has no commit yet, and gaffer starts from one.",
          'Make one: git add -A && git commit -m "First commit"',
        );
      }
      trees.remember(commit, tree);
      return commit;
    },

    async identity() {
      const ask = (role: string) => git.attempt(["var", `GIT_${role}_IDENT`]);
      const [author, committer] = await Promise.all([ask("AUTHOR"), ask("COMMITTER")]);
      if (author.code !== 0 || committer.code !== 0) {
        throw new UsageError(
          "Git has no identity (user.name and user.email) to commit with.",
          'Set one: git config --global user.name "Your Name" && git config --global user.email you@example.com',
        );
      }
      return author.stdout.slice(0, author.stdout.lastIndexOf(">") + 1);
    },

    async uncommitted() {
      const lines = await git.list(["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]);
      return unique(lines.map((line) => line.slice(3))).filter(outsideGaffer);
    },

    async commitTree(tree, parent, message) {
      const commit = await writeCommit(git, tree, { parents: [parent], message });
      trees.remember(commit, tree);
      return commit;
    },

    async commitChange(tree, parent, message) {
      // So that whoever compares the tree meanwhile need not ask git what it is.
      trees.remember(tree, tree);
      return tree === (await trees.treeOf(parent)) ? parent : repo.commitTree(tree, parent, message);
    },

    workingTree: (sift) =>
      withCopyOf(join(ownGitDir, "index"), async (scratch) => {
        const { changed, untracked } = await differences(scratch, []);
        const files = untracked.filter(
          (path) => outsideGaffer(path) && !path.endsWith("/") && !isReportFile(join(root, path)),
        );
        const kept = await sift(root, files, () => scratch.list(["ls-files", "-z"]));
        if (changed.length + kept.length > 0) await addToIndex(scratch, { changed, untracked: kept });
        return scratch.text(["write-tree"]);
      }),

    stagedTree: () =>
      withCopyOf(resolve(root, process.env.GIT_INDEX_FILE || join(ownGitDir, "index")), (scratch) =>
        scratch.text(["write-tree"]),
      ),
  };
  return repo;
}
