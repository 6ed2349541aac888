import type { InstallLevel } from "../languages/projects/install-level.js";
import type { Project } from "../languages/projects/types.js";
import type { Differences } from "../system/git/staging.js";
import type { Secrets } from "../system/secrets/types.js";
import type { Merging } from "./merge.js";
import type { Sandbox } from "./sandbox.js";

/** `project` is the key of the one that could not be installed. A configured `setup` belongs to none. */
export type Refreshed = { ok: true } | { ok: false; output: string; project?: string };

export type Committed = GitOutcome<{ commit: string }>;

export interface WorkspaceOptions {
  /** The run that holds the worktrees. Those of a run that died stay its own until it releases them. */
  owner: string;
  carry?: readonly string[];
  setup?: string;
  /** The commit that the user's own ignored dependencies were installed for. */
  base: string;
  timeoutMs: number;
  registry?: string;
  logDir: string;
  secrets: Secrets;
  sandbox: Sandbox;
}

/**
 * `read`: tracked files only, for read-only roles. `work`: with carried files and `setup`.
 * `clean`: as `work`, with nothing left of what an agent did to ignored files.
 */
export type WorktreeUse = "read" | "work" | "clean";

export type GitOutcome<T = object> = ({ ok: true } & T) | { ok: false; output: string };

/** A detached worktree outside the user's checkout. */
export interface Worktree {
  readonly path: string;
  /** What agents and checks need in their environment so that they use this worktree's code and dependencies. */
  readonly env: Record<string, string | undefined>;
  /** Makes HEAD, the index and the files exactly this commit's. Ignored files stay. */
  checkout(commit: string): Promise<void>;
  /** The same, with no second look at every file, where nothing has run here since `capture` or a checkout. */
  checkoutCaptured(commit: string): Promise<void>;
  /** Lays a commit's change over what is checked out, uncommitted. On a conflict, changes nothing. */
  apply(commit: string): Promise<GitOutcome>;
  /** Commits a commit's change on HEAD with its message and author, without hooks. On a conflict, changes nothing. */
  pick(commit: string): Promise<GitOutcome<{ commit: string }>>;
  /** Installs what is missing: in a new worktree, or when a manifest or lockfile differs from the last install's. */
  refresh(signal: AbortSignal, onStep?: (command: string) => void): Promise<Refreshed>;
  /** How the files differ from the last checkout or capture. */
  differences(): Promise<Differences>;
  /** The tree of the files as they stand, with whatever the agent committed folded in. Detaches HEAD at `parent`. */
  stage(parent: string): Promise<string>;
  /** One commit of that tree on `parent`, under no ref and without hooks. `parent` itself where nothing differs. */
  capture(parent: string, message: string): Promise<string>;
  /** The user's git would run no hook and make no signature, so a captured commit is as good as one of theirs. */
  isCommitPlain(): Promise<boolean>;
  /** Commits `candidate`'s tree on `parent` as the user would, with their hooks, which may change it. */
  commit(candidate: string, parent: string, message: string, signal: AbortSignal): Promise<Committed>;
  /** Merges a branch's commit into HEAD as the user would, and gives the merge commit. It may throw a MergeConflict. */
  merge(merging: Merging, signal: AbortSignal): Promise<string>;
  /** A merge commit with the tree of `resolved`, signed if the user's commits are. No hook runs. */
  commitMerge(resolved: string, parents: readonly string[], message: string, signal: AbortSignal): Promise<string>;
  /** Gives it back for reuse, with HEAD on no unaccepted work. */
  release(): Promise<void>;
  /** Gives it up with unsaved work in it: as after a crash, nobody gets it before `salvage` has been there. */
  abandon(): void;
}

/** What agents, checks, hooks and `setup` must not see. */
export interface Withheld {
  /** Laid over the environment of every worktree. */
  env: Record<string, string | undefined>;
  /** Files that are not carried. Of the other ignored ones, only dependencies are. */
  files: readonly string[];
}

export interface Workspace {
  /** Call it before the first `acquire`. */
  withhold(withheld: Withheld): void;
  /** Those of the base commit. */
  projects(): Promise<readonly Project[]>;
  /** How each project is installed, by its key, where that is not to go by what the checkout has. For later worktrees. */
  setInstalls(levels: Readonly<Record<string, InstallLevel>>): void;
  /** The paths that worktrees for work get from the user's checkout. */
  carried(): Promise<readonly string[]>;
  /** Changes with anything that those worktrees get besides a commit's files. */
  fingerprint(): Promise<string>;
  /** A worktree at this commit, reused where one is free. The caller calls `refresh` before it runs checks. */
  acquire(commit: string, use: WorktreeUse, signal: AbortSignal): Promise<Worktree>;
  /** Captures what a killed process left in the worktree at this path. Null where that worktree is gone. */
  salvage(path: string, parent: string): Promise<string | null>;
  /** Releases every worktree of this owner, also those that an earlier process left. */
  releaseAll(): Promise<void>;
}
