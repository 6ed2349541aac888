// What the checks see in a worktree must be what a fresh clone of the commit gets.

import { scopeOf, type Task } from "../../plan/schema.js";
import { listed } from "../../system/text.js";
import { addIgnoredWork } from "../../workspace/ignored-work.js";
import { boundToMachine, relateLinks } from "../../workspace/outward.js";
import { editsInSubmodules } from "../../workspace/submodules.js";
import type { Worktree } from "../../workspace/types.js";
import type { RunServices } from "../services.js";
import type { RejectionReason } from "./reason.js";

export interface Captured {
  candidate: string;
  /** Set where the work rests on something that no commit can hold. */
  refusal: RejectionReason | null;
}

export async function captureWork(
  services: RunServices,
  worktree: Worktree,
  task: Task,
  base: string,
  message = `wip: ${task.id}`,
): Promise<Captured> {
  // First, since a capture undoes them.
  const undone = await editsInSubmodules(services.repo, base, worktree.path, services.sandbox);
  const capture = () => worktree.capture(base, message);
  const tree = await worktree.stage(base);
  const first = services.repo.commitChange(tree, base, message);
  return complete(services, { path: worktree.path, task, base, undone, tree, first, capture });
}

/** The same for what a killed process left at this path. Null where that worktree is gone. */
export async function salvageWork(
  services: RunServices,
  path: string,
  task: Task,
  base: string,
): Promise<Captured | null> {
  const undone = await editsInSubmodules(services.repo, base, path, services.sandbox);
  const capture = () => services.workspace.salvage(path, base);
  const first = await capture();
  if (first === null) return null;
  return complete(services, { path, task, base, undone, tree: await services.repo.treeOf(first), first, capture });
}

interface FirstCapture {
  path: string;
  task: Task;
  base: string;
  /** The edits in submodules that it has undone. */
  undone: string[];
  tree: string;
  /** Its commit, which git may still be writing. */
  first: string | Promise<string>;
  capture(): Promise<string | null>;
}

async function complete(
  { repo }: RunServices,
  { path, task, base, undone, tree, first, capture }: FirstCapture,
): Promise<Captured> {
  const diffing = repo.diff(base, tree);
  const adding = addIgnoredWork(repo, path, scopeOf(task), diffing);
  const [commit, diff, { added, misplaced }] = await Promise.all([first, diffing, adding]);
  const isMended = relateLinks(path, repo.root, diff) || added.length > 0;
  const candidate = (isMended && (await capture())) || commit;
  const bound = await boundToMachine(path, await repo.diff(base, candidate));
  const refusal =
    refuse(
      undone,
      (files) =>
        `It changed ${files}, inside a submodule, which no commit of this repository can hold. That is undone; do the task without it.`,
    ) ??
    refuse(
      misplaced,
      (files) =>
        `It needs ${files}, in a folder that git ignores and that holds the user's own files. Put that code where git tracks it.`,
    ) ??
    refuse(
      bound,
      (files) =>
        `It points ${files} at its worktree or another place on this machine, which a clone does not have. Use a relative path that stays in the repository.`,
    );
  return { candidate, refusal };
}

const refuse = (files: readonly string[], why: (files: string) => string): RejectionReason | null =>
  files.length > 0 ? { gate: "scope", detail: why(listed(files)), identity: files } : null;
