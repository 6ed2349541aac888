import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { createServer } from "node:net";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { messageOf } from "../../system/errors.js";
import { isRecord } from "../../system/json.js";
import { readLines } from "../../system/process/lines.js";
import type { AgentIO, Launch } from "../driver.js";
import type { AgentError } from "../events.js";
import { failure, kindOfProviderError, SHORT_WAIT_MS } from "../failures.js";
import { maybe, parseObject } from "../json.js";
import type { RpcError } from "../rpc.js";
import type { AgentRequest } from "../types.js";
import { figure, figures, unlessZero } from "../usage.js";
import type { Dialect } from "./dialect.js";

const HOST = "127.0.0.1";
const LONGEST_LAG_MS = 2000;

const step = z.object({
  type: z.literal("step-finish"),
  id: z.string(),
  cost: figure,
  tokens: figures({
    input: figure,
    output: figure,
    reasoning: figure,
    cache: figures({ read: figure, write: figure }),
  }),
});
const retry = z.object({ type: z.literal("retry"), message: z.string(), next: z.number() });
const sessionError = z.object({
  name: z.string(),
  data: z.object({ message: z.string().catch(""), statusCode: maybe(z.number()) }),
});
const modelLimit = maybe(z.object({ limit: z.object({ context: z.number().positive() }) }));
const modelCatalog = z
  .object({ providers: z.array(z.object({ id: z.string(), models: z.record(z.string(), modelLimit) })) })
  .catch({ providers: [] });
const busEvent = z.object({
  type: z.string(),
  properties: z.object({ part: maybe(step), status: maybe(retry), error: maybe(sessionError) }),
});

/**
 * What opencode needs beyond ACP, over which it tells of usage only at the end and waits out a limit in silence.
 * It also serves its events on loopback, and those tell both.
 */
export class Opencode implements Dialect {
  readonly joinsPrompts = true;
  counted = false;
  /** The last provider error, with the status that ACP leaves out. */
  private error: AgentError | undefined;
  private readonly password = randomUUID();
  private port = 0;
  private lastStep = "";
  private listening = false;
  private idle = false;
  private contextWindow: number | undefined;

  constructor(private readonly link: AgentIO) {}

  async launch(): Promise<Launch> {
    const { agent, request } = this.link;
    const inherited = { ...process.env, ...agent.env, ...request.env }.OPENCODE_CONFIG_CONTENT;
    this.port = await freePort();
    return {
      args: [...(agent.command.includes("acp") ? [] : ["acp"]), "--pure", "--hostname", HOST, `--port=${this.port}`],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify(configFor(request, parseObject(inherited ?? "") ?? {})),
        OPENCODE_DB: ":memory:",
        OPENCODE_SERVER_USERNAME: "opencode",
        OPENCODE_SERVER_PASSWORD: this.password,
        PWD: request.cwd,
      },
    };
  }

  /** Settles once the events flow, or it is clear that they won't: the call works without them. */
  async opened({ model }: { model: string | undefined }): Promise<void> {
    const [events, catalog] = await Promise.all([this.open("/event"), this.open("/config/providers")]);
    const { providers } = modelCatalog.parse(catalog && (await json(catalog).catch(() => undefined)));
    const [provider, ...id] = (model ?? "").split("/");
    this.contextWindow = providers.find((each) => each.id === provider)?.models[id.join("/")]?.limit.context;
    if (!events) return;
    this.listening = true;
    readLines(events, (line) => this.read(line)).catch((error: unknown) =>
      this.link.finish(failure(this.link.agent, "fatal", messageOf(error))),
    );
  }

  /** The events come by another way than ACP's replies, and may lag behind them. */
  whenCaughtUp(action: () => void, waited = 0): void {
    if (!this.listening || this.idle || waited >= LONGEST_LAG_MS) action();
    else this.link.after(20, () => this.whenCaughtUp(action, waited + 20));
  }

  ended(_usage: unknown, error: RpcError | undefined): AgentError | undefined {
    return error && this.error;
  }

  private async open(route: string): Promise<IncomingMessage | undefined> {
    const { request, gone } = this.link;
    const path = `${route}?directory=${encodeURIComponent(request.cwd)}`;
    const options = {
      host: HOST,
      port: this.port,
      path,
      auth: `opencode:${this.password}`,
      agent: false,
      signal: gone,
    };
    // Every run would wait for it to load.
    const { get } = await import("node:http");
    return new Promise((resolve) => {
      get(options, (response) => {
        response.on("error", () => {});
        resolve(response.statusCode === 200 ? response : undefined);
      }).on("error", () => resolve(undefined));
    });
  }

  private read(line: string): void {
    const { agent, emit, finish } = this.link;
    const event = busEvent.safeParse(parseObject(line.replace(/^data:/, ""))).data;
    if (!event) return;
    const { part, status, error } = event.properties;
    if (event.type === "session.status" || event.type === "session.idle") this.idle = event.type === "session.idle";
    if (part && part.id !== this.lastStep) {
      const { input, output, reasoning, cache } = part.tokens;
      this.lastStep = part.id;
      this.counted = true;
      const inputTokens = input + cache.read + cache.write;
      const { contextWindow } = this;
      emit({
        type: "usage",
        inputTokens,
        cachedInputTokens: cache.read,
        cacheWriteTokens: cache.write,
        outputTokens: output + reasoning,
        costUsd: unlessZero(part.cost),
        contextWindow,
      });
    }
    if (status) {
      const wait = status.next - Date.now();
      const kind = kindOfProviderError(undefined, status.message) === "transient" ? "transient" : "rate_limit";
      if (wait > SHORT_WAIT_MS) finish(failure(agent, kind, status.message, wait));
      else emit({ type: "log", line: `retrying: ${status.message}` });
    }
    if (error) {
      const { message, statusCode } = error.data;
      this.error = failure(agent, kindOfProviderError(statusCode, message), message);
    }
  }
}

/** An agent of gaffer's own, since its permissions outrank those in the user's and the project's config. */
function configFor({ readOnly, webSearch, model }: AgentRequest, inherited: Record<string, unknown>): object {
  const looking = ["read", "grep", "glob", "list", "external_directory", "doom_loop"];
  const allowed = [...looking, ...(webSearch ? ["webfetch", "websearch"] : []), ...(readOnly ? [] : ["bash"])];
  const permission = {
    "*": "deny",
    ...Object.fromEntries(allowed.map((tool) => [tool, "allow"])),
    // gaffer answers by the file's place.
    edit: readOnly ? "deny" : "ask",
  };
  const section = (key: string) => (isRecord(inherited[key]) ? inherited[key] : {});
  return {
    ...inherited,
    ...(model && { model }),
    share: "disabled",
    snapshot: false,
    default_agent: "gaffer",
    agent: { ...section("agent"), gaffer: { mode: "primary", permission }, title: { disable: true } },
    mcp: { ...section("mcp"), gaffer: { enabled: false } },
    experimental: { ...section("experimental"), continue_loop_on_deny: true },
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, HOST);
  await once(server, "listening");
  const address = server.address();
  await once(server.close(), "close");
  return isRecord(address) ? Number(address.port) : 0;
}
