import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSpec } from "../config/schema.js";
import { messageOf } from "../system/errors.js";
import { readLines } from "../system/process/lines.js";
import { spawnTree } from "../system/process/supervisor.js";
import type { Exit, ProcessTree } from "../system/process/types.js";
import { clip } from "../system/text.js";
import { type Adapter, type AgentOutcome, type Driver, GRACE_MS } from "./driver.js";
import type { AgentEvent } from "./events.js";
import { exitFailure, failure, unreadableUsage } from "./failures.js";
import { parseObject } from "./json.js";
import { OpenTools } from "./tools.js";
import type { AgentRequest, AgentSession } from "./types.js";
import { countable, isReadable, type Usage } from "./usage.js";

const INTERRUPT_MS = 400;
// Parsing a line takes many times its size.
const LONGEST_LINE = 8 * 1024 * 1024;
const LONGEST_LOG_LINE = 8000;
// An agent may ask for ever and read no reply.
const MOST_UNREAD = 32 * 1024 * 1024;
const STDERR_KEPT = 1500;

/** One call's process, from its start until all that it started is gone. */
export class Session implements AgentSession {
  readonly done: Promise<void>;
  private readonly driver: Driver;
  private readonly tools: OpenTools;
  private readonly gone = new AbortController();
  private tree: ProcessTree | undefined;
  /** Steers that came before the prompt was handed over. */
  private waiting: string[] | undefined = [];
  private over = false;
  private greeted: boolean;
  private lostCount = false;
  private stderr = "";

  constructor(
    adapter: Adapter,
    private readonly agent: AgentSpec,
    private readonly request: AgentRequest,
    private readonly emit: (event: AgentEvent) => void,
  ) {
    setMaxListeners(0, this.gone.signal);
    this.tools = new OpenTools(emit, request.readOnly);
    this.driver = adapter({
      agent,
      request,
      emit: (event) => (event.type === "usage" ? this.meter(event) : emit(event)),
      tools: this.tools,
      gone: this.gone.signal,
      send: (message) => this.send(message),
      finish: (outcome) => this.finish(outcome),
      after: (ms, action) => this.after(ms, action),
    });
    this.greeted = !this.driver.greet;
    this.done = this.run()
      .catch((error: unknown) => this.fail(error))
      .finally(() => this.gone.abort());
  }

  steer = (text: string): boolean => {
    if (this.over || !this.driver.steer) return false;
    if (this.waiting) this.waiting.push(text);
    else this.driver.steer(text);
    return true;
  };

  stop = (): Promise<void> => {
    const canInterrupt = !this.over && !this.waiting && this.driver.interrupt;
    this.over = true;
    if (canInterrupt) this.driver.interrupt?.();
    this.endAfter(canInterrupt ? INTERRUPT_MS : 0);
    return this.done;
  };

  private async run(): Promise<void> {
    const { agent, request, driver } = this;
    const launch = await driver.launch?.();
    if (this.over) return;
    const tree = spawnTree([...agent.command, ...(launch?.args ?? [])], {
      cwd: request.cwd,
      env: { ...agent.env, ...request.env, ...launch?.env },
      registry: request.registry,
      sandbox: request.sandbox,
    });
    this.tree = tree;
    readLines(tree.stdout, (line) => this.guard(() => this.readOutput(line)), LONGEST_LINE);
    readLines(tree.stderr, (line) => this.guard(() => this.readError(line)), LONGEST_LINE);
    this.converse(tree).catch((error: unknown) => this.fail(error));
    this.conclude(await tree.exited);
  }

  private async converse(tree: ProcessTree): Promise<void> {
    if (this.driver.greet) await this.driver.greet();
    this.greeted = true;
    if (this.over) return;
    await this.driver.begin(tree);
    const waiting = this.waiting ?? [];
    this.waiting = undefined;
    for (const text of waiting) this.steer(text);
  }

  private conclude(exit: Exit): void {
    this.gone.abort();
    this.driver.onExit?.(exit);
    this.finish(exitFailure(this.agent, exit, this.stderr, this.greeted));
  }

  private readOutput(line: string): void {
    const message = parseObject(line);
    if (!message) this.driver.readOther?.(line);
    if (!message || !this.driver.read(message)) this.log(line);
  }

  private meter(usage: Usage): void {
    const counted = countable(usage);
    if (counted) this.emit(counted);
    if (this.lostCount || isReadable(usage)) return;
    this.lostCount = true;
    void this.stop();
    // Even after an answer: an agent may always tell its usage last.
    this.emit(unreadableUsage(this.agent));
  }

  private readError(line: string): void {
    this.stderr = `${this.stderr}\n${line.slice(-STDERR_KEPT)}`.slice(-STDERR_KEPT);
    this.driver.readError?.(line);
    this.log(line);
  }

  private log(line: string): void {
    if (line.length <= LONGEST_LOG_LINE) this.emit(line.trim() ? { type: "log", line } : { type: "alive" });
    // A copy, since a slice would keep the whole line alive.
    else this.emit({ type: "log", line: Buffer.from(clip(line, LONGEST_LOG_LINE)).toString() });
  }

  private send(message: unknown): void {
    const stdin = this.tree?.stdin;
    if (!stdin || stdin.writableEnded || stdin.writableLength > MOST_UNREAD) return;
    // Some line readers break at these two, which JSON leaves raw.
    const line = JSON.stringify(message).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
    stdin.write(`${line}\n`);
  }

  private finish(outcome: AgentOutcome): void {
    const wanted = !this.over;
    this.over = true;
    if (!this.driver.keepsInput) this.tree?.stdin.end();
    // An agent that has failed may yet tell what it spent. One that keeps its input has had its grace.
    const graced = outcome.type === "error" && this.driver.keepsInput;
    this.endAfter(graced ? 0 : GRACE_MS);
    this.guard(() => this.tools.endAll());
    if (wanted) this.guard(() => this.emit(outcome));
  }

  private fail(error: unknown): void {
    if (!this.over) this.finish(failure(this.agent, "fatal", messageOf(error)));
  }

  /** A fault in handling the agent's output ends the call, not gaffer. */
  private guard(action: () => void): void {
    try {
      action();
    } catch (error) {
      this.fail(error);
    }
  }

  private endAfter(ms: number): void {
    this.after(ms, () => void this.tree?.end());
  }

  private after(ms: number, action: () => void): void {
    sleep(ms, undefined, { signal: this.gone.signal }).then(
      () => this.guard(action),
      () => undefined,
    );
  }
}
