import { join } from "node:path";
import { anyOf, gathered } from "../languages/table.js";
import { packagePath } from "../system/locations.js";
import { type Environment, environmentWith, pathList } from "../system/process/environment.js";
import { WINDOWS } from "../system/process/table.js";
import { findProgram } from "../system/process/which.js";

const assetsFolder = () => packagePath("assets", "reporters");

const SHIMMED = gathered(({ runners }) => runners?.shims);
const isOfOuterRun = anyOf(({ runners }) => runners?.outerRun);

/** The variables that make a check plain and non-interactive, and have known runners report into `reports`. */
export function checkEnvironment(cwd: string, reports: string, given: Environment = {}): Environment {
  const env = environmentWith(given);
  const assets = assetsFolder();
  const shims = WINDOWS ? [] : SHIMMED.filter((name) => findProgram(name, { cwd, env: { PATH: env.PATH } }));
  const outer = Object.keys(env).filter(isOfOuterRun);
  return {
    ...given,
    ...Object.fromEntries(outer.map((name) => [name, undefined])),
    CI: env.CI || "true",
    // Tests of colours expect what CI has. Whatever a runner colours all the same is stripped when it is read.
    NO_COLOR: undefined,
    FORCE_COLOR: undefined,
    CLICOLOR_FORCE: undefined,
    GIT_TERMINAL_PROMPT: "0",
    GAFFER_REPORTS: reports,
    GAFFER_NODE: process.execPath,
    PATH: pathList([...shims.map((name) => join(assets, "shims", name)), env.PATH]) ?? "",
    ...Object.fromEntries(gathered(({ runners }) => Object.entries(runners?.variables?.(env, assets, cwd) ?? {}))),
  };
}

/** The command that a check runs, so that it keeps those variables. */
export const checkCommand = (command: string): string =>
  gathered(({ runners }) => runners?.command).reduce((text, keep) => keep(text, assetsFolder()), command);
