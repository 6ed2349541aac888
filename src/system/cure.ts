import * as z from "zod";

/** How a blocked run goes on: `advice`, and then `gaffer resume` with one of the arguments in `resume`, if any. */
export const cureSchema = z.object({ advice: z.string(), resume: z.array(z.string()).optional() });
export type Cure = z.infer<typeof cureSchema>;

export const GUIDANCE = '"your guidance"';
