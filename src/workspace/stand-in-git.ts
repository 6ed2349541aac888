import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { remove, textOf } from "../system/files.js";
import { Git } from "../system/git/command.js";
import { copyIndex } from "../system/git/staging.js";
import type { Repo } from "../system/git/types.js";
import type { Checkout } from "./checkout.js";

const REFS = ["refs/tags", "refs/heads", "refs/remotes"];

/**
 * Gives a worktree a git folder of its own, with the same history, refs and config, until its HEAD is next moved. Install
 * scripts set up git hooks and config, and a worktree shares those with the user's checkout.
 */
export async function standInForGit(repo: Repo, { slot, head }: Checkout): Promise<void> {
  const folder = join(slot.path, ".git");
  const refs = await repo.git(["for-each-ref", "--format=create %(refname) %(objectname)", ...REFS]);
  await remove(folder);
  const git = new Git(slot.path);
  await git.raw(["init", "-q", "--template=", `--object-format=${head.length === 64 ? "sha256" : "sha1"}`]);
  writeFileSync(join(folder, "objects", "info", "alternates"), `${join(repo.gitDir, "objects")}\n`);
  appendFileSync(join(folder, "config"), `[include]\n\tpath = ${JSON.stringify(join(repo.gitDir, "config"))}\n`);
  const shallow = textOf(join(repo.gitDir, "shallow"));
  if (shallow) writeFileSync(join(folder, "shallow"), shallow);
  if (existsSync(join(slot.gitDir, "index"))) copyIndex(join(slot.gitDir, "index"), join(folder, "index"));
  writeFileSync(join(folder, "HEAD"), `${head}\n`);
  await git.raw(["update-ref", "--stdin"], { input: refs && `${refs}\n` });
}
