import { foldersOf } from "../system/folders.js";
import type { Snapshot } from "../system/git/snapshot.js";
import { isGlob, normalisePath } from "../system/paths.js";
import { oneLine, plural, unique } from "../system/text.js";
import { type Plan, scopeOf } from "./schema.js";

const CITED_PERCENT = 80;
const LINES = /(?::\s?L?|#L|,? lines? )(\d+(?:\s?[-–,]\s?L?\d+)*)(?::\d+)?$/;
const IN_PROSE = /^[\p{L}\p{N}_./\\@[\]()-]+\.[a-z]\w*:\d+(?:-\d+)?/iu;

/** Whether the plan's citations hold, and whether enough of its claims have one. */
export async function measureCitations(plan: Plan, snapshot: Snapshot, binds: boolean): Promise<string[]> {
  const files = new Map((await snapshot.files()).map((path) => [path.normalize("NFC"), path]));
  const folders = new Set([...files.keys()].flatMap(foldersOf));
  // A glob does not count, or `src/**` would vouch for any invented file.
  const created = new Set(
    plan.tasks
      .flatMap(scopeOf)
      .map(normalisePath)
      .filter((path) => !isGlob(path)),
  );
  const lineCounts = new Map<string, number | undefined>();

  async function faultOf(cite: string): Promise<string | undefined> {
    const { path, lines } = files.has(normalisePath(cite)) ? { path: normalisePath(cite), lines: [] } : parse(cite);
    const stored = files.get(path);
    if (stored === undefined) {
      if (created.has(path) || (folders.has(path) && lines.length === 0)) return undefined;
      return "names no file that exists or that the plan creates. Cite a path from the repo's root, as path or path:line.";
    }
    if (lines.length === 0) return undefined;
    if (!lineCounts.has(path)) lineCounts.set(path, countLines(await snapshot.read(stored)));
    const count = lineCounts.get(path);
    if (count === undefined || lines.every((line) => line >= 1 && line <= count)) return undefined;
    return `names a line that is not there: ${path} has ${plural(count, "line")}. Cite the right line.`;
  }

  // In prose, only what points into this repo is a citation; example.com:8080 is not.
  const citesIn = (text = "") =>
    citationsIn(text).filter((cite) => {
      const { path } = parse(cite);
      return files.has(path) || folders.has(foldersOf(path)[0] ?? "");
    });

  const claims = plan.claims ?? [];
  const prose = [
    plan.background,
    ...claims.map(({ text }) => text),
    ...plan.tasks.flatMap(({ goal, background }) => [goal, background]),
  ];
  const findings: string[] = [];
  for (const cite of unique([...claims.flatMap(({ cite }) => splitCites(cite)), ...prose.flatMap(citesIn)])) {
    const fault = await faultOf(cite);
    if (fault) findings.push(`The citation \`${oneLine(cite)}\` ${fault}`);
  }
  const uncited = claims.filter(({ text, cite }) => !cite?.trim() && citesIn(text).length === 0);
  const cited = claims.length - uncited.length;
  if (cited * 100 < claims.length * CITED_PERCENT) {
    const share = `${cited} of ${claims.length} claims cite a file, and ${CITED_PERCENT}% must`;
    findings.push(
      ...uncited.map(({ text }) =>
        binds
          ? `Cite a file for the claim "${oneLine(text, 80)}": ${share}.`
          : `The claim "${oneLine(text, 80)}" cites no file.`,
      ),
    );
  }
  return findings;
}

const splitCites = (cite = ""): string[] =>
  cite
    .split(/[,;] (?!\d|lines? \d)/)
    .map((part) => part.replaceAll("`", "").trim())
    .filter(Boolean);

const citationsIn = (text: string): string[] =>
  text.split(/[\s`"',]+/).flatMap((word) => IN_PROSE.exec(word.slice(0, 500).replace(/^\(/, ""))?.[0] ?? []);

function parse(cite: string): { path: string; lines: number[] } {
  const match = LINES.exec(cite.slice(0, 1000));
  return { path: normalisePath(cite.slice(0, match?.index)), lines: match?.[1]?.match(/\d+/g)?.map(Number) ?? [] };
}

function countLines(text: string | null): number | undefined {
  if (text === null) return undefined;
  const lines = text.split(/\r\n?|\n/);
  return lines.length - Number(lines.at(-1) === "");
}
