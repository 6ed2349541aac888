import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Pace, remove, stampOf, statOf } from "../system/files.js";
import { foldersOf, liesIn } from "../system/folders.js";
import { type Env, fields, Git, isObjectId, nulTerminated, settings } from "../system/git/command.js";
import { addToIndex, copyIndex, type Differences, differences, exactPattern } from "../system/git/staging.js";
import type { Repo } from "../system/git/types.js";
import { withoutDroppings } from "./droppings.js";
import { fileSystemSettings } from "./file-system.js";
import type { Slot } from "./pool.js";
import { detach, isRegistered, register } from "./registration.js";
import type { Sandbox } from "./sandbox.js";
import { StandInGit } from "./stand-in-git.js";
import { resetSubmodules, strandedSubmodules, withoutSubmodules } from "./submodules.js";

/** Every file is present, and every change to one is seen. */
export const WHOLE_TREE = settings(
  "core.sparseCheckout=false",
  "core.splitIndex=false",
  "core.untrackedCache=false",
  "core.ignoreStat=false",
  "core.trustctime=true",
  "core.checkStat=default",
  "rerere.enabled=false",
);

/**
 * The tracked files of one worktree. It works on an index of its own and leaves a copy for the agent, so nothing that
 * the agent does to its index (hiding a change, a conflict, a lock) can mislead it.
 */
export class Checkout {
  readonly git: Git;
  readonly standIn: StandInGit;
  head = "";
  /** Untracked paths that are never captured and never cleaned away. */
  kept: readonly string[] = [];
  /** The tree that the index holds, where that is known. */
  private tree: string | undefined;
  /** The files were exactly `tree`'s after the last `reset` or `stage`. */
  private wasWhole = false;
  private readonly index: string;
  private published = "";

  constructor(
    private readonly repo: Repo,
    readonly slot: Slot,
    mark: Env,
    private readonly sandbox: Sandbox,
  ) {
    this.index = join(slot.gitDir, "gaffer-index");
    this.standIn = new StandInGit(repo, slot.path);
    const env = { ...mark, GIT_DIR: slot.gitDir, GIT_WORK_TREE: slot.path, GIT_INDEX_FILE: this.index };
    this.git = new Git(slot.path, env, [...WHOLE_TREE, ...fileSystemSettings(dirname(dirname(slot.path)))]);
  }

  get intact(): boolean {
    return isRegistered(this.slot) && existsSync(this.index);
  }

  holds(tree: string): boolean {
    return this.tree === tree && this.intact;
  }

  /** For a caller who knows that nothing has touched the files since they were reset or staged. */
  wasExactly(tree: string): boolean {
    return this.wasWhole && this.holds(tree);
  }

  /** The tracked paths, as of the last checkout or capture. */
  files(): Promise<readonly string[]> {
    return this.repo.at(this.tree ?? this.head).files();
  }

  /** Detaches HEAD at a commit and leaves the files alone. `isUntouched`: nothing has run here since the last move. */
  async moveHead(commit: string, { isUntouched = false } = {}): Promise<void> {
    this.head = isObjectId(commit) ? commit : await this.repo.git(["rev-parse", "--verify", `${commit}^{commit}`]);
    const wasRegistered = isRegistered(this.slot);
    // First, since git prunes a worktree that has no `.git`.
    await this.standIn.reset(this.head, isUntouched);
    if (!wasRegistered) {
      this.tree = undefined;
      await register(this.repo, this.slot, this.head);
    }
    await detach(this.repo, this.slot, this.git, this.head);
  }

