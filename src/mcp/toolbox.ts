import {
  type CallToolResult,
  CLIENT_CAPABILITIES_META_KEY,
  type McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { explain } from "../app/explain.js";
import { refuseInsideRun } from "../app/inside-run.js";
import { locate } from "../system/git/locate.js";
import { AskFirst, type User, userBehind } from "./user.js";

export interface Call {
  /** The top of the user's checkout. */
  root: string;
  gitDir: string;
  user: User;
  /** Aborts when the client gives up on the call. */
  signal: AbortSignal;
  /** Tells a client that asked for progress what is being done. */
  progress(step: string): void;
}

interface Tool<Shape extends z.ZodRawShape> {
  description: string;
  input: Shape;
  /** Only such a tool serves an agent that gaffer started. */
  readOnly?: boolean;
}

const capabilitiesSchema = z.object({ elicitation: z.object({ form: z.unknown(), url: z.unknown() }).partial() });

export class Toolbox {
  constructor(
    private readonly server: McpServer,
    private readonly cwd: string,
  ) {}

  /** An argument that the tool does not know is an error, so that `yes: true` is refused and not just ignored. */
  add<Shape extends z.ZodRawShape>(
    name: string,
    { description, input, readOnly = false }: Tool<Shape>,
    handle: (input: z.output<z.ZodObject<Shape, z.core.$strict>>, call: Call) => object | Promise<object>,
  ): void {
    const schema = z.strictObject(input);
    const inputSchema: z.ZodType = schema;
    const annotations = { readOnlyHint: readOnly, destructiveHint: false };
    this.server.registerTool(name, { description, inputSchema, annotations }, async (args, context) => {
      if (!readOnly) refuseInsideRun(this.cwd);
      const { root, gitDir } = await locate(this.cwd);
      const user = userBehind(context, this.canShowForms(context));
      const call = { root, gitDir, user, signal: context.mcpReq.signal, progress: progressTo(context) };
      try {
        return asResult(await handle(schema.parse(args), call));
      } catch (error) {
        if (error instanceof AskFirst) return error.request;
        throw explain(error, "Tell the user. `gaffer status` shows where a run stands.");
      }
    });
  }

  /** Newer clients state their capabilities with each request, and older ones once. */
  private canShowForms({ mcpReq }: ServerContext): boolean {
    const envelope: Record<string, unknown> = mcpReq.envelope ?? {};
    const stated = envelope[CLIENT_CAPABILITIES_META_KEY] ?? this.server.server.getClientCapabilities();
    const modes = capabilitiesSchema.safeParse(stated).data?.elicitation;
    return modes !== undefined && (modes.form !== undefined || modes.url === undefined);
  }
}

function progressTo({ mcpReq }: ServerContext): Call["progress"] {
  const progressToken = mcpReq._meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined) return;
    const params = { progressToken, progress: ++progress, message };
    // It fails only when the client has gone.
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
  };
}

const asResult = (document: object): CallToolResult => ({
  content: [{ type: "text", text: JSON.stringify(document) }],
});
