import * as z from "zod";
import { isBroad, isRisky } from "../../plan/request.js";
import { planSchema } from "../../plan/schema.js";
import { UsageError } from "../../system/errors.js";

export interface ModeFlags {
  direct?: boolean;
  interview?: boolean;
  consensus?: boolean;
  deliberate?: boolean;
  interactive?: boolean;
  yes?: boolean;
}

const modeSchema = z.object({
  interview: z.boolean(),
  method: z.enum(["direct", "consensus", "deliberate"]),
  interactive: z.boolean(),
});
export type Mode = z.infer<typeof modeSchema>;
export type DebateMethod = Exclude<Mode["method"], "direct">;

/** What a `plan` run records at its start, so that a resume never chooses anew. */
export const planInputSchema = z.union([
  z.object({ review: z.object({ file: z.string(), plan: planSchema }) }),
  modeSchema,
]);

export const debateMethodFor = (goal: string): DebateMethod => (isRisky(goal) ? "deliberate" : "consensus");

/** The request decides, unless a flag does. */
export function chooseMode(goal: string, flags: ModeFlags): Mode {
  const { direct, interview = false, consensus, deliberate, interactive = false, yes } = flags;
  const debated = consensus || deliberate || interactive;
  if (direct && (interview || debated))
    throw new UsageError("--direct means one planner, with no interview and no debate.", "Leave out one of the flags.");
  if (yes && interactive)
    throw new UsageError("--interactive asks you, and --yes says not to.", "Leave out one of the two.");

  if (debated) {
    return { interview: interview && !yes, method: deliberate ? "deliberate" : debateMethodFor(goal), interactive };
  }
  if (direct || yes) return { interview: false, method: "direct", interactive };
  if (interview) return { interview, method: "direct", interactive };
  return { interview: isBroad(goal), method: isRisky(goal) ? "deliberate" : "direct", interactive };
}