  /**
   * Makes the files those of a commit or tree. `scrub` removes ignored files too, all but the kept ones, once it has
   * settled which those are.
   */
  async reset(to: string, { scrub, pace }: { scrub?: Promise<void>; pace?: Pace } = {}): Promise<void> {
    const options = { signal: pace?.signal };
    const tree = await this.repo.treeOf(to);
    const flags = [...this.excludes(), "--directory", "--no-empty-directory"];
    const found = !scrub && tree === this.tree ? await differences(this.git, flags, options) : undefined;
    if (!found || found.changed.length > 0) {
      this.tree = undefined;
      await this.git.raw(["read-tree", "-u", "--reset", tree], options);
      this.tree = tree;
    }
    if (!found || found.changed.length + found.untracked.length > 0) {
      await scrub;
      const clean = ["clean", scrub ? "-ffdx" : "-ffd", ...this.excludes()];
      // A stray ignore file hides others until it is gone itself.
      while (/^Removing .*\.gitignore"?$/m.test(await this.git.raw(clean, options)));
    }
    await resetSubmodules(this.git, this.repo.root, this.sandbox, pace?.signal);
    this.wasWhole = true;
    this.publish();
  }

  /** Puts the files as they stand into the index, and gives their tree. */
  async stage(): Promise<string> {
    await this.ensureIndex();
    const [found, forced, executable, stranded] = await Promise.all([
      this.differences(),
      this.forcedByAgent(),
      this.madeExecutableByAgent(),
      strandedSubmodules(this.git, this.repo.root),
    ]);
    const changed = found.changed.filter((path) => !stranded.includes(path));
    const untracked = [...found.untracked, ...forced];
    this.wasWhole = !found.hasDroppings && stranded.length === 0;
    if (changed.length + untracked.length > 0) {
      this.tree = undefined;
      if (!(await addToIndex(this.git, { changed, untracked }))) this.wasWhole = false;
    }
    if (executable.length > 0) await this.makeExecutable(executable);
    this.tree ??= await this.git.text(["write-tree"]);
    await resetSubmodules(this.git, this.repo.root, this.sandbox);
    this.publish();
    return this.tree;
  }

  async restoreMissing(): Promise<void> {
    await this.ensureIndex();
    const input = await this.git.raw(["ls-files", "-z", "--deleted"]);
    await this.git.raw(["checkout-index", "--force", "-z", "--stdin"], { input });
  }

  /** Runs a command that changes the index, and the files with it. */
  async change(args: readonly string[]) {
    this.tree = undefined;
    return this.git.attempt(args);
  }

  excludes(): string[] {
    return this.kept.filter((path) => !path.includes("\n")).map((path) => `--exclude=${exactPattern(path)}`);
  }

  private async ensureIndex(): Promise<void> {
    if (!existsSync(this.index)) await this.git.raw(["read-tree", this.head]);
  }

  /** A repo that the agent made inside this one loses its `.git`, so that its files count like any others. */
  private async differences(): Promise<Differences & { hasDroppings: boolean }> {
    const found = await differences(this.git, this.excludes());
    const untracked = await withoutDroppings(this.slot.path, found.untracked, () => this.files());
    const dotGit = (path: string) => join(this.slot.path, path, ".git");
    const isRepo = (path: string) => statOf(dotGit(path)) && this.isBehindNoLink(`${path}/.git`);
    // One in the place of a tracked file shows only as a change to that file.
    const nested = [...untracked.filter(isRepo), ...(await withoutSubmodules(this.git, found.changed.filter(isRepo)))];
    for (const path of nested) await remove(dotGit(path));
    if (nested.length > 0) return this.differences();
    return { changed: found.changed, untracked, hasDroppings: untracked.length < found.untracked.length };
  }

  /** Ignored files that the agent added on purpose. */
  private async forcedByAgent(): Promise<string[]> {
    if (this.indexStamps() === this.published) return [];
    const theirs = this.git.with({ GIT_INDEX_FILE: this.standIn.index });
    const { stdout } = await theirs.attempt(["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]);
    const kept = new Set(this.kept);
    const forced = fields(stdout).filter((path) => !liesIn(kept, path) && this.holdsFile(path));
    return withoutDroppings(this.slot.path, forced, () => this.files());
  }

  /** By `git add --chmod=+x`, which is the way where git does not look at the files' own bits. */
  private async madeExecutableByAgent(): Promise<string[]> {
    if (this.indexStamps() === this.published) return [];
    const theirs = this.git.with({ GIT_INDEX_FILE: this.standIn.index });
    const { stdout } = await theirs.attempt(["diff-index", "--cached", "--no-renames", "-z", this.tree ?? this.head]);
    return [...stdout.matchAll(/:(?!100755)\d+ 100755 [^\0]*\0([^\0]+)\0/g)].map(([, path = ""]) => path);
  }

  private async makeExecutable(paths: readonly string[]): Promise<void> {
    const staged = new Set(await this.git.list(["ls-files", "-z"]));
    const files = paths.filter((path) => staged.has(path) && statOf(join(this.slot.path, path))?.isFile());
    for (const path of files) chmodSync(join(this.slot.path, path), 0o755);
    this.tree = undefined;
    await this.git.raw(["update-index", "--chmod=+x", "-z", "--stdin"], { input: nulTerminated(files) });
  }

  private holdsFile(path: string): boolean {
    return this.isBehindNoLink(path) && statOf(join(this.slot.path, path))?.isDirectory() === false;
  }

  private isBehindNoLink(path: string): boolean {
    return foldersOf(path).every((folder) => statOf(join(this.slot.path, folder))?.isDirectory());
  }

  private indexStamps(): string {
    return `${stampOf(statOf(this.index))} ${stampOf(statOf(this.standIn.index))}`;
  }

  private publish(): void {
    if (this.indexStamps() === this.published) return;
    copyIndex(this.index, this.standIn.index);
    this.published = this.indexStamps();
  }
}
