import { resolve } from "node:path";
import { openRepo } from "../../system/git/repo.js";
import { checkSides } from "./report.js";
import { sidesOf } from "./sides.js";
import type { CheckOptions, CheckReport } from "./types.js";

/** Gives every finding of a change. It throws a UsageError where the change or its base cannot be told. */
export async function checkChange(options: CheckOptions = {}): Promise<CheckReport> {
  options.signal?.throwIfAborted();
  const cwd = options.cwd ?? process.cwd();
  const repo = await openRepo(cwd);
  const config = options.config === undefined ? undefined : resolve(cwd, options.config);
  return checkSides(repo, await sidesOf(repo, options), { ...options, config });
}
