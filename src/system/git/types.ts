import type { Diff, FileEdit, Snapshot } from "./snapshot.js";
import type { Sift } from "./staging.js";

/** The user's repository. Only `advance` touches their checkout or their index. */
export interface Repo {
  /** The top of the user's checkout. */
  readonly root: string;
  /** The git folder that all its worktrees share. */
  readonly gitDir: string;
  /** Runs git there and returns its trimmed output. Throws when git fails. */
  git(args: readonly string[], input?: string): Promise<string>;
  /** Throws a UsageError where there is no commit yet. */
  head(): Promise<string>;
  /** `Name <email>`. Throws a UsageError where git could not commit. */
  identity(): Promise<string>;
  /** Changed and untracked paths in the user's checkout, `.gaffer/` aside. */
  uncommitted(): Promise<string[]>;
  /** This checkout's own git folder, with its HEAD and index. */
  readonly ownGitDir: string;
  /** The files as they stand, with the untracked ones that `sift` leaves. */
  workingTree(sift: Sift): Promise<string>;
  /** What `git commit` would commit. In a hook, git names the index for that in GIT_INDEX_FILE. */
  stagedTree(): Promise<string>;
  at(commit: string): Snapshot;
  treeOf(commit: string): Promise<string>;
  diff(from: string, to: string): Promise<Diff>;
  /** The files of at least this size that the commit `to` brings in, found without reading them. */
  largeFiles(from: string, to: string, leastBytes: number): Promise<string[]>;
  /** Unified diff text, cut (and marked so) at `maxBytes`. */
  patch(from: string, to: string, maxBytes?: number): Promise<string>;
  /** Streams the lines that `to` adds, whatever the size of the diff and whatever `.gitattributes` says. */
  addedLines(from: string, to: string, visit: (path: string, line: number, text: string) => void): Promise<void>;
  /** A commit of this tree, under no ref, unsigned and without hooks. */
  commitTree(tree: string, parent: string, message: string): Promise<string>;
  /** The same, or `parent` itself where it has this tree already. */
  commitChange(tree: string, parent: string, message: string): Promise<string>;
  /** A commit like `commit`, on the same parent, with these edits. No hooks, no ref. */
  amend(commit: string, edits: readonly FileEdit[]): Promise<string>;
  /** Those of these paths that leave the repo in this commit by way of a symbolic link. */
  linksOutside(commit: string, paths: readonly string[]): Promise<string[]>;
  /** Null where there is no such branch. `checkedOutAt` is the checkout that has it, if any. */
  branch(name: string): Promise<{ commit: string; checkedOutAt: string | null } | null>;
  /** `name`, or `name-2` and so on where that is taken. */
  freeBranchName(name: string): Promise<string>;
  /** Points a full ref at a commit. With `expected` (null: absent), throws unless the ref stands there. */
  setRef(ref: string, commit: string, expected?: string | null): Promise<void>;
  deleteRefs(prefix: string): Promise<void>;
  isAncestor(commit: string, of: string): Promise<boolean>;
  /** Throws the UsageError that `advance` would, as far as that can be known beforehand. */
  assertCanAdvance(from: string, to: string): Promise<void>;
  /** Moves the user's branch and files on to a descendant. Where it cannot, throws a UsageError and changes nothing. */
  advance(from: string, to: string): Promise<void>;
}
