import type { Run } from "../../engine/run.js";
import { dollars, markedDollars } from "../../run/policy/budget.js";
import { isSettled, type TaskState } from "../../run/state.js";
import { countText, durationText } from "../../run/views/format.js";
import type { Line } from "../../run/views/narration.js";
import { oneLine } from "../../system/text.js";
import { followRun, paintLine } from "./progress.js";
import { painterFor } from "./style.js";

const FRAME_MS = 120;
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const MOST_TASKS = 8;
// With wrapping off, a line takes one row however wide its characters are, so the panel can be erased exactly.
const [NO_WRAP, WRAP] = ["\u001b[?7l", "\u001b[?7h"];

/** A panel at the foot of the terminal, redrawn in place. What has happened scrolls by above it. */
export class LiveView {
  /** What the user has typed so far, or null where they cannot type. */
  typed: string | null = null;
  private readonly out = process.stderr;
  private readonly paint = painterFor(this.out);
  private readonly doing = new Map<string, string>();
  private readonly stops: (() => void)[];
  private rows = 0;

  constructor(private readonly run: Run) {
    const timer = setInterval(() => this.draw(), FRAME_MS);
    const stopActivity = run.subscribe((event) => {
      if (event.type === "activity") this.doing.set(event.actor, event.text);
      else if (event.type === "phase.entered") this.doing.clear();
      else if (event.type === "attempt.started") this.doing.delete(event.task);
      else if (event.type === "task.landed") this.doing.delete("landing");
      else if (event.type === "call.finished") this.forgetCall(event.call);
    });
    this.stops = [() => clearInterval(timer), stopActivity, followRun(run, (line) => this.print(line))];
  }

  print(line: Line): void {
    this.draw(`${paintLine(line, this.paint)}\n`);
  }

  close(): void {
    for (const stop of this.stops) stop();
    this.out.write(this.eraser());
  }

  draw(above = ""): void {
    const lines = this.panel().slice(-Math.max(2, (this.out.rows || 24) - 1));
    this.out.write(`${this.eraser()}${above}${NO_WRAP}${lines.join("\n")}${WRAP}`);
    this.rows = lines.length;
  }

  private forgetCall(call: number): void {
    const { role = "", purpose = "" } = this.run.state.calls.get(call)?.start ?? {};
    for (const actor of [role, purpose]) this.doing.delete(actor);
  }

  private eraser(): string {
    return `\r${this.rows > 1 ? `\u001b[${this.rows - 1}A` : ""}\u001b[J`;
  }

  private panel(): string[] {
    const { paint, run } = this;
    const { phase, spend, limits, tasks } = run.state;
    const width = (this.out.columns || 80) - 1;
    const entries = [...tasks.values()];
    const spent =
      spend.costUsd === null
        ? "cost unknown"
        : `${markedDollars(spend.costUsd, spend.estimatedUsd)} of ${dollars(limits.costUsd)}`;
    const tokens = `${countText(spend.inputTokens + spend.outputTokens)} tokens`;
    const facts = [
      ...(entries.length > 0 ? [`${entries.filter(isSettled).length}/${entries.length} tasks`] : []),
      spent,
      tokens,
      durationText(run.clock.read()),
    ];
    const spinner = paint("cyan", SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length] ?? "");
    const firstOpen = entries.findIndex((entry) => !isSettled(entry));
    const from = Math.max(0, Math.min(firstOpen < 0 ? entries.length : firstOpen - 1, entries.length - MOST_TASKS));
    const others = [...this.doing].filter(([actor]) => !tasks.has(actor));
    const hint = paint("dim", "type to steer · status · pause · stop");
    const heading = run.signal.aborted ? "stopping" : oneLine(phase ?? "starting");
    const room = Math.max(10, width - heading.length - 4);
    const fitting = facts.join(" · ").length > room ? facts.filter((fact) => fact !== tokens) : facts;
    return [
      "",
      `${spinner} ${paint("bold", heading)}  ${oneLine(fitting.join(" · "), room)}`,
      ...entries.slice(from, from + MOST_TASKS).map((entry) => this.taskRow(entry, width)),
      ...others.map(
        ([actor, text]) =>
          `  ${paint("cyan", "▸")} ${actor}  ${paint("dim", oneLine(text, Math.max(10, width - actor.length - 6)))}`,
      ),
      ...(this.typed === null
        ? []
        : [this.typed === "" ? `> ${hint}\r\u001b[2C` : `> ${this.typed.slice(-(width - 3))}`]),
    ];
  }

  private taskRow({ task, state, attempts }: TaskState, width: number): string {
    const { paint } = this;
    const marks = {
      pending: paint("dim", "○"),
      running: paint("cyan", "▸"),
      done: paint("green", "✓"),
      failed: paint("red", "✗"),
      skipped: paint("yellow", "-"),
    };
    const name = `${task.id}${attempts > 1 ? ` (attempt ${attempts})` : ""}`;
    const about = (state === "running" && this.doing.get(task.id)) || task.goal;
    return `  ${marks[state]} ${name}  ${paint("dim", oneLine(about, Math.max(10, width - name.length - 6)))}`;
  }
}
