// The unfinished work of a task that is split, on its way to the parts.
import { join } from "node:path";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import { isTestFile } from "../../languages/test-files.js";
import { scopeOf, type Task } from "../../plan/schema.js";
import type { RunEvent } from "../../run/events.js";
import type { TaskState } from "../../run/state.js";
import { matcher } from "../../system/paths.js";
import { writeWhole } from "../../system/project-files.js";
import { listed } from "../../system/text.js";

const MAX_PATCH_BYTES = 1024 * 1024;

/** `files` are those of the commit `work` that a part has yet to take over. */
const shareSchema = z.object({ work: z.string(), files: z.array(z.string()) });
const shareKey = (task: string, addedAt: number) => `share:${addedAt}:${task}`;

interface Unfinished extends z.infer<typeof shareSchema> {
  /** For the planner. */
  text: string;
}

async function changeOf({ services: { repo } }: Run, work: string): Promise<{ base: string; files: string[] }> {
  const base = (await repo.git(["rev-parse", `${work}^`])).trim();
  return { base, files: (await repo.diff(base, work)).changes.map(({ path }) => path) };
}

export async function unfinishedWork(run: Run, { work }: TaskState): Promise<Unfinished | null> {
  if (work === null) return null;
  const { repo, secrets, files: runFiles } = run.services;
  const { base, files } = await changeOf(run, work);
  const path = join(runFiles.logs, `unfinished-${work.slice(0, 12)}.diff`);
  writeWhole(path, secrets.mask(await repo.patch(base, work, MAX_PATCH_BYTES)), { durable: false });
  const text = `Its worker has changed ${listed(files, 40)}, as ${path} shows. That work is kept: each file goes, as it stands, to the first new task that may change it.`;
  return { work, files, text };
}

/** Gives each changed file to the first part that may change it. The events must follow `tasks.replaced` at once. */
export function shareOut({ state }: Run, { work, files }: Unfinished, parts: readonly Task[]): RunEvent[] {
  let left = files;
  const events: RunEvent[] = [];
  for (const part of inOrder(parts)) {
    const isOwn = matcher(scopeOf(part));
    const value = { work, files: left.filter(isOwn) };
    if (value.files.length > 0) events.push({ type: "step.recorded", key: shareKey(part.id, state.seq + 1), value });
    left = left.filter((file) => !isOwn(file));
  }
  return left.length > 0 ? [...events, leftBehind(work, left, "no part of the split task may change")] : events;
}

/** The parts are a sound plan, so their needs have no cycle. */
function inOrder(parts: readonly Task[]): Task[] {
  const first = parts.find(({ needs = [] }) => !parts.some(({ id }) => needs.includes(id)));
  return first ? [first, ...inOrder(parts.filter((part) => part !== first))] : [];
}

const leftBehind = (work: string, files: readonly string[], why: string): RunEvent => ({
  type: "note.made",
  text: `Unfinished work was left out, in files that ${why}: ${listed(files)}. See it with: git show ${work.slice(0, 12)}`,
});

/** Adds a part's share to the work that its next call starts from. A tester gets only the tests, which must fail. */
export async function takeOverWork(run: Run, entry: TaskState, role: "tester" | "worker"): Promise<void> {
  const { task, addedAt } = entry;
  const key = shareKey(task.id, addedAt);
  const share = shareSchema.optional().parse(run.state.steps.get(key));
  if (!share) return;
  const isTest = matcher(task.tests ?? []);
  const isSource = (file: string) => matcher(task.files)(file) && !isTestFile(file);
  const taken = share.files.filter((file) => role === "worker" || (isTest(file) && !isSource(file)));
  if (taken.length === 0) return;

  const { repo, workspace } = run.services;
  const { tip } = run.state;
  const { base, files } = await changeOf(run, share.work);
  const others = files.filter((path) => !taken.includes(path)).map((path) => ({ path, from: base }));
  const own = others.length > 0 ? await repo.amend(share.work, others) : share.work;
  const worktree = await workspace.acquire(tip, "read", run.signal);
  try {
    const fits = (entry.work === null || (await worktree.apply(entry.work)).ok) && (await worktree.apply(own)).ok;
    const outcome: RunEvent = fits
      ? { type: "work.saved", task: task.id, commit: await worktree.capture(tip, `wip: ${task.id}`) }
      : leftBehind(share.work, taken, "have changed in other ways since");
    const value = { ...share, files: share.files.filter((file) => !taken.includes(file)) };
    run.record(outcome, { type: "step.recorded", key, value });
  } finally {
    await worktree.release();
  }
}
