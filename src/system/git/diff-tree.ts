import { type Git, GitError } from "./command.js";

export const DIFF = ["diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];

/** Streams how two trees, given by their ids, differ. */
export async function diffTrees(
  git: Git,
  flags: readonly string[],
  trees: readonly [string, string],
  take: (chunk: Buffer) => void,
): Promise<void> {
  const request = trees.join(" ");
  // Git repeats the request once it has both trees. Otherwise it says nothing, which must not pass for no change.
  let headingLeft = request.length + 1;
  await git.converse([...DIFF, ...flags, "--stdin"], [request], (chunk) => {
    const rest = chunk.subarray(headingLeft);
    headingLeft -= chunk.length - rest.length;
    if (rest.length > 0) take(rest);
  });
  if (headingLeft > 0) throw new GitError(DIFF, `the trees ${request} cannot be read`);
}
