// Git exits with 1 whichever hook refused. Its trace2 events say which one it was.
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import type { Env } from "./command.js";

const childEvent = z.object({
  event: z.enum(["child_start", "child_exit"]),
  /** One git process. Those that a hook starts write to the same file. */
  sid: z.string(),
  child_id: z.number(),
  hook_name: z.string().optional(),
  code: z.number().optional(),
});

/** Runs one git command with `env` added, and names the hook that failed or never ended, if any. */
export async function traceHooks<T>(run: (env: Env) => Promise<T>): Promise<{ result: T; failedHook?: string }> {
  const folder = await mkdtemp(join(tmpdir(), "gaffer-trace-"));
  const file = join(folder, "events");
  try {
    const result = await run({ GIT_TRACE2_EVENT: file });
    return { result, failedHook: failedHookIn(await readFile(file, "utf8").catch(() => "")) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function failedHookIn(trace: string): string | undefined {
  const events = trace
    .split("\n")
    .filter((line) => line.startsWith('{"event":"child_') && line.endsWith("}"))
    .flatMap((line) => childEvent.safeParse(JSON.parse(line)).data ?? []);
  const own = events.filter(({ sid }) => sid === events[0]?.sid);
  const passed = new Set(own.filter(({ code }) => code === 0).map(({ child_id }) => child_id));
  return own.find(({ hook_name, child_id }) => hook_name && !passed.has(child_id))?.hook_name;
}
