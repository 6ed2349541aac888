// The user's files as they stand, untracked ones included.
import type { Repo } from "../system/git/types.js";

/** The stop hook asks at every stop, so the table of languages is loaded only where there is something to sift. */
export const workingTree = (repo: Repo): Promise<string> =>
  repo.workingTree(async (root, untracked, tracked) =>
    untracked.length > 0 ? (await import("./droppings.js")).withoutDroppings(root, untracked, tracked) : [],
  );

/** A commit of that tree, under no ref. HEAD itself where nothing differs. */
export async function commitWorkingTree(repo: Repo): Promise<string> {
  const [head, tree] = [await repo.head(), await workingTree(repo)];
  return repo.commitChange(tree, head, "Uncommitted changes");
}
