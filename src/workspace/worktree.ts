import { lutimesSync } from "node:fs";
import { join, posix } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { InstallLevel } from "../languages/projects/install-level.js";
import type { Project } from "../languages/projects/types.js";
import { ifThere, Pace, remove, statOf } from "../system/files.js";
import { liesIn } from "../system/folders.js";
import { type Env, GitError } from "../system/git/command.js";
import { readCommit, writeCommit } from "../system/git/commits.js";
import { type Differences, differences } from "../system/git/staging.js";
import type { Repo } from "../system/git/types.js";
import type { Mark } from "../system/process/mark.js";
import { unique } from "../system/text.js";
import { type CommitSite, commitAsUser } from "./as-user.js";
import { isWorthCopying, outermost } from "./carry.js";
import { Checkout } from "./checkout.js";
import { type CommitPolicy, hasCommitHooks, hooksFor } from "./commit-policy.js";
import { environmentFor } from "./environment.js";
import { ignoredIn } from "./ignored-files.js";
import { InstallStore, type Stored } from "./install-store.js";
import { type Merging, mergeAsUser } from "./merge.js";
import { mirror } from "./mirror.js";
import { dueAtBase, type Needs } from "./needs.js";
import type { Slot } from "./pool.js";
import { Setup } from "./setup.js";
import type { Committed, GitOutcome, Refreshed, Withheld, WorkspaceOptions, Worktree } from "./types.js";
import { writeAsUser } from "./users-git.js";

/** What the worktrees of one workspace share. Each is found out once. */
export interface Shared {
  repo: Repo;
  options: WorkspaceOptions;
  withheld: Withheld | null;
  installs: Readonly<Record<string, InstallLevel>>;
  /** On every git that writes to a worktree, lest one that outlives us goes on under its next user. */
  mark: Mark;
  policy(): Promise<CommitPolicy>;
  carried(): Promise<readonly string[]>;
  carriedStamp(): Promise<string>;
  baseNeeds(): Promise<Needs>;
}

const MOST_KEPT_FILES = 100;
/** Git's words where a file that is kept out of the index stands in a change's way. */
const IN_THE_WAY = /would (be overwritten|be removed|lose untracked)/;

/** One worktree, for as long as no other run has used its slot. */
export class PooledWorktree implements Omit<Worktree, "release" | "abandon"> {
  readonly path: string;
  readonly files: Checkout;
  /** One object for the worktree's whole life, since setup may make a venv after callers have taken it. */
  readonly env: Env = {};
  private readonly repo: Repo;
  private carried: readonly string[] = [];
  /** An earlier install for the base, which this worktree has a copy of. */
  private stored: Stored | null = null;
  private setup: Setup | undefined;
  /** No agent has been here since it was renewed, so what is installed now is fit for others. */
  private isPristine = false;

  constructor(
    private readonly shared: Shared,
    readonly slot: Slot,
  ) {
    this.repo = shared.repo;
    this.path = slot.path;
    this.files = new Checkout(shared.repo, slot, shared.mark.env, shared.options.sandbox);
  }

  /** Leaves nothing of earlier use but, for work, true copies of the carried and installed files, and build caches. */
  async renew(commit: string, signal?: AbortSignal): Promise<void> {
    const pace = new Pace(signal);
    const forWork = this.slot.kind === "work";
    const caches = forWork ? this.cachesOf((await this.shared.baseNeeds()).projects) : [];
    this.setup = undefined;
    await this.files.moveHead(commit);
    // What is kept, and the stamp that a check's result will need, cost no time while git is at work.
    const scrub = nextTurn().then(() => (forWork ? this.chooseKept(commit, caches) : this.keep([])));
    const reset = this.files.reset(commit, { scrub, pace });
    const stamp = forWork && scrub.then(() => nextTurn()).then(this.shared.carriedStamp);
    // Git must have ended before anyone hears of a failure.
    await Promise.allSettled([reset, scrub, stamp]);
    await Promise.all([reset, stamp]);
    await this.restoreCarried(pace);
    if (forWork) this.setup = await this.newSetup();
    await this.setup?.noteRenewal();
    this.isPristine = true;
    this.updateEnv();
  }

  async checkout(commit: string, signal?: AbortSignal): Promise<void> {
    if (!this.files.intact) return this.renew(commit, signal);
    await this.files.moveHead(commit);
    await this.files.reset(commit, { pace: new Pace(signal) });
  }

  async checkoutCaptured(commit: string): Promise<void> {
    if (this.files.wasExactly(await this.repo.treeOf(commit))) await this.files.moveHead(commit, { isUntouched: true });
    else await this.checkout(commit);
  }

  async stage(parent: string): Promise<string> {
    await this.mend(parent);
    return this.files.stage();
  }

  async capture(parent: string, message: string): Promise<string> {
    return this.repo.commitChange(await this.stage(parent), parent, message);
  }

