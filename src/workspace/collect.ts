import { existsSync } from "node:fs";
import type { Repo } from "../system/git/types.js";
import { Pool, type Slot } from "./pool.js";

/** Removes this repo's worktrees, except those that a live process holds or that belong to an owner to keep. */
export async function cleanWorktrees(repo: Repo, keep: (owner: string) => boolean): Promise<{ removed: number }> {
  const pool = new Pool(repo);
  Pool.spendReserve();
  const removed = await pool.discard(pool.slots(), (owner) => owner === null || !keep(owner));
  await pool.dropUnusedInstalls();
  return { removed };
}

/**
 * Removes the worktrees that nobody will come back for: in this repo, those of owners not to keep; in any, the idle
 * ones that are long unused or whose repo is gone. Counts them.
 */
export async function collectWorktrees(
  repo: Repo,
  keep: (owner: string) => boolean,
  keptForMs: number,
): Promise<number> {
  const own = new Pool(repo);
  const held = own.slots().filter((slot) => slot.state().owner !== null);
  let removed = await own.discard(held, (owner) => owner !== null && !keep(owner));

  const isOld = (slot: Slot) => Date.now() - slot.state().usedAt > keptForMs;
  for (const pool of Pool.all()) {
    const isGone = !existsSync(pool.repo.gitDir) || !existsSync(pool.repo.root);
    if (!isGone) {
      removed += await pool.discard(pool.slots().filter(isOld), (owner) => owner === null);
      await pool.dropUnusedInstalls();
      continue;
    }
    const lock = pool.claimWhole();
    if (!lock) continue;
    try {
      // A repo that seems gone may be on a drive that is unplugged, so its unsaved work is kept until it is old.
      removed += await pool.discard(pool.slots().filter(isOld), () => true);
      removed += await pool.discard(pool.slots(), (owner) => owner === null);
      await pool.removeIfEmpty();
    } finally {
      lock.release();
    }
  }
  return removed;
}
