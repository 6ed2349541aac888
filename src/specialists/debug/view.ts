import * as z from "zod";
import { UNKNOWN } from "../../run/views/format.js";
import { findingsSchema } from "../../stages/implement/diagnose.js";
import { shellWord } from "../../system/shell/quote.js";
import { paragraphs, section } from "../../system/template.js";
import { bullets, clip, oneLine } from "../../system/text.js";
import { trialSchema } from "./reproduce.js";

export const verdictSchema = findingsSchema.extend({
  reproduction: trialSchema.nullable(),
  /** The debugger saw changes that a run, which starts from the last commit, would not. */
  sawUncommitted: z.boolean(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** The run that would make the fix. The reproduction becomes its `--check`, so it cannot end while that fails. */
export function fixCommand(symptom: string, { cause, fix, reproduction }: Verdict, flags: readonly string[]): string {
  const goal = [
    `Fix: ${oneLine(symptom, 300)}`,
    `Cause, at ${oneLine(cause.file)}:${cause.line}: ${oneLine(cause.explanation, 500)}`,
    `Direction: ${oneLine(fix, 500)}`,
  ].map((part) => part.replace(/(?<![.!?…])$/, "."));
  const words = ["gaffer", "run", goal.join(" "), ...(reproduction ? ["--check", reproduction.command] : []), ...flags];
  return words.map((word) => shellWord(word, process.platform)).join(" ");
}

export function verdictText(verdict: Verdict): string {
  const { cause, fix, reproduction, hypotheses = [], earlierAttempts = [], severity, confidence } = verdict;
  const tested = hypotheses.map(({ hypothesis, verdict, evidence, file, line }) => {
    const place = file ? ` (${oneLine(file)}${line ? `:${line}` : ""})` : "";
    return `${verdict.replace("_", " ")}: ${oneLine(hypothesis, 400)}\n${oneLine(evidence, 800)}${place}`;
  });
  return paragraphs(
    section(
      "Reproduction",
      reproduction ? `\`${reproduction.command}\` ${reproduction.outcome}.\n${reproduction.output}`.trim() : "None.",
    ),
    section("Hypotheses", bullets(tested) || "The debugger listed none."),
    section(
      "Root cause",
      [
        `${cause.file}:${cause.line}${cause.code ? `  ${cause.code}` : ""}`,
        clip(cause.explanation, 4000),
        `Severity: ${severity ?? UNKNOWN}. Confidence: ${confidence ?? UNKNOWN}.`,
      ].join("\n"),
    ),
    section("Earlier attempts", bullets(earlierAttempts.map((attempt) => oneLine(attempt, 600)))),
    section("Direction of the fix", clip(fix, 4000)),
    verdict.sawUncommitted && "This was found with your uncommitted changes. Commit them before you start the fix.",
  );
}