  async apply(commit: string): Promise<GitOutcome> {
    return this.layOver(commit, await this.stage(this.files.head));
  }

  async pick(commit: string): Promise<GitOutcome<{ commit: string }>> {
    const { head } = this.files;
    await this.mend(head);
    const [before, details] = await Promise.all([this.files.stage(), readCommit(this.files.git, commit)]);
    if (before !== (await this.repo.treeOf(head))) await this.files.reset(head);
    const laid = await this.layOver(commit, before);
    if (!laid.ok) return laid;
    const picked = await writeCommit(this.files.git, await this.files.stage(), { ...details, parents: [head] });
    await this.files.moveHead(picked);
    return { ok: true, commit: picked };
  }

  async refresh(signal: AbortSignal, onStep?: (command: string) => void): Promise<Refreshed> {
    // It follows a checkout, which has put `.git` right.
    if (!statOf(join(this.path, ".git"))) await this.mend(this.files.head);
    const { setup, files, isPristine } = this;
    this.isPristine = false;
    const plan = await setup?.due();
    if (!setup || !plan) return { ok: true };
    plan.settle(false);
    const before = await files.stage();
    let outcome: Refreshed;
    try {
      if (plan.restore) await this.restoreCarried(new Pace(signal));
      outcome = await setup.run(plan, { env: () => this.updateEnv(), signal, onStep });
      plan.settle(outcome.ok);
    } finally {
      await files.moveHead(files.head);
      this.keep([...files.kept, ...(await this.madeBySetup())]);
      await files.reset(before);
      this.updateEnv();
    }
    const isForBase = isPristine && before === (await this.repo.treeOf(this.shared.options.base));
    if (outcome.ok && isForBase && plan.installs.length > 0) await this.keepForOthers(plan.installs, signal);
    return outcome;
  }

  async isCommitPlain(): Promise<boolean> {
    const policy = await this.shared.policy();
    return !policy.signs && !this.hasHooks(policy);
  }

  async commit(candidate: string, parent: string, message: string, signal: AbortSignal): Promise<Committed> {
    signal.throwIfAborted();
    const site = await this.commitSite(signal);
    const { policy } = site;
    if (this.hasHooks(policy)) {
      await this.checkout(candidate, signal);
      return commitAsUser(site, candidate, parent, message);
    }
    const tree = await this.repo.treeOf(candidate);
    const commit = policy.signs
      ? await writeAsUser(site, tree, { parents: [parent], message })
      : await this.repo.commitTree(tree, parent, message);
    if (this.files.holds(tree)) await this.files.moveHead(commit);
    else await this.checkout(commit, signal);
    return { ok: true, commit };
  }

  differences(): Promise<Differences> {
    return differences(this.files.git, []);
  }

  async merge(merging: Merging, signal: AbortSignal): Promise<string> {
    return mergeAsUser(await this.commitSite(signal), merging);
  }

  async commitMerge(resolved: string, parents: readonly string[], message: string, signal: AbortSignal) {
    return writeAsUser(await this.commitSite(signal), await this.repo.treeOf(resolved), { parents, message });
  }

  /** What went missing along with `.git` was deleted under the agent's feet, and is no change of its making. */
  private async mend(head: string): Promise<void> {
    const deleted = !statOf(join(this.path, ".git"));
    await this.files.moveHead(head);
    if (!deleted) return;
    await this.files.restoreMissing();
    await this.restoreCarried(new Pace());
    this.setup &&= await this.newSetup();
  }

  private hasHooks(policy: CommitPolicy): boolean {
    return policy.configuredHooks || hasCommitHooks(hooksFor(policy, this.path));
  }

  private async commitSite(signal: AbortSignal): Promise<CommitSite> {
    const { repo, files, env, carried } = this;
    const policy = await this.shared.policy();
    const hooks = carried.filter((path) => path === policy.hooksInRepo);
    await mirror([repo.root, this.path], hooks, new Pace(signal));
    return {
      repo,
      path: this.path,
      files,
      env,
      carried: [...carried, ...(this.stored?.paths ?? [])],
      policy,
      options: this.shared.options,
      signal,
    };
  }

  /** Merges a commit's change into the index and the files. Where that fails, they go back to the tree `before`. */
  private async layOver(commit: string, before: string): Promise<GitOutcome> {
    await this.files.change(["update-index", "-q", "--refresh"]);
    const args = ["cherry-pick", "--no-commit", commit];
    const { code, stdout, stderr } = await this.files.change(args);
    await this.files.moveHead(this.files.head);
    if (code === 0) {
      await this.files.reset(await this.files.git.text(["write-tree"]));
      return { ok: true };
    }
    await this.files.reset(before);
    // Callers give up work that conflicts, so a full disk or a failing filter must not pass for a conflict.
    if (code !== 1 && !IN_THE_WAY.test(stderr)) throw new GitError(args, stderr);
    return { ok: false, output: stdout.match(/^CONFLICT.*/gm)?.join("\n") ?? stderr.trim() };
  }

