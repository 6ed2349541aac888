import { openRepo } from "../../system/git/repo.js";
import { checkIn } from "./in-repo.js";
import type { CheckOptions, CheckReport } from "./types.js";

/** Gives every finding of a change. It throws a UsageError where the change or its base cannot be told. */
export async function checkChange(options: CheckOptions = {}): Promise<CheckReport> {
  options.signal?.throwIfAborted();
  return checkIn(await openRepo(options.cwd ?? process.cwd()), options);
}
