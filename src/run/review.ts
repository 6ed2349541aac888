import type { ReviewFinding } from "../agents/answers.js";
import { isSchemaPath, isSensitivePath } from "../languages/symbols/sensitivity.js";
import type { Concern } from "../system/concern.js";
import type { FileChange } from "../system/git/snapshot.js";
import type { Review } from "./records.js";

export const REVIEWERS = ["preflight", "sentinel", "review"] as const;
export type Reviewer = (typeof REVIEWERS)[number];

const FAST_MODE_LINES = 30;
const API_PATH =
  /(^|[/._-])(apis?|routes?|routers?|controllers?|endpoints?|handlers?|openapi|swagger|proto|graphql)([/._-]|$)/i;
const SENSITIVE_CODE =
  /passw(or)?d|secret|credential|authenticat|authori[sz]|crypt|jwt|csrf|permission|payment|\beval\(|\bauth\b|is_?admin|os\.system|verify *= *false|InsecureSkip|innerHTML|child_process|subprocess|\b(create|alter|drop) table\b/i;

export const isSensitiveCode = (line: string): boolean => SENSITIVE_CODE.test(line);

/** Fast mode: one file, under 30 lines, and no security, API or schema code. */
export function isSmallAndPlain(changes: readonly FileChange[]): boolean {
  return (
    changes.length <= 1 &&
    changes.every(
      ({ path, added, removed }) =>
        // A binary file has no lines to count.
        added + removed > 0 &&
        added + removed < FAST_MODE_LINES &&
        !isSensitivePath(path) &&
        !isSchemaPath(path) &&
        !API_PATH.test(path),
    )
  );
}

export const isSerious = ({ severity }: ReviewFinding): boolean => severity === "critical" || severity === "high";

/** A finding at a place that does not exist may be made up, so it can no longer block. */
export const unplaced = (finding: ReviewFinding): ReviewFinding => ({
  ...finding,
  severity: isSerious(finding) ? "medium" : "low",
  message: `${finding.message} (reported as ${finding.severity}, at a place that does not exist)`,
});

export function describeFinding({ severity, message, file, line }: ReviewFinding): string {
  return `[${severity}] ${file ? `${file}${line ? `:${line}` : ""}: ` : ""}${message}`;
}

export const seriousFindings = ({ reviewers }: Review): string[] =>
  reviewers.flatMap(({ purpose, findings }) =>
    findings.filter(isSerious).map((each) => `${purpose}: ${describeFinding(each)}`),
  );

export function verdictOf({ findings, problem }: Review["reviewers"][number]): "PASS" | "WARN" | "BLOCK" | "NONE" {
  if (problem !== undefined) return "NONE";
  if (findings.some(isSerious)) return "BLOCK";
  return findings.length > 0 ? "WARN" : "PASS";
}

export type NumberedFinding = ReviewFinding & { number: number; purpose: string };

/** The findings that did not block. */
export const numbered = ({ reviewers }: Review): NumberedFinding[] =>
  reviewers
    .flatMap(({ purpose, findings }) =>
      findings.filter((each) => !isSerious(each)).map((each) => ({ ...each, purpose })),
    )
    .map((finding, at) => ({ ...finding, number: at + 1 }));

export const reviewConcerns = (review: Review): Concern[] => [
  ...numbered(review).map((each) => ({ concern: `${each.purpose}: ${describeFinding(each)}`, number: each.number })),
  ...review.reviewers.flatMap(({ purpose, problem }) =>
    problem === undefined
      ? []
      : {
          concern: `The ${purpose} review gave no verdict. ${problem}`,
          impact: "That review was not done.",
          remedy: "Read the diff yourself before you merge.",
        },
  ),
];
