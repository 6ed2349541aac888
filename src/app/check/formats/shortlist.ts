// Which findings a reader is shown. Ten that nobody reads are worse than two that they do.
import type { Finding } from "../../../gates/finding.js";
import { clip, printable, unique } from "../../../system/text.js";
import { isUnchecked } from "./wording.js";

const MOST_OUTPUTS = 3;
const OUTPUT_LINES = 8;
const LONGEST_LINE = 200;

export interface Shortlist {
  /** The weightiest first. */
  shown: Finding[];
  /** Such as "and 12 more: 11 broken, 1 breaking". Null where all are shown. */
  more: string | null;
}

const weightOf = (finding: Finding): number =>
  finding.severity === "block" ? 0 : finding.accepted ? 3 : isUnchecked(finding) ? 1 : 2;

/** Rules take turns, so that fifty failing tests do not crowd out one that was skipped. */
function firstOf(findings: readonly Finding[], most: number): Finding[] {
  const counts = new Map<string, number>();
  const turns = findings.map((finding) => {
    const turn = counts.get(finding.rule) ?? 0;
    counts.set(finding.rule, turn + 1);
    return { finding, turn };
  });
  return turns
    .sort((a, b) => a.turn - b.turn)
    .slice(0, most)
    .map(({ finding }) => finding);
}

export function shortlist(findings: readonly Finding[], most: Record<Finding["severity"], number>): Shortlist {
  const ranked = findings.toSorted((a, b) => weightOf(a) - weightOf(b));
  const ofWeight = (...weights: number[]) => ranked.filter((finding) => weights.includes(weightOf(finding)));
  const warnings = firstOf(ofWeight(1, 2), most.warn);
  const chosen = new Set([
    ...firstOf(ofWeight(0), most.block),
    ...warnings,
    ...firstOf(ofWeight(3), most.warn - warnings.length),
  ]);
  const rest = ranked
    .filter((finding) => !chosen.has(finding))
    .map(({ accepted, rule }) => (accepted ? "accepted" : rule));
  const kinds = unique(rest).map((kind) => `${rest.filter((each) => each === kind).length} ${kind}`);
  return {
    shown: ranked.filter((finding) => chosen.has(finding)),
    more: rest.length > 0 ? `and ${rest.length} more: ${kinds.join(", ")}` : null,
  };
}

/** In the order of each file's weightiest finding. Those of no file have `undefined`. */
export const byFile = (findings: readonly Finding[]): [string | undefined, Finding[]][] =>
  unique(findings.map(({ file }) => file)).map((file) => [file, findings.filter((finding) => finding.file === file)]);

/** A finding's remedy, unless an earlier one of `all` has the same. */
export const newRemedy = (finding: Finding, all: readonly Finding[]): string | undefined =>
  all.find(({ remedy }) => remedy === finding.remedy) === finding ? finding.remedy : undefined;

export interface Output {
  lines: string[];
  /** The file that has all of it. */
  log?: string;
}

/** What the checks behind these findings printed: once for each check, and only its two ends. */
export function outputsOf(findings: readonly Finding[]): Output[] {
  return unique(findings.flatMap(({ output }) => output || []))
    .slice(0, MOST_OUTPUTS)
    .map((output) => {
      const all = printable(output).trimEnd().split("\n");
      const log = /^Full output: (.+)/.exec(all.at(-1) ?? "")?.[1];
      const lines = (log ? all.slice(0, -1) : all).map((line) => clip(line, LONGEST_LINE));
      const half = OUTPUT_LINES / 2;
      if (lines.length <= OUTPUT_LINES + 1) return { lines, log };
      return {
        lines: [...lines.slice(0, half), `… ${lines.length - OUTPUT_LINES} lines …`, ...lines.slice(-half)],
        log,
      };
    });
}
