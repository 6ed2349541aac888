import * as z from "zod";

const paths = z
  .array(
    z
      .string()
      .trim()
      .regex(/^(~$|(~|[A-Za-z]:)?[\\/])/, "give a path that starts with / or ~/"),
  )
  .optional();

export const sandboxSchema = z.union(
  [z.enum(["auto", "strict", "off"]), z.strictObject({ write: paths, read: paths, network: z.boolean().optional() })],
  { error: '"sandbox" is "auto", "strict", "off", or paths to open, such as { "write": ["~/reports"] }' },
);
export type SandboxSetting = z.infer<typeof sandboxSchema>;
