import * as z from "zod";

/** Something that the user should know, and that stops nothing. */
export const concernSchema = z.object({
  concern: z.string(),
  impact: z.string().optional(),
  remedy: z.string().optional(),
});
export type Concern = z.infer<typeof concernSchema>;
