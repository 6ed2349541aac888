// A change cannot choose how it is judged: the config is the base's.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CheckServices } from "../../checks/services.js";
import { loadConfigFile } from "../../config/load.js";
import type { Config } from "../../config/schema.js";
import { firstGuesses } from "../../languages/projects/index.js";
import { UsageError } from "../../system/errors.js";
import { remove } from "../../system/files.js";
import { Git } from "../../system/git/command.js";
import type { Repo } from "../../system/git/types.js";
import { needsAt } from "../../workspace/needs.js";

export const CONFIG = ".gaffer/config.json";

/** `folder` is for a copy of the file, which is read like any that a user saved. */
export async function configAt(repo: Repo, commit: string, folder: string): Promise<Config> {
  const links = await repo.at(commit).links();
  const path = links.follow(CONFIG).end ?? CONFIG;
  if (!(await repo.at(commit).files()).includes(path)) return loadConfigFile(undefined);
  const chunks: Buffer[] = [];
  await new Git(repo.root).stream(["cat-file", "blob", `${commit}:${path}`], "", (chunk) => chunks.push(chunk) > 0);
  const copy = join(folder, `config-${process.pid}-${commit}.json`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(copy, Buffer.concat(chunks));
  try {
    return loadConfigFile(copy, `${commit.slice(0, 7)}:${CONFIG}`);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    throw new UsageError(error.problem, `${error.cure}\nIf this change mends that, use its config: --config ${CONFIG}`);
  } finally {
    await remove(copy);
  }
}

/** How the project's own commands differ after a change. New ones count too, but old ones are never let off by it. */
export async function commandChanges(
  { config, repo, workspace }: CheckServices,
  candidate: string,
  checks: readonly string[],
) {
  if (config.checks) return { added: [], dropped: [] };
  const before = firstGuesses(await workspace.projects()).map(({ command }) => command);
  const after = firstGuesses((await needsAt(repo, candidate)).projects).map(({ command }) => command);
  return {
    added: after.filter((command) => !before.includes(command) && !checks.includes(command)),
    dropped: before.filter((command) => !after.includes(command)),
  };
}
