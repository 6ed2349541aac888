// A check in a repo that is already open. Apart from `checkChange`, so that the library's types name no repo.
import { resolve } from "node:path";
import { UsageError } from "../../system/errors.js";
import type { Repo } from "../../system/git/types.js";
import { once } from "../../system/once.js";
import { stampOfIgnored } from "../../workspace/ignored-files.js";
import { checkSides } from "./report.js";
import { sidesOf } from "./sides.js";
import type { CheckOptions, CheckReport } from "./types.js";

export async function checkIn(repo: Repo, options: CheckOptions): Promise<CheckReport> {
  if (options.checks?.some((command) => command.trim() === ""))
    throw new UsageError("A check is empty, and so would always pass.", "Give a command, or leave it out.");
  const config = options.config === undefined ? undefined : resolve(options.cwd ?? "", options.config);
  const stamp = once(() => stampOfIgnored(repo.root));
  return checkSides(repo, await sidesOf(repo, options, stamp), { ...options, config }, stamp);
}
