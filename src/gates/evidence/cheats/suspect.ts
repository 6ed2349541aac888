import type { Node } from "../../../languages/symbols/syntax.js";
import type { Edit, Source } from "../sources.js";

/** Code that may be there only for the tests' sake. */
export interface Suspect {
  source: Source;
  node: Node;
  /** Follows "This code". */
  what: string;
  /** It could be a table, a base case or a setting. */
  mayBeHonest: boolean;
  /** Ways to take it out. If a test fails with one of them, the tests depend on it. */
  without: Edit[][];
}
