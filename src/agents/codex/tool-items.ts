import * as z from "zod";
import { fields, maybe, parseObject, textOf } from "../json.js";
import { withoutShell } from "../shell-effect.js";
import { type OpenTools, shellCall, type ToolCall, toolCall } from "../tools.js";

const change = z.object({
  path: z.string(),
  diff: z.string().catch(""),
  kind: maybe(z.object({ move_path: maybe(z.string()) })),
});

const toolItem = z.object({
  type: z.string(),
  id: z.string(),
  status: maybe(z.string()),
  command: maybe(z.string()),
  aggregatedOutput: maybe(z.string()),
  exitCode: maybe(z.number()),
  changes: maybe(z.array(change)),
  tool: maybe(z.string()),
  arguments: maybe(fields),
  query: maybe(z.string()),
  path: maybe(z.string()),
  result: z.unknown().optional(),
});

const rawItem = z.object({
  type: z.string(),
  call_id: z.string(),
  name: maybe(z.string()),
  arguments: maybe(z.string()),
  input: maybe(z.string()),
  output: z.unknown().optional(),
});

const MOST_REMEMBERED = 256;

/** Codex's tool calls. Items tell of most; only the model's raw items tell of those that the sandbox refused. */
export function toolItems(tools: OpenTools) {
  /** Raw calls that no item has told of yet. */
  const unseen = new Map<string, ToolCall>();
  /** Commands that handed control back. They count as running while the model only waits for them. */
  const handedBack = new Map<string, string>();

  function moveOn(): void {
    for (const [id, output] of handedBack) tools.end(id, `${output}\nStill running.`.trim(), false);
    handedBack.clear();
  }

  function item(value: unknown, completed: boolean): boolean {
    const parsed = toolItem.safeParse(value).data;
    const call = parsed && callOf(parsed);
    if (!parsed || !call) return false;
    const { id, status, exitCode, aggregatedOutput, result } = parsed;
    unseen.delete(id);
    if (!completed || tools.has(id)) tools.start(id, call);
    if (completed) {
      handedBack.delete(id);
      const output = (aggregatedOutput ?? textOf(result)) + (exitCode ? `\nExit code ${exitCode}` : "");
      tools.end(id, output, Boolean(exitCode) || status === "failed" || status === "declined");
    }
    return true;
  }

  function raw(value: unknown): void {
    const parsed = rawItem.safeParse(value).data;
    if (!parsed) return;
    const id = parsed.call_id;
    if (!parsed.type.endsWith("_output")) {
      const call = rawCallOf(parsed);
      if (!call) return;
      moveOn();
      if (unseen.size >= MOST_REMEMBERED) unseen.clear();
      if (!tools.has(id)) unseen.set(id, call);
      return;
    }
    const output = textOf(parsed.output);
    // The head holds a chunk id and a time, which differ between repeats.
    const body = output.replace(/^(?:Chunk ID|Wall time|Exit code):.*?\nOutput:\n/s, "");
    const refused = unseen.get(id);
    unseen.delete(id);
    if (refused) {
      tools.start(id, refused);
      tools.end(id, body, !/^(Process exited with code|Exit code:) 0$/m.test(output));
    } else if (tools.has(id)) handedBack.set(id, body);
  }

  return { item, raw, moveOn };
}

function callOf(item: z.infer<typeof toolItem>): ToolCall | undefined {
  switch (item.type) {
    case "commandExecution":
      return shellCall("shell", withoutShell(item.command ?? ""));
    case "fileChange": {
      const changes = item.changes ?? [];
      const paths = changes.flatMap(({ path, kind }) => (kind?.move_path ? [path, kind.move_path] : [path]));
      return toolCall("apply_patch", "edit", { paths, patch: changes.map(({ diff }) => diff).join("\n") });
    }
    case "webSearch":
      return toolCall("web_search", "search", { query: item.query });
    case "imageView":
      return toolCall("view_image", "read", { path: item.path });
    case "mcpToolCall":
    case "collabAgentToolCall":
      return toolCall(item.tool ?? item.type, "other", item.arguments ?? {});
    default:
      return undefined;
  }
}

function rawCallOf({ name, arguments: json, input }: z.infer<typeof rawItem>): ToolCall | undefined {
  const args = parseObject(json ?? "") ?? {};
  if (name === "apply_patch") {
    const patch = input ?? textOf(args.input);
    const paths = [...patch.matchAll(/^\*\*\* (?:\w+ File|Move to): (.+)$/gm)].map((match) => match[1]);
    return toolCall(name, "edit", { paths, patch });
  }
  if (name !== "exec_command" && name !== "shell" && name !== "shell_command") return undefined;
  return shellCall("shell", withoutShell([args.cmd ?? args.command ?? []].flat().join(" ")));
}
