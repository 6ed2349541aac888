import type { Environment } from "../../system/process/environment.js";
import type { SimpleCommand } from "../../system/shell/parse.js";
import type { InstallLevel } from "./install-level.js";

/** A shell command, from the top of the repo, and where gaffer got it from. */
export interface Guess {
  command: string;
  why: string;
  /** It stops at its first step that fails, which then hides the others. */
  isChain?: boolean;
}

/** A command of one of the repo's task runners, or of its CI. */
export interface Recipe extends SimpleCommand {
  /** Where it runs. */
  folder: string;
  /** The file that has it. */
  file: string;
  /** All the commands of its job or target, which say what was installed for it. */
  job: string;
}

export interface InstallStep {
  command: string[];
  env?: Environment;
}

/** A package manager that the project names. Where the machine lacks it, gaffer keeps a copy of its own. */
export interface Tool {
  name: string;
  /** The registry. */
  from: string;
  /** What that registry calls it, with its version. */
  spec: string;
  /** The program of this name on PATH would be the wrong one. */
  isPinned?: boolean;
  env?: Environment;
  /** What installs it into an empty folder, and where in that its program then is, and no other. */
  steps(folder: string): Promise<InstallStep[]>;
  programs: string;
}

export interface Dependencies {
  /** For `gaffer doctor`. */
  how: Guess;
  /** The tracked files that decide what is installed. */
  inputs: readonly string[];
  /** Installing also runs code of the project's that may read any file. */
  generates?: boolean;
  /** Where an install puts them, from the project's folder. */
  places: readonly string[];
  /** It declares none. */
  isBare: boolean;
  /** The project seems to need no install of gaffer's in this folder: it has one, or depends on nothing. */
  isMet(folder: string): boolean;
  /** Null where this level has nothing more to offer. `folder` is the project's, in a worktree. */
  steps(level: Exclude<InstallLevel, "none">, folder: string): Promise<InstallStep[] | null>;
  tool?: Tool;
}

/** A folder of the repo that is tested as one, in one language. */
export interface Project {
  language: string;
  /** Empty for the top of the repo. */
  folder: string;
  /** The file that shows it to be a project. */
  why: string;
  /** The files that are in its language. */
  extensions: RegExp;
  tests: readonly string[];
  sources: readonly string[];
  /** Ways to run its tests, the likeliest first. A way is one command, or the steps of a script. */
  ways: Guess[][];
  /** Its other commands for tests, which are added where they run files that the chosen way leaves out. */
  supplements?: Guess[];
  /** Its type checks and linters, each followed by what can stand in for it. */
  linters: Guess[][];
  /** Runs before the tests, which may import what it makes. */
  build?: Guess;
  /** Folders that its build writes. A copy from elsewhere would be the build of other code. */
  outputs?: readonly string[];
  dependencies?: Dependencies;
  /** A project above it may run its tests too. */
  isMember?: boolean;
  /** A workspace names it, so it counts even among examples. */
  isInWorkspace?: boolean;
  /** Its first way goes before a Makefile's target. */
  prefersOwnWay?: boolean;
  /** Its tests name their subject by its path, or are compiled with it, so they cannot get another copy. */
  seesOwnCode: boolean;
  /** A line that breaks a source file, and so every test that loads it. */
  poison?: string;
  /** The names by which its tests would import an installed copy of it. */
  importNames?: readonly string[];
  /** Build folders that only save time, and that a worktree keeps from run to run. */
  caches?: readonly string[];
  /** What it asks for and this machine lacks. */
  lacks?: { problem: string; cure: string };
}

export const keyOf = ({ language, folder }: Project): string => `${language}:${folder}`;

export const describeProject = ({ language, folder }: Project): string =>
  `the ${language} project${folder ? ` in ${folder}/` : ""}`;
