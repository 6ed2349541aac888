import type { Diff } from "./snapshot.js";

const MOST_FILES = 300;

/** For each file that is gone, the new one that holds most of its lines. */
export async function renamesIn({ before, after, changes }: Diff): Promise<Map<string, string>> {
  const withStatus = (wanted: string) => changes.filter(({ status }) => status === wanted).slice(0, MOST_FILES);
  const linesOf = (text: string | null) => new Set(text?.match(/\w(.*\S)?/g));
  const renames = new Map<string, string>();
  const gone: [string, Set<string>][] = [];
  for (const { path } of withStatus("deleted")) gone.push([path, linesOf(await before.read(path))]);

  const best = new Map<string, number>();
  for (const { path } of gone.length > 0 ? withStatus("added") : []) {
    const lines = linesOf(await after.read(path));
    for (const [old, oldLines] of gone) {
      const share = [...oldLines].filter((line) => lines.has(line)).length / oldLines.size;
      if (!(share >= 0.5 && share > (best.get(old) ?? 0))) continue;
      best.set(old, share);
      renames.set(old, path);
    }
  }
  return renames;
}

/** For each file that was renamed, its old path. */
export const originsIn = async (diff: Diff): Promise<Map<string, string>> =>
  new Map([...(await renamesIn(diff))].map(([old, path]) => [path, old]));
