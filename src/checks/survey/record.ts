// What a survey found. Journals hold it: add to it, never change it.
import * as z from "zod";
import { INSTALL_LEVELS } from "../../languages/projects/install-level.js";

const texts = z.array(z.string());

/** Tests that do not run on the base, so that nothing would notice a fault in what they cover. */
const blindSpotSchema = z.object({
  /** The key of the project that they belong to. Null where that is not known. */
  project: z.string().nullable(),
  /** The checks that should have run them. */
  commands: texts,
  /** The files that do not load. Empty where no test of these checks runs. */
  files: texts,
  /** `code`: the commit's own fault. `machine`: something is missing here. `worktree`: the checkout would have run them. */
  cause: z.enum(["code", "machine", "worktree", "sandbox"]),
  /** Where the sandbox is the cause: the tests that fail only inside it, if they can be told. */
  tests: texts.optional(),
  /** Modules and symbols that they ask for, and that no file is named after. */
  unknown: texts,
  /** What the runner said. */
  output: z.string(),
  cure: z.string(),
});
export type BlindSpot = z.infer<typeof blindSpotSchema>;

export const surveySchema = z.object({
  checks: texts,
  installs: z.record(z.string(), z.enum(INSTALL_LEVELS)),
  blindSpots: z.array(blindSpotSchema),
  /** Whether any test ran. */
  hasRunningTests: z.boolean(),
  /** Checks that pass with every source file broken. */
  heedless: texts.optional(),
  /** Test files that the project's own commands leave out. */
  unrun: texts,
  tests: z.object({ passed: z.number(), total: z.number() }).nullable(),
});
export type Survey = z.infer<typeof surveySchema>;
