import { resolve } from "node:path";
import { UsageError } from "../../system/errors.js";
import { openRepo } from "../../system/git/repo.js";
import type { Repo } from "../../system/git/types.js";
import { once } from "../../system/once.js";
import { stampOfIgnored } from "../../workspace/ignored-files.js";
import { checkSides } from "./report.js";
import { sidesOf } from "./sides.js";
import type { CheckOptions, CheckReport } from "./types.js";

/** Gives every finding of a change. It throws a UsageError where the change or its base cannot be told. */
export async function checkChange(options: CheckOptions = {}): Promise<CheckReport> {
  options.signal?.throwIfAborted();
  return checkIn(await openRepo(options.cwd ?? process.cwd()), options);
}

export async function checkIn(repo: Repo, options: CheckOptions): Promise<CheckReport> {
  if (options.checks?.some((command) => command.trim() === ""))
    throw new UsageError("A check is empty, and so would always pass.", "Give a command, or leave it out.");
  const config = options.config === undefined ? undefined : resolve(options.cwd ?? "", options.config);
  const stamp = once(() => stampOfIgnored(repo.root));
  return checkSides(repo, await sidesOf(repo, options, stamp), { ...options, config }, stamp);
}
