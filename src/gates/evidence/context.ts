import type { CheckResult } from "../../checks/result.js";
import type { Diff } from "../../system/git/snapshot.js";
import type { Observation } from "../types.js";
import type { ChangedCode } from "./changed-code.js";
import type { ChangedTest } from "./changed-tests.js";
import type { Lab } from "./lab.js";
import type { Sources } from "./sources.js";

/** What every rule of the evidence gate works with. */
export interface EvidenceContext {
  diff: Diff;
  sources: Sources;
  code: ChangedCode;
  tests: readonly ChangedTest[];
  /** The changed functions of test files that are no tests themselves. */
  helpers: readonly ChangedTest[];
  /** The candidate's. */
  results: readonly CheckResult[];
  lab: Lab;
  /** What the change was asked to do, where that is known. */
  request?: string;
  /** What it is said to do, each in a line: its commits' subjects, or the start of its goal. */
  claims?: readonly string[];
  /** What can only warn is not worth a trial. */
  onlyBlocks?: boolean;
  /** Of a hollow or weakened test. With a plan, nobody has asked for one. */
  severity: Observation["severity"];
}