  /** Everything else was staged before setup ran. Folders stand for their files only where those are many. */
  private async madeBySetup(): Promise<string[]> {
    const list = async (...flags: string[]) =>
      (await differences(this.files.git, [...this.files.excludes(), ...flags])).untracked;
    const files = await list();
    const made = files.length > MOST_KEPT_FILES ? await list("--directory", "--no-empty-directory") : files;
    return made.map((path) => path.replace(/\/$/, ""));
  }

  private async chooseKept(commit: string, caches: readonly string[]): Promise<void> {
    const stored = (await this.store()).find();
    this.stored = stored && { ...stored, paths: await untrackedIn(this.repo, commit, stored.paths) };
    const installed = new Set(this.stored?.paths);
    const carried = await untrackedIn(this.repo, commit, await this.shared.carried());
    this.carried = carried.filter((path) => !liesIn(installed, path));
    this.keep([...this.carried, ...installed, ...caches]);
  }

  private keep(paths: readonly string[]): void {
    if (this.files.kept.length + paths.length > 0) this.slot.update({ kept: [...paths] });
    this.files.kept = paths;
  }

  private async restoreCarried(pace: Pace): Promise<void> {
    const { stored, slot } = this;
    await mirror([this.repo.root, this.path], this.carried, pace, { stampsFile: slot.stampsFile });
    const stampsFile = join(this.path, "..", "installed.stamps");
    if (stored) await mirror([stored.files, this.path], stored.paths, pace, { stampsFile, madeIn: stored.madeIn });
  }

  private async newSetup(): Promise<Setup> {
    const { repo, options, installs } = this.shared;
    const base = await this.shared.baseNeeds();
    return new Setup(this.files, { repo, options, base, levels: installs, isBaseInstalled: this.stored !== null });
  }

  private async store(): Promise<InstallStore> {
    const { repo, options, installs } = this.shared;
    const base = await this.shared.baseNeeds();
    const due = options.setup === undefined ? dueAtBase(base, installs, repo.root) : [];
    return new InstallStore(this.slot, repo.root, base, due);
  }

  /** Moves what was just installed to the store, and takes a copy of it like any later worktree. */
  private async keepForOthers(installs: readonly { project: Project }[], signal: AbortSignal): Promise<void> {
    const { projects } = await this.shared.baseNeeds();
    const places = installs.flatMap(({ project: { folder, dependencies } }) =>
      (dependencies?.places ?? []).map((place) => posix.join(folder, place)),
    );
    const notMade = new Set([...this.carried, ...projects.flatMap(({ caches = [] }) => caches)]);
    const made = [...(await ignoredIn(this.files.git)), ...this.files.kept].filter((path) => !liesIn(notMade, path));
    const isWanted = (path: string) => isWorthCopying(this.path, path, projects);
    const outputs = new Set(projects.flatMap(({ outputs = [] }) => outputs));
    for (const path of made) if (liesIn(outputs, path)) await remove(join(this.path, path));
    // A workspace's packages have folders of their own, which the install has changed too.
    const changed = this.carried.filter((path) =>
      places.some((place) => posix.basename(path) === posix.basename(place)),
    );
    const paths = unique([...places, ...changed, ...made.filter(isWanted)]).filter((path) =>
      statOf(join(this.path, path)),
    );
    this.stored = await (await this.store()).take(this.path, outermost(paths));
    this.carried = this.carried.filter((path) => !liesIn(new Set(paths), path));
    this.keep(unique([...this.files.kept, ...this.stored.paths]));
    await this.restoreCarried(new Pace(signal));
  }

  /** The caches that are here. Their projects' files get a new time, so that no compiled copy of one is believed. */
  private cachesOf(projects: readonly Project[]): string[] {
    return projects.flatMap(({ caches = [], sources, tests }) => {
      const present = caches.filter((path) => statOf(join(this.path, path))?.isDirectory());
      const now = new Date();
      for (const path of present.length > 0 ? [...sources, ...tests] : [])
        ifThere(() => lutimesSync(join(this.path, path), now, now));
      return present;
    });
  }

  private updateEnv(): Env {
    for (const name of Object.keys(this.env)) delete this.env[name];
    const projects = this.setup?.projects ?? [];
    const env = environmentFor(this.repo.root, this.path, projects);
    this.shared.options.sandbox.provideFor(projects, env);
    return Object.assign(this.env, env, this.shared.withheld?.env);
  }
}

/** The user's copy of a path must never stand in for what the commit has there. */
async function untrackedIn(repo: Repo, commit: string, paths: readonly string[]): Promise<string[]> {
  const files = await repo.at(commit).files();
  const tracked = new Set(files);
  return paths.filter((path) => {
    const folder = `${path}/`;
    return !liesIn(tracked, path) && !files.some((file) => file.startsWith(folder));
  });
}
