import * as z from "zod";

export const LONGEST_MODEL_NAME = 200;

/** What gaffer reckons that a call has cost beyond what its agent has told. Each replaces the call's last. */
export const estimateSchema = z.object({
  usd: z.number().nonnegative(),
  /** For the model turn under way. It counts only if it still stands when the call ends, however that comes about. */
  inFlightUsd: z.number().nonnegative().optional(),
  model: z.string().max(LONGEST_MODEL_NAME).optional(),
  /** Whose prices: the model's own, those of the newest in its family, or the flat rate. */
  basis: z.enum(["listed", "family", "flat"]),
});
export type Estimate = z.infer<typeof estimateSchema>;
