import type { Typing } from "./symbols/compatibility.js";
import type { Outline } from "./symbols/outline.js";
import type { Project } from "./symbols/project.js";
import type { Node } from "./symbols/syntax.js";

/** The files through which a package's users come in, by the name that they import. */
export type EntryPoints = Map<string, string[]>;

/** How tests and their assertions are written. */
export interface TestSyntax {
  /** Whatever may be a test, under the name that its runner would give it. */
  cases(root: Node): { name: string; node: Node }[];
  /** The types of node that call something, or assert by a keyword. */
  calls: readonly string[];
  /** How those of them begin that can fail a test. */
  assertion: RegExp;
  /** Where the tests begin that a product file holds. */
  inlineStart?: string;
}

export interface Language {
  tests: TestSyntax;
  files: RegExp;
  typing: Typing;
  /** Whether what is not exported can be imported all the same. */
  privacyIsConvention?: boolean;
  /** A manifest that says where the doors are. */
  manifest?: RegExp;
  outline(root: Node, path: string): Outline;
  /** Files with the same id are one module to those who import it. */
  moduleId(path: string): string;
  /** The file that an import names, if it is in the repo. */
  resolve?(project: Project, importer: string, specifier: string): Promise<string | null>;
  /** The doors of the packages that these files belong to. */
  entryPoints(project: Project, paths: readonly string[]): Promise<EntryPoints>;
  /** Where names are shared by package: how a file would write a name that `declarer` declares. */
  spellings?(project: Project, user: string, declarer: string, name: string): Promise<string[]>;
}
