// All that gaffer knows of a language. A part that is left out is a feature that the language goes without.

import type { Snapshot } from "../system/git/snapshot.js";
import type { Environment } from "../system/process/environment.js";
import type { SimpleCommand } from "../system/shell/parse.js";
import type { Cache } from "./caches.js";
import type { EvidenceSyntax } from "./evidence/types.js";
import type { Harness } from "./harness/types.js";
import type { Finder } from "./library.js";
import type { Tree } from "./projects/tree.js";
import type { Project as FoundProject } from "./projects/types.js";
import type { Place, Reader, Report } from "./report.js";
import type { Typing } from "./symbols/compatibility.js";
import type { Outline } from "./symbols/outline.js";
import type { Project } from "./symbols/project.js";
import type { Node } from "./symbols/syntax.js";

export interface Language {
  /** Its source files. */
  extensions: RegExp;
  /** A folder's files are compiled, imported and tested as one. */
  isCompiledByFolder?: boolean;
  testFiles: TestFiles;
  projects: Projects;
  commands?: Commands;
  droppings?: Droppings;
  installs?: Installs;
  runners?: Runners;
  harness?: Harness;
  symbols?: Symbols;
  /** Read with the grammar of `symbols`. */
  tests?: TestSyntax;
  /** It needs `tests` too. */
  evidence?: EvidenceSyntax;
  libraries?: Libraries;
}

export type Patterns = RegExp | readonly RegExp[];

export interface TestFiles {
  /** Those that its runners collect. */
  names: RegExp;
  /** They collect these too, but in the product's folders such a file is more often a feature. */
  looseNames?: RegExp;
  /** Those of `names` that are also fair names for a feature. */
  doubtfulNames?: RegExp;
  /** What serves tests, outside the usual test folders. */
  support?: RegExp;
  /** Folders whose code is the tests', whoever imports it. */
  folders?: RegExp;
  /** Files in a folder named `test` that a framework serves, though nothing imports them. */
  routes?: RegExp;
  /** Text that shows a file to hold tests, where its path leaves doubt. */
  content?: RegExp;
  /** Source files that no test runs, such as installers, build scripts and declarations of types. */
  neverRun?: RegExp;
  /** Files that are taken for test files once a runner finds tests in them, unless these are `inline` ones. */
  found?: { names: RegExp; inline: RegExp };
}

export interface Projects {
  /** It reads files and runs nothing. */
  find(tree: Tree): Promise<FoundProject[]>;
  /** The names of the files that make a folder a project, each with its lockfiles. */
  manifests: Readonly<Record<string, readonly string[]>>;
  /** The other files that say what it depends on. */
  dependencyFiles?: RegExp;
  /** For a command that `find` guesses, what a Makefile's recipe says when it runs the same. */
  recipes?: readonly (readonly [command: RegExp, recipe: RegExp])[];
  /** A recipe that rewrites the sources, and one that reaches outside the worktree. */
  rewrites?: RegExp;
  leavesWorktree?: RegExp;
}

/** The words by which a command shows what it is for. A program is matched by its bare name. */
export interface Commands {
  /** Programs that run tests. */
  runners?: RegExp;
  /** Programs whose first word says what to do: `go test`, `uv run pytest`. */
  takeVerb?: RegExp;
  /** Programs of which any word may: `mvn clean test`. */
  takeGoals?: RegExp;
  /** An option with which those run no tests after all. */
  skipsTests?: RegExp;
  /** Programs that run the file that they are given. */
  interpreters?: RegExp;
  /** Programs that start the rest of the command. */
  wrappers?: RegExp;
  /** Anywhere in a command that only reads the code. */
  linters?: RegExp;
  /** Those of them that have rules of style, and do not say `lint`. */
  styleLinters?: RegExp;
  /** A whole command that only builds. */
  builds?: RegExp;
}

/** What its tools leave in a project. It is no part of a change, even where the repo forgot to ignore it. */
export interface Droppings {
  /** The paths of files, and of folders, that are never anything else. */
  files?: RegExp;
  caches?: RegExp;
  /** Folders of installed dependencies. */
  installs?: readonly ToolsFolder[];
  /** Folders that a build writes. A copy from another checkout would be the build of other code. */
  builds?: readonly ToolsFolder[];
}

/** A folder's name. Where source code may have it too, the paths from there of which one shows that a tool made it. */
export type ToolsFolder = readonly [name: RegExp, telltales?: readonly string[]];

