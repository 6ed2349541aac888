import { statSync } from "node:fs";
import { basename, isAbsolute, join, relative, resolve } from "node:path";
import type { ToolStep } from "../../agents/events.js";
import type { Repo } from "../../system/git/types.js";
import { leavesRepo } from "../../system/paths.js";

const MAX_PATH = 4096;

function stringsIn(value: unknown, depth = 0): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null || depth > 4) return [];
  return Object.values(value).flatMap((item) => stringsIn(item, depth + 1));
}

/**
 * The files in the user's checkout that a tool call wrote to. The user may be editing too, so a file counts
 * only if the call names it: as an edit's target, or in a command that names the checkout, after which it is new.
 */
export async function writesToCheckout(repo: Repo, step: ToolStep, worktree: string, since: number): Promise<string[]> {
  if (step.kind === "read" || step.kind === "search") return [];
  const strings = stringsIn(step.args);
  if (step.kind === "edit" && !step.error) {
    const targets = strings
      .filter((text) => text.length < MAX_PATH && !text.includes("\n") && (isAbsolute(text) || text.startsWith("..")))
      .map((path) => resolve(worktree, path))
      .filter((path) => leavesRepo(relative(worktree, path)))
      .map((path) => relative(repo.root, path))
      .filter((path) => !leavesRepo(path));
    if (targets.length > 0) return targets;
  }
  const words = strings.join("\n").replaceAll(worktree, "").replaceAll(join(repo.root, ".gaffer"), "");
  if (!words.includes(repo.root)) return [];
  return (await repo.uncommitted()).filter((path) => {
    const changedAt = statSync(join(repo.root, path), { throwIfNoEntry: false })?.mtimeMs;
    return changedAt === undefined
      ? /\b(rm|mv)\s/.test(words) && words.includes(path)
      : changedAt >= since && words.includes(basename(path));
  });
}
