import * as z from "zod";
import { oneLine } from "../../system/text.js";

const LEVELS = ["BLOCK", "WARN", "ADVICE"] as const;

const migrationFindingSchema = z.object({
  level: z.enum(LEVELS),
  /** A file, with its line where that is known. */
  at: z.string(),
  message: z.string(),
  /** The data that is lost, which is what the user's approval is for. */
  loss: z.string().optional(),
});
export type MigrationFinding = z.infer<typeof migrationFindingSchema>;

export const judgementSchema = z.object({
  migration: z.string(),
  layout: z.string(),
  /** The engine on which up, down, up was proved. */
  provedOn: z.string().nullable(),
  findings: z.array(migrationFindingSchema),
});
export type Judgement = z.infer<typeof judgementSchema>;

export const place = (file: string, line?: number): string => (line ? `${file}:${line}` : file);

export const unproved = (at: string, why: string): MigrationFinding => ({
  level: "WARN",
  at,
  message: `Not proved: ${why}`,
});

/** Worst first. Data loss that the user has approved is still worth a warning. */
export function standing(judgements: readonly Judgement[], isApproved: (loss: string) => boolean): MigrationFinding[] {
  return judgements
    .flatMap(({ findings }) => findings)
    .map((finding): MigrationFinding => {
      if (finding.loss === undefined || !isApproved(finding.loss)) return finding;
      return { ...finding, level: "WARN", message: `${finding.message} You approved this.` };
    })
    .sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}

export const verdictOf = (findings: readonly MigrationFinding[]): "PASS" | "WARN" | "BLOCK" =>
  (["BLOCK", "WARN"] as const).find((level) => findings.some((finding) => finding.level === level)) ?? "PASS";

export const findingText = ({ level, at, message }: MigrationFinding): string =>
  oneLine(`${level} ${at}: ${message}`, 1200);
