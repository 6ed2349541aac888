import { lineCount } from "../run/views/large-files.js";
import type { Snapshot } from "../system/git/snapshot.js";
import { normalisePath } from "../system/paths.js";

/** A path as an agent gave it, in the repo's terms. Agents often give the absolute path in their worktree. */
export function repoPath(path: string, tracked: ReadonlySet<string>): string {
  const normal = normalisePath(path);
  const parts = /^(\/|[a-z]:)/i.test(normal) ? normal.split("/") : [];
  return parts.map((_, index) => parts.slice(index).join("/")).find((rest) => tracked.has(rest)) ?? normal;
}

/** Agents also copy a diff's `b/` prefix, or give only the end of a path. */
function meantPath(path: string, tracked: ReadonlySet<string>): string | undefined {
  const endsSo = [...tracked].filter((file) => file.endsWith(`/${path}`));
  return [path, path.replace(/^[ab]\//, ""), ...(endsSo.length === 1 ? endsSo : [])].find((file) => tracked.has(file));
}

/** The repo's path for a place that an agent cites, or null where there is no such file or line. */
export async function locate(files: Snapshot, cited: string, line?: number): Promise<string | null> {
  const tracked = new Set(await files.files());
  const path = meantPath(repoPath(cited, tracked), tracked);
  if (path === undefined) return null;
  const text = line === undefined ? null : await files.read(path);
  return text === null || line === undefined || (line >= 1 && line <= Math.max(1, lineCount(text))) ? path : null;
}

/** The line at which a quote begins, spacing aside: of several, the nearest to the one cited. Null if it is not there. */
export function lineOfQuote(text: string, quote: string, cited: number): number | null {
  const squeezed = (part: string) => part.replace(/\s+/g, "");
  const wanted = squeezed(quote);
  const lines = text.split("\n").map(squeezed);
  const whole = lines.join("");
  let best: number | null = null;
  let found = wanted === "" ? -1 : whole.indexOf(wanted);
  let end = 0;
  for (const [index, line] of lines.entries()) {
    end += line.length;
    if (found < 0) break;
    if (found >= end) continue;
    if (best === null || Math.abs(index + 1 - cited) < Math.abs(best - cited)) best = index + 1;
    found = whole.indexOf(wanted, end);
  }
  return best;
}
