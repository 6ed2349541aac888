import type { AgentEvent, ToolStep } from "../../agents/events.js";
import { createLoopDetector } from "../../agents/loops/detector.js";
import type { Limits } from "../../config/schema.js";
import type { CallEnd } from "../records.js";

const WRAP_UP_AT = 0.7;
const WRAP_UP_AFTER_TOOLS = 80;
const WRAP_UP =
  "Your context is filling up. Finish the step you are on, leave the files in a sound state, and give your answer, saying what is left.";

export type Intervention = { steer: string } | { end: CallEnd } | null;

/** Watches one call for loops, a filling context and silence. Time comes from outside. */
export class Watchdog {
  private readonly loops;
  private tools = 0;
  private toolsRunning = 0;
  private knowsWindow = false;
  private hasWarnedOfContext = false;
  private lastSign: number;
  private lastStep: number;

  constructor(
    private readonly limits: Limits,
    readOnly: boolean,
    now: number,
  ) {
    this.loops = createLoopDetector({ shouldWrite: !readOnly });
    this.lastSign = now;
    this.lastStep = now;
  }

  observe(event: AgentEvent, now: number): Intervention {
    this.lastSign = now;
    if (event.type !== "alive" && event.type !== "log") this.lastStep = now;
    if (event.type === "tool_start") this.toolsRunning++;
    if (event.type === "tool") return this.afterTool(event);
    if (event.type !== "usage" || !event.contextWindow) return null;
    this.knowsWindow = true;
    return event.inputTokens + event.outputTokens >= WRAP_UP_AT * event.contextWindow ? this.wrapUp() : null;
  }

  /** A tool call that still runs is not silence. It has a longer cap, which a server's chatter does not renew. */
  check(now: number): Intervention {
    const { idleSeconds, checkSeconds } = this.limits;
    const timeout = (detail: string): Intervention => ({ end: { kind: "failed", how: "timeout", detail } });
    if (this.toolsRunning === 0) {
      return now - this.lastSign > idleSeconds * 1000
        ? timeout(`The agent was silent for ${idleSeconds} seconds.`)
        : null;
    }
    if (now - this.lastStep <= checkSeconds * 1000) return null;
    return timeout(
      `A command ran for ${checkSeconds} seconds without returning. Start no server or watcher in the foreground.`,
    );
  }

  private afterTool(step: ToolStep): Intervention {
    this.toolsRunning = Math.max(0, this.toolsRunning - 1);
    const verdict = this.loops.observe(step);
    if (verdict === "stop") return { end: { kind: "failed", how: "loop", detail: this.loops.reason } };
    if (verdict === "warn") return { steer: this.loops.reason };
    return ++this.tools >= WRAP_UP_AFTER_TOOLS && !this.knowsWindow ? this.wrapUp() : null;
  }

  private wrapUp(): Intervention {
    if (this.hasWarnedOfContext) return null;
    this.hasWarnedOfContext = true;
    return { steer: WRAP_UP };
  }
}
