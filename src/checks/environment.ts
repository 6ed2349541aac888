import { delimiter, join } from "node:path";
import { packagePath } from "../system/locations.js";
import { type Environment, environmentWith } from "../system/process/environment.js";
import { WINDOWS } from "../system/process/table.js";
import { findProgram } from "../system/process/which.js";

/** Programs that no variable can ask for a report, or whose variable a Makefile commonly replaces. */
const SHIMMED = ["go", "cargo", "node", "python", "python3", "pytest"];
/** A runner that finds these takes itself for part of the test run that started gaffer. */
const OUTER_RUN =
  /^(NODE_TEST_\w+|VITEST(_(MODE|WORKER_ID|POOL_ID))?|JEST_WORKER_ID|PYTEST_(CURRENT_TEST|VERSION|XDIST_(WORKER\w*|TESTRUNUID)))$/;

const joined = (separator: string, ...parts: (string | undefined)[]): string => parts.filter(Boolean).join(separator);

/** The variables that make a check plain and non-interactive, and have known runners report into `reports`. */
export function checkEnvironment(cwd: string, reports: string, given: Environment = {}): Environment {
  const env = environmentWith(given);
  const assets = packagePath("assets", "reporters");
  const shims = WINDOWS ? [] : SHIMMED.filter((name) => findProgram(name, { cwd, env: { PATH: env.PATH } }));
  const outer = Object.keys(env).filter((name) => OUTER_RUN.test(name));
  return {
    ...given,
    ...Object.fromEntries(outer.map((name) => [name, undefined])),
    CI: env.CI || "true",
    // Tests of colours expect what CI has. Whatever a runner colours all the same is stripped when it is read.
    NO_COLOR: undefined,
    FORCE_COLOR: undefined,
    CLICOLOR_FORCE: undefined,
    CARGO_TERM_COLOR: "never",
    GIT_TERMINAL_PROMPT: "0",
    npm_config_update_notifier: "false",
    // Python trusts its cache when an edit keeps a file's size and falls in the same second.
    PYTHONDONTWRITEBYTECODE: "1",
    GAFFER_REPORTS: reports,
    GAFFER_NODE: process.execPath,
    NODE_OPTIONS: joined(" ", env.NODE_OPTIONS, `--require ${JSON.stringify(join(assets, "preload.cjs"))}`),
    PYTHONPATH: joined(delimiter, join(assets, "python"), env.PYTHONPATH),
    PATH: joined(delimiter, ...shims.map((name) => join(assets, "shims", name)), env.PATH),
    ...(WINDOWS && { GOFLAGS: joined(" ", env.GOFLAGS, "-test.v=true") }),
  };
}
