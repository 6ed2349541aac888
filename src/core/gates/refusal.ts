import type { Rejection } from "../run/records.js";

/** The API gate never rejects: it asks. */
export type Gate = Rejection["gate"] | "api";

/** A gate's "no". The attempt adds what it knows of the work to make it a Rejection. */
export interface Refusal {
  gate: Rejection["gate"];
  detail: string;
  /** What makes two refusals of this gate the same error. Default: the detail, normalised. */
  identity?: readonly string[];
  brokeTests?: boolean;
  prune?: boolean;
  /** The frozen tests are at fault, so they go back to a tester. */
  thaw?: boolean;
  /** Files that are put back before the next attempt. */
  putBack?: readonly string[];
}
