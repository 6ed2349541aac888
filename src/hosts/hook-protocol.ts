// What a host and `gaffer check --hook` say to each other. Claude Code and Codex share one format, and the files in
// assets/hooks speak it for pi and opencode. It is read without zod, which takes longer to load than a whole hook may.
import { isAbsolute } from "node:path";
import { UsageError } from "../system/errors.js";
import { isRecord, parsedJson } from "../system/json.js";

export const HOST_NAMES = ["codex", "claude", "pi", "opencode"] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** How long a host is told to wait for each event. */
export const HOST_SECONDS = { SessionStart: 60, UserPromptSubmit: 60, Stop: 600 } as const;

export interface HookEvent {
  name: keyof typeof HOST_SECONDS;
  conversation: string;
  cwd: string;
  /** A SessionStart in the midst of a conversation. */
  isCompaction: boolean;
  /** A Stop while subagents are still at work. Another follows when they are done. */
  awaitsSubagents: boolean;
}

export interface HookAnswer {
  /** Why the agent has to go on. */
  toAgent?: string;
  toUser?: string;
}

/** Null for an event that is none of this hook's business, such as a subagent's. */
export function readEvent(text: string): HookEvent | null {
  const event = parsedJson(text);
  const refusal = (fault: string) =>
    new UsageError(
      `The event on standard input ${fault}.`,
      "`gaffer setup` installs this hook. By hand, leave out --hook.",
    );
  if (!isRecord(event)) throw refusal("is not a JSON object");
  const { hook_event_name: name, session_id: conversation, cwd, background_tasks: tasks } = event;
  if (typeof name !== "string") throw refusal('has no "hook_event_name"');
  if (event.agent_id || (name !== "SessionStart" && name !== "UserPromptSubmit" && name !== "Stop")) return null;
  // Claude Code reports the end of a background command as a prompt. What that command wrote is the agent's.
  if (typeof event.prompt === "string" && event.prompt.startsWith("<task-notification>")) return null;
  if (typeof conversation !== "string" || conversation === "") throw refusal('has no "session_id"');
  if (typeof cwd !== "string" || !isAbsolute(cwd)) throw refusal('has no full path in "cwd"');
  return {
    name,
    conversation,
    cwd,
    isCompaction: event.source === "compact",
    awaitsSubagents: Array.isArray(tasks) && tasks.some((task) => isRecord(task) && task.type === "subagent"),
  };
}

/** Always JSON or nothing: hosts put other text into the agent's context. */
export function writeAnswer({ toAgent, toUser }: HookAnswer): string {
  if (!toAgent && !toUser) return "";
  return `${JSON.stringify({ ...(toAgent && { decision: "block", reason: toAgent }), systemMessage: toUser })}\n`;
}
