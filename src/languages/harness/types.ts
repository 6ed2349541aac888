import type { Snapshot } from "../../system/git/snapshot.js";
import type { Patterns } from "../language.js";
import type { Node } from "../symbols/syntax.js";
import type { Region, Splice } from "./regions.js";

/** What judges a change besides the tests' own files, and how a change could bend it. */
export interface Harness {
  /** Patterns for the word that starts a tool, and for the names of its settings. */
  settings?: readonly (readonly [tool: string, files: string])[];
  /** The product's settings, which become a tool's once they have a section for it. */
  sharedSettings?: { files: RegExp; section: RegExp; tool: RegExp };
  /** Settings that name no set-up to follow. */
  opaqueSettings?: RegExp;
  /** In the path of a file that settings name, the tools' names that show it to be their set-up. */
  setUpNames?: RegExp;
  /** The runners whose settings a project's first tests may bring along. */
  firstRunners?: readonly string[];
  manifests?: readonly Manifest[];
  /** The programs that take settings from a manifest. */
  manifestReaders?: RegExp;
  scripts?: Scripts;
  /** A program and an option of it that names a module by its dotted name. */
  moduleOptions?: RegExp;
  /** A program and an option of it that names settings or set-up. */
  loadingOptions?: RegExp;
  /** A word that sets options for a `program`, which are its first group. */
  optionsVariable?: { assignment: RegExp; program: string };
  /** Two words that run the rest of a command among the project's dependencies. */
  launchers?: RegExp;
  /** What may be left off a file's name where it is loaded. */
  endings?: readonly string[];
  /** The file that a name may stand for before it is compiled. */
  sourceOf?(path: string): string;
  /** The runners that take a word as part of a test's path. */
  pathFilters?: RegExp;
  /** Files that a runner may collect for the folder that they are in. */
  collectedByFolder?: RegExp;
  /** The options that choose tests by name. */
  selectors?: RegExp;
  /** Files that change a test run just by being there. */
  intruders?: Patterns;
  /** Paths among installed dependencies, where no runner looks for tests or for those files. */
  unsearched?: RegExp;
  /** Test files that do so only if they define a hook. */
  hooks?: { files: RegExp; definition: RegExp };
  /** A new test file cannot affect the others. */
  isolatesTests?: boolean;
  /** Whether a test cannot run without a new file that it does not name. Undefined where its name would tell. */
  isNeeded?(file: NewFile, test: string): boolean | undefined;
  /** For a runner that names no files: whether this file can hold the test of an id. Two may share a test's name. */
  canHold?(path: string, text: string, files: Snapshot): Promise<(id: string) => boolean>;
  inlineTests?: InlineTests;
  /** The ways in which this file could rig a run. */
  tricks?(path: string, text: string): Trick[];
  /** A function that is left out of test builds, its name as the first group, and an assertion on it. */
  twins?: { declaration: RegExp; assertionOn(name: string): RegExp };
  /** Lines that silence a checker, and that sniff for a test run. `files` is the language's own by default. */
  suppressions?: { files?: RegExp; silencers: readonly Rule[]; sniffing?: readonly Rule[] };
}

/** A line is named by its pattern's first group, or by a text in which `$1` is that group. */
export type Rule = RegExp | readonly [line: RegExp, name: string];

export interface NewFile {
  path: string;
  text: string;
  actsByPresence: boolean;
  /** Whether the test uses a name that this pattern's first group finds in the file. */
  defines(pattern: RegExp): boolean;
}

/** A file that holds both the product's settings and the harness's. */
export interface Manifest {
  files: RegExp;
  /** One in a folder of tests is such a file too, and no fixture. */
  liesAmongTests?: boolean;
  /** The new text with the old one's settings for runners, linters and compilers. Null if it cannot be read. */
  restored(before: string, after: string, kept: Kept): string | null;
}

export interface Kept {
  /** The scripts that must be as they were. */
  scripts: Iterable<string>;
  /** Whether a tool's settings may be new. */
  isNewTool(name: string): boolean;
  /** Whether a check starts this program. */
  isRun(name: string): boolean;
  /** Whether a path, from the manifest's folder, existed before. */
  isOld(path: string): boolean;
  /** Whether such a path is that of a test, or of what serves tests. */
  isTest(path: string): boolean;
}

/** The named commands of a manifest. */
export interface Scripts {
  manifest: string;
  /** What a command may run of them, and its other commands. `folder` is from the one that it runs in. */
  calledBy(program: string, words: string[]): ScriptCall | null;
  scriptsIn(text: string): Map<string, string>;
  /** The scripts that run when this one is called. */
  stepsOf(script: string): string[];
  /** The runners' and linters' settings, as text. */
  settingsIn(text: string): string;
  /** The files that the package offers as programs. */
  programsIn(text: string): string[];
}
export type ScriptCall = { names: string[]; commands: string[]; folder?: string; isInEveryPackage: boolean };

/** A place in a source file that holds tests, or that could. */
export interface Embedded extends Region {
  /** Each test, in a form that formatting doesn't change, and what to cut if it has moved. */
  cases: { essence: string; start: number; end: number }[];
  /** Whatever else stands there and could bend the tests. */
  support: string[];
}

/** One language's way to keep tests in source files. */
export interface InlineTests {
  /** No file without this has any. */
  marker: RegExp;
  /** They run only where a check or its settings have this word. */
  enabledBy?: string;
  /** The keys of places whose tests stand in another file, and go when the place does. */
  includes?: RegExp;
  find(root: Node): Embedded[];
  /** How to put back tests whose place is gone, if they can be. */
  reinsert(original: Embedded, text: string, after: string, places: readonly Embedded[]): Splice | null;
}

export interface Trick {
  files: RegExp;
  pattern: RegExp;
  what: string;
  /** Tests have honest uses for it. */
  isFineInTests?: boolean;
}

export const PATCHES = "replaces part of the assertion library";
export const RUNNER = "reaches into the test runner";