/** What it takes for a worktree to have the project's dependencies, and its own code in place of the user's. */
export interface Installs {
  /** Whether an untracked folder holds installed dependencies. */
  isInstall?(folder: string): boolean;
  /** Whether an ignored path is needed with them. */
  isNeeded?(root: string, path: string): boolean;
  /** Whether an installer writes its place into this file. `path` goes on from the carried `folder`, found at `source`. */
  namesItsPlace?(folder: string, path: string, source: string): boolean;
  /** A script for which changing its paths is not enough, as it must then be. */
  relocatedScript?(text: string, relocate: (text: string) => string): string | undefined;
  /** The part of a manifest or lockfile that decides what is installed, if that is not all of it. */
  dependenciesIn?(name: string, text: string): string | undefined;
  /** Where its tools write outside the project. */
  caches?(): Cache[];
  /** Variables for commands in a worktree. A `PATH` goes in front of the rest. */
  environment?(place: WorktreePlace): Environment;
  /** The `folder` of installed programs, the `manifests` that name them, and those that come with one of some files. */
  programs?: { folder: string; manifests: readonly string[]; providedWith: Record<string, readonly string[]> };
  /** Why a command names a script that is not there. In doubt, null. */
  missingScript?(
    command: SimpleCommand,
    files: Snapshot,
    willCreate: (path: string) => boolean,
  ): Promise<string | null>;
}

export interface WorktreePlace {
  worktree: string;
  projects: readonly FoundProject[];
  /** The same place in the worktree, for an absolute path into the user's checkout. */
  here(path: string | undefined): string | undefined;
}

/** How to get results from its test runners, where JUnit XML and TAP are not enough. */
export interface Runners {
  /** Programs with a shim in `assets/reporters/shims/`: no variable asks them for a report, or Makefiles replace it. */
  shims?: readonly string[];
  /** The variables that a check gets on top of `env`. `assets` is `assets/reporters/`, and `root` the checkout. */
  variables?(env: Environment, assets: string, root: string): Environment;
  /** A check's command as it is run, where that would drop one of those variables and pass the shims by. */
  command?(command: string, assets: string): string;
  /** A runner that finds these variables takes itself for part of the test run that started gaffer. */
  outerRun?: RegExp;
  /** Besides manifests, the names of files in whose folder its tools may run. */
  startFiles?: RegExp;
  format?: Format;
  build?: Build;
  /** Removes what a run on another tree left, and would judge this one. */
  removeStaleOutput?(worktree: string, tracked: readonly string[]): void;
  /** The outermost frame of a test's own code in a stack trace. */
  placesInTrace?(trace: string, owner: string, name: string): Place[];
  /** What a file that a runner names may be in the repo, the likeliest first. */
  pathsMeantBy?(file: string): string[];
  /** A line of a test that prints as a failure does, and is none. */
  logging?: RegExp;
  /** Each failure in a message, where tests go on after one. */
  eachFailure?: RegExp;
  /** The codes by which its type checker names an error. */
  typeRules?: RegExp;
  signs?: Partial<Record<Sign, Patterns>>;
}

/** A runner's own kind of report. What its shim writes to a `file` counts in place of what was printed. */
export interface Format {
  stdout?: readonly ((report: Report) => Reader)[];
  anyStream?: readonly ((report: Report) => Reader)[];
  file?: { ending: string; reader(report: Report): Reader };
}

/** A build tool that needs preparing, wherever a folder has one of its `files`. */
export interface Build {
  files: RegExp;
  /** A folder beside those that is deep and holds no report. */
  sources: string;
  /** XML files that repeat another's results. */
  copies: RegExp;
  /** Gives the check's variables. `xmlFiles` are those that are there before it runs. */
  prepare(given: Environment, cwd: string, scratch: string, xmlFiles: Iterable<string>): Environment;
}

/** What a line of a tool's output may say. */
export type Sign =
  | "tally" // "3 passed, 1 failed"
  | "total" // How many tests there were, as the first group, and then how many failed.
  | "countAlone" // One of three lines, in this order: `total`, `passed` and `skipped`, as a group of that name.
  | "coverage" // In per cent, as the first group.
  | "packageCoverage" // The same, of one package among several.
  | "testsRan" // It does not say how many.
  | "testPassed"
  | "stoppedEarly"
  | "cannotStart"
  | "missingProgram" // Its name, as the first group, in what a commit hook printed.
  | "missingCode"
  | "missingName" // A test uses a function, a module or an option that is not there. Case is ignored.
  | "frame" // A frame of a stack that does not begin with `at`.
  | "twoLineFrame" // Tried on a line and the next, with the line break between them.
  | "foreignFrame" // A frame of a stack that is outside the project's own code.
  | "noise";

