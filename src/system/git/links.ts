import type { Trees } from "./trees.js";

/** The paths that a link leads out of the repo. Git's own folder is outside too, and so is a loop. */
export async function linksOutside(trees: Trees, commit: string, paths: readonly string[]): Promise<string[]> {
  const links = await trees.at(commit).links();
  return paths.filter((path) => {
    const { end, hops } = links.follow(path);
    return hops.length > 0 && (end === null || /^\.git(\/|$)/i.test(end));
  });
}
