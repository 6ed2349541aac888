import * as z from "zod";

export const signatureSchema = z.object({
  file: z.string(),
  /** `half`, or `Cart.total` for a member. */
  name: z.string(),
  /** One line, with no body: `function half(n)`. */
  text: z.string(),
});
export type Signature = z.infer<typeof signatureSchema>;

/** An export that is gone, or whose callers would no longer work. */
export const breakageSchema = z.object({
  file: z.string(),
  name: z.string(),
  before: z.string(),
  /** Null where it was removed. */
  after: z.string().nullable(),
  /** The package's users can reach it. */
  isPublic: z.boolean(),
  /** Files that still use it the old way, test files aside. */
  usedBy: z.array(z.string()),
});
export type Breakage = z.infer<typeof breakageSchema>;

export interface ApiChanges {
  /** Exports that are new or whose signature changed. */
  signatures: Signature[];
  breaking: Breakage[];
  /** Changes to a database schema, and to an authentication or authorization flow. */
  sensitive: { kind: "schema" | "auth"; file: string; what: string }[];
  /** Changed files whose exports could not be compared. */
  skipped: { file: string; why: string }[];
}
