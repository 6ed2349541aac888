import { LINK, type Listing, type Trees } from "./trees.js";

const MOST_HOPS = 40;

export async function linksOutside(trees: Trees, commit: string, paths: readonly string[]): Promise<string[]> {
  const listing = await trees.listing(commit);
  const outside = await Promise.all(paths.map((path) => escapes(trees, listing, path)));
  return paths.filter((_, index) => outside[index]);
}

/** Follows a path as the file system would. Git's own folder is outside too, and so is a loop. */
async function escapes(trees: Trees, listing: Listing, path: string): Promise<boolean> {
  const ahead = path.split("/");
  const here: string[] = [];
  let hops = 0;
  for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    if (part === "" || part === ".") continue;
    if (part === "..") {
      if (here.pop() === undefined) return hops > 0;
      continue;
    }
    const name = [...here, part].join("/");
    const entry = listing.get(name) ?? listing.get(name.normalize("NFD"));
    if (entry?.mode !== LINK) {
      here.push(part);
      continue;
    }
    const target = await trees.blobs.text(entry.id);
    if (++hops > MOST_HOPS || target === null || /^([/\\]|[a-z]:)/i.test(target)) return true;
    ahead.unshift(...target.split(/[/\\]/));
  }
  return hops > 0 && here[0]?.toLowerCase() === ".git";
}
