import type { RunState } from "../run/state.js";
import type { Repo } from "../system/git/types.js";

/** Whether the checkout's branch has all that the run has landed. A commit that git no longer has is not merged. */
export const isMerged = (repo: Repo, { tip }: RunState): Promise<boolean> =>
  repo.isAncestor(tip, "HEAD").catch(() => false);
