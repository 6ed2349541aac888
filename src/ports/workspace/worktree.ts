import { join } from "node:path";
import { type Env, GitError } from "../git/command.js";
import { readCommit, writeCommit } from "../git/commits.js";
import { differences, liesIn } from "../git/staging.js";
import type { Repo } from "../git/types.js";
import type { Mark } from "../process/mark.js";
import { type CommitSite, commitAsUser } from "./as-user.js";
import { Checkout } from "./checkout.js";
import { type CommitPolicy, hasCommitHooks, hooksFor } from "./commit-policy.js";
import { environmentFor } from "./environment.js";
import { Pace, statOf } from "./files.js";
import type { Project } from "./installers.js";
import { mergeAsUser } from "./merge.js";
import { mirror } from "./mirror.js";
import type { Slot } from "./pool.js";
import { Setup } from "./setup.js";
import type { Committed, Outcome, Withheld, WorkspaceOptions, Worktree } from "./types.js";

/** What the worktrees of one workspace share. Each is found out once. */
export interface Shared {
  repo: Repo;
  options: WorkspaceOptions;
  withheld: Withheld;
  /** On every git that writes to a worktree, lest one that outlives us goes on under its next user. */
  mark: Mark;
  policy(): Promise<CommitPolicy>;
  carried(): Promise<readonly string[]>;
  baseProjects(): Promise<ReadonlyMap<string, Project>>;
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
  private setup: Setup | undefined;

  constructor(
    private readonly shared: Shared,
    readonly slot: Slot,
  ) {
    this.repo = shared.repo;
    this.path = slot.path;
    this.files = new Checkout(shared.repo, slot, shared.mark.env);
  }

  /** Leaves nothing of earlier use but, for work, true copies of the carried files. */
  async renew(commit: string, signal?: AbortSignal): Promise<void> {
    const pace = new Pace(signal);
    const { options, baseProjects, carried } = this.shared;
    const forWork = this.slot.kind === "work";
    this.setup = undefined;
    this.carried = forWork ? await untrackedIn(this.repo, commit, carried()) : [];
    this.keep(this.carried);
    await this.files.moveHead(commit);
    await this.files.reset(commit, { scrub: true, pace });
    await this.restoreCarried(pace);
    if (forWork) this.setup = new Setup(this.files, options, baseProjects);
    this.updateEnv();
  }

  async checkout(commit: string, signal?: AbortSignal): Promise<void> {
    if (!this.files.intact) return this.renew(commit, signal);
    await this.files.moveHead(commit);
    await this.files.reset(commit, { pace: new Pace(signal) });
  }

  async checkoutCaptured(commit: string): Promise<void> {
    if (this.files.wasExactly(await this.repo.treeOf(commit))) await this.files.moveHead(commit);
    else await this.checkout(commit);
  }

  async capture(parent: string, message: string): Promise<string> {
    await this.mend(parent);
    const tree = await this.files.stage();
    return tree === (await this.repo.treeOf(parent)) ? parent : this.repo.commitTree(tree, parent, message);
  }

  async apply(commit: string): Promise<Outcome> {
    await this.mend(this.files.head);
    return this.layOver(commit, await this.files.stage());
  }

  async pick(commit: string): Promise<Outcome<{ commit: string }>> {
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

  async refresh(signal: AbortSignal): Promise<Outcome> {
    await this.mend(this.files.head);
    const { setup, files } = this;
    const plan = await setup?.due();
    if (!setup || !plan) return { ok: true };
    plan.settle(false);
    const before = await files.stage();
    try {
      if (plan.restore) await this.restoreCarried(new Pace(signal));
      const outcome = await setup.run(plan, () => this.updateEnv(), signal);
      plan.settle(outcome.ok);
      return outcome;
    } finally {
      await files.moveHead(files.head);
      this.keep([...files.kept, ...(await this.madeBySetup())]);
      await files.reset(before);
      this.updateEnv();
    }
  }

  async commit(candidate: string, parent: string, message: string, signal: AbortSignal): Promise<Committed> {
    signal.throwIfAborted();
    const site = await this.commitSite(signal);
    const { policy } = site;
    if (policy.signs || policy.configuredHooks || hasCommitHooks(hooksFor(policy, this.path))) {
      await this.checkout(candidate, signal);
      return commitAsUser(site, candidate, parent, message);
    }
    const tree = await this.repo.treeOf(candidate);
    const commit = await this.repo.commitTree(tree, parent, message);
    if (this.files.holds(tree)) await this.files.moveHead(commit);
    else await this.checkout(commit, signal);
    return { ok: true, commit };
  }

  async merge(branch: string, commit: string, signal: AbortSignal): Promise<string> {
    return mergeAsUser(await this.commitSite(signal), branch, commit);
  }

  /** What went missing along with `.git` was deleted under the agent's feet, and is no change of its making. */
  private async mend(head: string): Promise<void> {
    const deleted = !statOf(join(this.path, ".git"));
    await this.files.moveHead(head);
    if (!deleted) return;
    await this.files.restoreMissing();
    await this.restoreCarried(new Pace());
    this.setup &&= new Setup(this.files, this.shared.options, this.shared.baseProjects);
  }

  private async commitSite(signal: AbortSignal): Promise<CommitSite> {
    const { repo, files, env, carried } = this;
    const policy = await this.shared.policy();
    const hooks = carried.filter((path) => path === policy.hooksInRepo);
    await mirror([repo.root, this.path], hooks, new Pace(signal));
    return { repo, files, env, carried, policy, options: this.shared.options, signal };
  }

  /** Merges a commit's change into the index and the files. Where that fails, they go back to the tree `before`. */
  private async layOver(commit: string, before: string): Promise<Outcome> {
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

  private keep(paths: readonly string[]): void {
    if (this.files.kept.length + paths.length > 0) this.slot.update({ kept: [...paths] });
    this.files.kept = paths;
  }

  private restoreCarried(pace: Pace): Promise<void> {
    return mirror([this.repo.root, this.path], this.carried, pace, this.slot.stampsFile);
  }

  private updateEnv(): Env {
    for (const name of Object.keys(this.env)) delete this.env[name];
    return Object.assign(this.env, environmentFor(this.repo.root, this.path), this.shared.withheld.env);
  }
}

/** The user's copy of a path must never stand in for what the commit has there. */
async function untrackedIn(repo: Repo, commit: string, finding: Promise<readonly string[]>): Promise<string[]> {
  const [paths, files] = await Promise.all([finding, repo.at(commit).files()]);
  const tracked = new Set(files);
  return paths.filter((path) => {
    const folder = `${path}/`;
    return !liesIn(tracked, path) && !files.some((file) => file.startsWith(folder));
  });
}
