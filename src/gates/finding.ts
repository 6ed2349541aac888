import * as z from "zod";

export const findingSchema = z.object({
  /** It outlives edits elsewhere in the file. */
  id: z.string(),
  severity: z.enum(["block", "warn"]),
  gate: z.enum(["scope", "secrets", "api", "checks", "tamper"]),
  rule: z.string(),
  file: z.string().optional(),
  line: z.number().optional(),
  message: z.string(),
  /** What would be accepted. */
  remedy: z.string().optional(),
  /** What the check printed, and where its log is. */
  output: z.string().optional(),
  /** It warns only because its id was accepted. */
  accepted: z.boolean().optional(),
});
export type Finding = z.infer<typeof findingSchema>;
export type GateName = Finding["gate"];

export const blocks = ({ severity }: Pick<Finding, "severity">): boolean => severity === "block";
