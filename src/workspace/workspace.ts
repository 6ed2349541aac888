import { randomUUID } from "node:crypto";
import { failpoint } from "../system/failpoints.js";
import { namesIn } from "../system/files.js";
import type { Repo } from "../system/git/types.js";
import { once } from "../system/once.js";
import type { Lock } from "../system/process/lock.js";
import { createMark } from "../system/process/mark.js";
import { fingerprint } from "../system/text.js";
import { checkCarry, findCarried, listUntracked } from "./carry.js";
import { readCommitPolicy } from "./commit-policy.js";
import { stampOfCarried } from "./ignored-files.js";
import { needsAt } from "./needs.js";
import { Pool, type Slot } from "./pool.js";
import { isRegistered } from "./registration.js";
import type { Workspace, WorkspaceOptions, Worktree, WorktreeUse } from "./types.js";
import { PooledWorktree, type Shared } from "./worktree.js";

export function openWorkspace(repo: Repo, options: WorkspaceOptions): Workspace {
  checkCarry(options.carry);
  const { owner } = options;
  const pool = new Pool(repo);
  const session = randomUUID();
  const policy = once(() => readCommitPolicy(repo));
  const mark = createMark(options.registry);
  const untracked = once(() => listUntracked(repo, options.carry));
  const shared: Shared = {
    repo,
    options,
    mark,
    policy,
    withheld: null,
    installs: {},
    carried: once(async () => {
      const { withheld } = shared;
      const [{ hooksInRepo: hooks }, { projects }] = await Promise.all([policy(), shared.baseNeeds()]);
      const found = await findCarried(repo.root, await untracked(), {
        patterns: options.carry,
        hooks,
        projects,
        isSparing: withheld !== null,
      });
      return found.filter((path) => !withheld?.files.includes(path));
    }),
    carriedStamp: once(async () => stampOfCarried(repo.root, await shared.carried())),
    baseNeeds: once(() => {
      // Git lists them while the projects are being found. A failure shows when they are needed.
      untracked().catch(() => {});
      return needsAt(repo, options.base);
    }),
  };
  /** Where an idle worktree's HEAD rests: a commit that the user's history has anyway. */
  const resting = once(() => repo.head().catch(() => options.base));
  /** By path: those that this workspace has prepared, those that are out, and those whose work was salvaged. */
  const prepared = new Map<string, PooledWorktree>();
  const leased = new Map<string, Worktree>();
  const salvaged = new Set<string>();

  async function prepare(slot: Slot, commit: string, use: WorktreeUse, signal: AbortSignal): Promise<PooledWorktree> {
    const known = slot.state().session === session ? prepared.get(slot.path) : undefined;
    prepared.delete(slot.path);
    if (!known) slot.update({ owner: null, session, kept: [] });
    let worktree = known ?? new PooledWorktree(shared, slot);
    const reused = isRegistered(slot);
    try {
      if (known && use === "work") await worktree.checkout(commit, signal);
      else await worktree.renew(commit, signal);
    } catch (error) {
      if (signal.aborted || !reused) throw error;
      // Whatever state it was left in, a new one is cheaper than a diagnosis. A bad commit is no reason for that.
      await repo.treeOf(commit);
      await slot.empty();
      worktree = new PooledWorktree(shared, slot);
      await worktree.renew(commit, signal);
    }
    failpoint("worktree filled");
    slot.update({ owner, usedAt: Date.now() });
    failpoint("worktree acquired");
    prepared.set(slot.path, worktree);
    return worktree;
  }

  async function giveBack(worktree: PooledWorktree, lock: Lock): Promise<void> {
    try {
      if (isRegistered(worktree.slot)) await worktree.files.moveHead(await resting());
      else await worktree.slot.empty();
      worktree.slot.update({ owner: null });
    } finally {
      lock.release();
    }
    failpoint("worktree released");
  }

  function lend(worktree: PooledWorktree, lock: Lock): Worktree {
    let released: Promise<void> | undefined;
    const live = () => {
      if (released) throw new Error(`the worktree ${worktree.path} was used after its release`);
      return worktree;
    };
    const lease: Worktree = {
      path: worktree.path,
      env: worktree.env,
      checkout: async (commit) => live().checkout(commit),
      checkoutCaptured: async (commit) => live().checkoutCaptured(commit),
      apply: async (commit) => live().apply(commit),
      pick: async (commit) => live().pick(commit),
      refresh: async (...args) => live().refresh(...args),
      stage: async (parent) => live().stage(parent),
      capture: async (parent, message) => live().capture(parent, message),
      isCommitPlain: async () => live().isCommitPlain(),
      commit: async (...args) => live().commit(...args),
      differences: async () => live().differences(),
      merge: async (...args) => live().merge(...args),
      commitMerge: async (...args) => live().commitMerge(...args),
      release() {
        released ??= giveBack(worktree, lock).finally(() => {
          if (leased.get(worktree.path) === lease) leased.delete(worktree.path);
        });
        return released;
      },
      abandon() {
        if (released) return;
        released = Promise.resolve();
        leased.delete(worktree.path);
        lock.release();
      },
    };
    leased.set(worktree.path, lease);
    return lease;
  }

  /** As another process left it. */
  function adopt(slot: Slot): PooledWorktree {
    const worktree = new PooledWorktree(shared, slot);
    worktree.files.kept = slot.state().kept;
    return worktree;
  }

  /** Unaccepted work may hold a secret, so it leaves the disk with the run. */
  async function tidy(slot: Slot): Promise<void> {
    const isOurs = (holder: string | null) => holder === owner || (!holder && slot.state().session === session);
    const lock = isOurs(slot.state().owner) && slot.claim(isOurs);
    if (!lock) return;
    const worktree = (slot.state().session === session && prepared.get(slot.path)) || adopt(slot);
    try {
      if (worktree.files.intact) await worktree.checkout(await resting());
    } catch {
      await slot.empty();
    }
    await giveBack(worktree, lock);
  }

  return {
    withhold(withheld) {
      shared.withheld = withheld;
    },

    projects: async () => (await shared.baseNeeds()).projects,
    carried: shared.carried,
    fingerprint: async () =>
      fingerprint(`${await shared.carriedStamp()} ${JSON.stringify([shared.installs, options.sandbox.terms])}`),

    setInstalls(levels) {
      shared.installs = { ...levels };
    },

    async acquire(commit, use, signal) {
      signal.throwIfAborted();
      mark.record();
      const isFree = (slot: Slot, holder: string | null) => !holder || (holder === owner && salvaged.has(slot.path));
      const { slot, lock } = pool.claim(use === "read" ? "read" : "work", isFree);
      salvaged.delete(slot.path);
      try {
        return lend(await prepare(slot, commit, use, signal), lock);
      } catch (error) {
        lock.release();
        throw error;
      }
    },

    async salvage(path, parent) {
      const message = "wip: salvaged work";
      const lease = leased.get(path);
      if (lease) return lease.capture(parent, message);
      const slot = pool.slots().find((candidate) => candidate.path === path);
      const lock = slot?.claim((holder) => holder === owner);
      if (!slot || !lock) return null;
      try {
        mark.record();
        const commit = namesIn(path).length > 0 ? await adopt(slot).capture(parent, message) : null;
        // The mark stays on disk: a crash before the caller has recorded this commit must lose nothing.
        salvaged.add(path);
        failpoint("work salvaged");
        return commit;
      } finally {
        lock.release();
      }
    },

    async releaseAll() {
      await Promise.all([...leased.values()].map((lease) => lease.release()));
      await Promise.all(pool.slots().map(tidy));
      await pool.trim();
      mark.forget();
    },
  };
}
