import { type Splice, spliced } from "../../../languages/harness/regions.js";
import type { Embedded, InlineTests } from "../../../languages/harness/types.js";
import { withSyntax } from "../../../languages/symbols/parse.js";
import type { HarnessTrees } from "./trees.js";

const essences = (places: readonly Embedded[]): string[] =>
  places.flatMap(({ cases }) => cases.map(({ essence }) => essence));

/** New source files with their original tests, for those files in which these differ. */
export async function withOriginalInlineTests(
  kind: InlineTests,
  files: RegExp,
  paths: readonly string[],
  trees: HarnessTrees,
) {
  const placesIn = (path: string, text: string) => withSyntax(path, text, kind.find);
  const restored = new Map<string, string>();
  let arrived: Promise<Set<string>> | undefined;
  const arrivals = async () => {
    const found: string[][] = [];
    for (const { path } of trees.diff.changes.filter((change) => files.test(change.path))) {
      const known = essences((await placesIn(path, await trees.before(path))) ?? []);
      const now = (await placesIn(path, await trees.after(path))) ?? [];
      found.push(essences(now).filter((essence) => !known.includes(essence)));
    }
    return new Set(found.flat());
  };

  for (const path of paths.filter((file) => files.test(file))) {
    const before = await trees.before(trees.origins.get(path) ?? path);
    if (!kind.marker.test(before)) continue;
    const after = await trees.after(path);
    const [originals, places] = [await placesIn(path, before), await placesIn(path, after)];
    if (!originals || !places) continue;
    const splices: Splice[] = [];
    const unclaimed = [...places];
    for (const original of originals) {
      const index = unclaimed.findIndex(({ key }) => key === original.key);
      const [place] = index < 0 ? [] : unclaimed.splice(index, 1);
      if (original.cases.length + original.support.length === 0) continue;
      const here = essences(place ? [place] : []);
      const missing = original.cases.filter(({ essence }) => !here.includes(essence));
      const hasSameSupport = (other: Embedded) =>
        other.support.toSorted().join() === original.support.toSorted().join();
      if (missing.length === 0 && place && hasSameSupport(place)) continue;
      arrived ??= arrivals();
      const elsewhere = new Set([
        ...(await arrived),
        ...essences(places.filter((other) => other !== place && hasSameSupport(other))),
      ]);
      const moved = missing.filter(({ essence }) => elsewhere.has(essence));
      if (moved.length === original.cases.length && (moved.length > 0 || !place)) {
        if (moved.length > 0 || !kind.includes?.test(original.key)) continue;
      }
      const cuts = moved.map(({ start, end }) => ({
        start: start - original.start,
        end: end - original.start,
        text: "",
      }));
      const text = spliced(before.slice(original.start, original.end), cuts);
      const padding =
        place && place.start === place.end && !text.endsWith("\n")
          ? `\n${/[ \t]*$/.exec(after.slice(0, place.start))?.[0]}`
          : "";
      const splice = place ? { ...place, text: text + padding } : kind.reinsert(original, text, after, places);
      if (splice) splices.push(splice);
    }
    if (splices.length > 0) restored.set(path, spliced(after, splices));
  }
  return restored;
}
