import { isRecord } from "../system/json.js";
import { fingerprint } from "../system/text.js";
import type { AgentEvent, ToolStep } from "./events.js";
import { shellEffect } from "./shell-effect.js";

export interface ToolCall {
  name: string;
  kind: ToolStep["kind"];
  args: Record<string, unknown>;
  /** It changes a file, if it works. */
  writes: boolean;
}

const MOST_OPEN = 256;
const LONGEST_TEXT = 8000;
const REFUSED = /read-only file system|operation not permitted|permission denied/i;

/** Only the command is kept: its description and time limit vary between repeats. */
export const shellCall = (name: string, command: string): ToolCall => ({
  name,
  args: { command },
  ...shellEffect(command),
});

export const toolCall = (name: string, kind: ToolStep["kind"], args: Record<string, unknown>): ToolCall => ({
  name,
  kind,
  args,
  writes: kind === "edit",
});

/** The tool calls under way, so that each `tool_start` gets exactly one `tool`. */
export class OpenTools {
  private readonly calls = new Map<string, ToolCall>();

  constructor(
    private readonly emit: (event: AgentEvent) => void,
    private readonly readOnly: boolean,
  ) {}

  has(id: string): boolean {
    return this.calls.has(id);
  }

  /** Starts a call, or fills in one that has started. */
  start(id: string, call: ToolCall): void {
    const isNew = !this.calls.has(id);
    if (isNew && this.calls.size >= MOST_OPEN) this.endAll();
    const args = shortenFields(call.args);
    this.calls.set(id, { ...call, args });
    if (isNew) this.emit({ type: "tool_start", name: call.name, args });
  }

  end(id: string, output: string, error: boolean): void {
    const call = this.calls.get(id);
    if (!call) return;
    this.calls.delete(id);
    const { name, kind, args, writes } = call;
    const result = shorten(output);
    // In `sed -i … && npm test` the write stands though the tests fail.
    const wrote = !error || (kind === "execute" && !this.readOnly && !REFUSED.test(result));
    this.emit({ type: "tool", name, kind, args, result, error, changed: writes && wrote });
  }

  /** Ends the calls whose results will never come. */
  endAll(): void {
    for (const id of [...this.calls.keys()]) this.end(id, "The call ended with no result.", true);
  }
}

/** Both ends of a long text. The fingerprint keeps texts apart that differ only in the middle. */
function shorten(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const half = LONGEST_TEXT / 2;
  const short = `${text.slice(0, half)}\n[… cut, ${fingerprint(text.slice(half, -half))} …]\n${text.slice(-half)}`;
  // A copy, since a slice would keep the whole text alive.
  return Buffer.from(short).toString();
}

const shortenFields = (record: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, shortenValue(value)]));

export function shortenValue(value: unknown): unknown {
  if (typeof value === "string") return shorten(value);
  if (Array.isArray(value)) return value.map(shortenValue);
  return isRecord(value) ? shortenFields(value) : value;
}
