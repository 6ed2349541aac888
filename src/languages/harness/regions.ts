/** A stretch of a file that belongs to the harness. */
export interface Region {
  key: string;
  start: number;
  end: number;
}

export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function spliced(text: string, splices: readonly Splice[]): string {
  let result = "";
  let at = 0;
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(at, Math.max(at, splice.start)) + splice.text;
    at = Math.max(at, splice.end);
  }
  return result + text.slice(at);
}

interface Format {
  regions(text: string): Region[];
  /** How to put back a region that is gone. */
  reinsert(text: string, key: string, original: string): Splice;
  /** Whether a region that is new may stay. */
  isHarmless?(key: string): boolean;
  /** A region's text without what has no effect. */
  essence(text: string): string;
}

/** The new text with the old text's regions in place of its own. */
export function withOriginalRegions(before: string, after: string, format: Format): string {
  const originals = format.regions(before);
  const splices = format.regions(after).flatMap((region) => {
    const index = originals.findIndex(({ key }) => key === region.key);
    const [original] = index < 0 ? [] : originals.splice(index, 1);
    if (!original) return format.isHarmless?.(region.key) ? [] : [{ ...region, text: "" }];
    const text = before.slice(original.start, original.end);
    return format.essence(text) === format.essence(after.slice(region.start, region.end)) ? [] : [{ ...region, text }];
  });
  return originals.reduce(
    (text, { key, start, end }) => spliced(text, [format.reinsert(text, key, before.slice(start, end))]),
    spliced(after, splices),
  );
}

export const atEnd = (text: string, addition: string): Splice => ({
  start: text.length,
  end: text.length,
  text: `\n${addition}\n`,
});