/** The files through which a package's users come in, by the name that they import. */
export type EntryPoints = Map<string, string[]>;

/** A module that a file needs. */
export interface Import {
  /** As `resolve` takes it. */
  from: string;
  node: Node;
  /** Where its file may be, the likeliest first, if nothing else can answer it. */
  places?: readonly string[];
  /** The paths that a bundler or a build takes for a file: how they start, and what follows. */
  standIns?(place: string): readonly [start: string, rest: RegExp];
  /** It may also be a name in this module, if its text `says` so. With `mayBeFile`, that module need be no package. */
  orIn?: { from: string; says: RegExp; mayBeFile: boolean };
}

/** What it takes to tell that an import has no file. */
export interface Loading {
  /** The file that is loaded, where that differs from what `resolve` finds in search of declarations. */
  fileOf?(project: Project, importer: string, specifier: string): Promise<string | null>;
  /** Files that declare a module, and hold none of its code. */
  stubs?: RegExp;
  /** Whether the standard library answers it. */
  isStandard?(specifier: string, project: Project, importer: string): boolean | Promise<boolean>;
  /** The text of a handler that catches a failed import, where not all do. */
  handler?: RegExp;
  /** The files that describe a build, and whether such a text makes the file of this name. */
  builds?: { files: RegExp; makes(text: string, name: string): boolean };
  /** The text of `manifest`, less the parts that only use a file. */
  stepsIn?(manifest: string): string;
  /** An import in a text, up to the end of its quoted path. */
  quotedImport?: RegExp;
}

/** How its files are parsed, and what they export and import. */
export interface Symbols {
  files: RegExp;
  /** Its name in `@vscode/tree-sitter-wasm`. */
  grammar(path: string): string;
  /** The text as that grammar can read it, with every offset kept. */
  mended?(text: string, grammar: string): string;
  /** Its grammar cannot read all fair code, so a tree with errors is read too. `outline` must allow for that. */
  readsPastErrors?: boolean;
  /** A type's methods may stand in any file, and are as public as the type. */
  hasDetachedMethods?: boolean;
  typing: Typing;
  /** Whether what is not exported can be imported all the same. */
  privacyIsConvention?: boolean;
  /** A manifest that says where the doors are. */
  manifest?: RegExp;
  outline(root: Node, path: string): Outline;
  /** Files with the same id are one module to those who import it. */
  moduleId(path: string): string;
  /** The name, less its extension, of the file that is imported by the name of its folder. */
  folderModule?: string;
  imports?(root: Node, path: string): Import[];
  loading?: Loading;
  /** The file that an import names, if it is in the repo. */
  resolve?(project: Project, importer: string, specifier: string): Promise<string | null>;
  /** The doors of the packages that these files belong to. */
  entryPoints(project: Project, paths: readonly string[]): Promise<EntryPoints>;
  /** Where names are shared by package: how a file would write a name that `declarer` declares. */
  spellings?(project: Project, user: string, declarer: string, name: string): Promise<string[]>;
}

export const WHOLE_FILE = "<file>";

/** How tests and their assertions are written. */
export interface TestSyntax {
  /** Whatever may be a test, under the name that its runner would give it. A file that is one test as a whole is `WHOLE_FILE`. */
  cases(root: Node): { name: string; node: Node }[];
  /** The types of node that call something, or assert by a keyword. */
  calls: readonly string[];
  /** How those of them begin that can fail a test. */
  assertion: RegExp;
  /** An assertion, spelled as most languages would: `assert_equal(a, b)`, `expect(a).eq(b)`. */
  canonical?(assertion: Node): string;
  /** A line that may call something without brackets. */
  bareCall?: RegExp;
  /** How a test begins that is switched off for good, where its runner may yet report it as failed. */
  switchedOff?: RegExp;
  /** Where the tests begin that a product file holds. */
  inlineStart?: string;
}

/** The libraries that a project uses, and the project as one. */
export interface Libraries {
  /** The files that show a folder to have libraries of its own. */
  manifests: readonly string[];
  find: Finder;
  /** The files that may tell by which name a package is imported, and the text in them that does. */
  nameInText?: readonly [files: RegExp, name: RegExp];
  nameInPath?(path: string): string | undefined;
  version?: readonly [file: string, read: (text: string) => string | undefined];
  /** An import in an example. Each has the module in `from`, and what is imported in `names` or `name`. */
  imports?: Patterns;
}
