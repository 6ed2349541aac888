import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import * as z from "zod";
import type { RunState } from "../run/state.js";
import { gafferPath } from "../system/project-files.js";
import type { PlanView } from "./api.js";

const MOST_RFC_BYTES = 1024 * 1024;
const filedRfc = z.object({ name: z.string().regex(/^RFC-[\w-]+\.md$/) });

/** The end of a file, marked where it is not the whole. Null where it cannot be read. */
export function tailOf(path: string, mostBytes: number): string | null {
  let file: number | undefined;
  try {
    file = openSync(path, "r");
    const { size } = fstatSync(file);
    const buffer = Buffer.alloc(Math.min(size, mostBytes));
    const text = buffer.toString("utf8", 0, readSync(file, buffer, 0, buffer.length, size - buffer.length));
    return size > mostBytes ? `[the first ${size - mostBytes} bytes are only in ${path}]\n${text}` : text;
  } catch {
    return null;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

/** The RFC that was filed for the question with this key, if one was. */
export function rfcOf(root: string, state: RunState, key: string): PlanView["rfcs"][number] | null {
  const name = key.startsWith("rfc:") && filedRfc.safeParse(state.steps.get(key)).data?.name;
  const text = name && tailOf(gafferPath(root, "rfc", name), MOST_RFC_BYTES);
  return name && text ? { name, text } : null;
}

export const planView = (root: string, state: RunState): PlanView => ({
  plan: state.plan && {
    ...state.plan,
    // After a split or a re-plan, the tasks are no longer those that were adopted.
    tasks: [...state.tasks.values()].map(({ task }) => task),
  },
  rfcs: [...state.steps.keys()].flatMap((key) => rfcOf(root, state, key) ?? []),
});
