import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { Halt } from "../../engine/halt.js";
import type { Stage, StageOutcome } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import type { RunState } from "../../run/state.js";
import { buildReport } from "../../run/views/report.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { askAgent, carryOutTask, checkTip, remember, throughJson } from "./abilities.js";
import { callable, requireArguments, words } from "./arguments.js";
import type { Artifacts, PipelineStage, StageContext } from "./types.js";

/** How long a stage has to heed its signal, before the run stops without it. */
const GRACE_MS = 2000;
const ENGINE = Symbol("engine");

const resultSchema = z.object({
  status: z.enum(["completed", "failed", "skipped"]),
  artifacts: z.record(z.string(), z.unknown()).default({}),
  durationMs: z.number().optional(),
});
const keyed = z.object({ key: words });
const askArguments = keyed.extend({ question: words, options: z.array(words) });

/** Copies, so that no stage can change the run's state. */
export const artifactsOf = ({ stages }: RunState): Record<string, Artifacts> =>
  structuredClone(Object.fromEntries([...stages].map(([name, { artifacts }]) => [name, artifacts])));

/** One entry into a custom stage: all that it has the engine do passes through here. */
class Visit {
  /** The stop that a call met. It holds even if the stage catches it, or a question could be taken for a failure. */
  halt: Halt | null = null;
  private readonly pending = new Set<Promise<unknown>>();
  private writing: Promise<unknown> = Promise.resolve();
  private isOver = false;

  constructor(readonly run: Run) {}

  /** The stage does not end before this work has. */
  perform<T>(work: () => T | Promise<T>): Promise<T> {
    const result = this.admit(work);
    const settled = result.catch(() => {}).finally(() => this.pending.delete(settled));
    this.pending.add(settled);
    return result;
  }

  /** Only one team may work on the branch at a time. */
  performInTurn<T>(work: () => Promise<T>): Promise<T> {
    const before = this.writing;
    const result = this.perform(() => before.then(() => this.admit(work)));
    this.writing = result.catch(() => {});
    return result;
  }

  async admit<T>(work: () => T | Promise<T>): Promise<T> {
    if (this.isOver) throw new UsageError("This stage has ended.", "Await every call on ctx before the stage returns.");
    if (this.halt) throw this.halt;
    this.run.signal.throwIfAborted();
    try {
      return await work();
    } catch (error) {
      if (error instanceof Halt) this.halt ??= error;
      throw error;
    }
  }

  async end(): Promise<void> {
    while (this.pending.size > 0) await Promise.all(this.pending);
    this.isOver = true;
  }
}

function contextOf(visit: Visit, stage: string): StageContext & { [ENGINE]: Visit } {
  const { run } = visit;
  const failures = run.state.stages.get(stage)?.failures ?? 0;
  const own = (kind: string, key: string) => {
    requireArguments(`ctx.${kind}`, keyed, { key });
    return `stage:${JSON.stringify(stage)}:${kind}:${key}`;
  };
  return {
    goal: run.state.start.goal,
    cwd: run.services.repo.root,
    signal: run.signal,
    artifacts: Object.fromEntries(Object.entries(artifactsOf(run.state)).filter(([name]) => name !== stage)),
    failures,
    // The work is the stage's own and may never end, so the run does not wait for it.
    step: (key, work) =>
      visit.admit(() => {
        requireArguments("ctx.step", z.object({ work: callable }), { work });
        return remember(run, own("step", key), work);
      }),
    agent: (key, request) => visit.perform(() => askAgent(run, { key: own("agent", key), stage, failures }, request)),
    task: (task) => visit.performInTurn(() => carryOutTask(run, stage, task)),
    check: (command) => visit.perform(() => checkTip(run, stage, command)),
    ask: (key, question, options = []) =>
      visit.perform(() => {
        requireArguments("ctx.ask", askArguments, { key, question, options });
        return run.ask(own("ask", key), { kind: "context", text: question, options: [...options] });
      }),
    report: () => structuredClone(buildReport(run.state, true)),
    [ENGINE]: visit,
  };
}

/** Runs one of the engine's stages for a custom stage that wraps it. */
export function runWithin(ctx: StageContext, stage: (run: Run) => Promise<StageOutcome>): Promise<StageOutcome> {
  const visit: unknown = Object(ctx)[ENGINE];
  if (visit instanceof Visit) return visit.performInTurn(() => stage(visit.run));
  throw new UsageError(
    "A built-in stage runs only in a pipeline.",
    "Give it to runPipeline, or the ctx that your stage got.",
  );
}

export const customStage = (stage: PipelineStage): Stage => ({
  name: stage.name,
  async run(run) {
    run.signal.throwIfAborted();
    const visit = new Visit(run);
    const over = new AbortController();
    const givenUp = once(run.signal, "abort", over).then(() => sleep(GRACE_MS, null, over));
    const outcome = await Promise.race([outcomeOf(run, stage, contextOf(visit, stage.name)), givenUp]);
    over.abort();
    await visit.end();
    // A stage that returns early because of its signal has not done its work.
    if (run.signal.aborted || !outcome) throw run.signal.reason;
    if (visit.halt) throw visit.halt;
    return outcome;
  },
});

async function outcomeOf(run: Run, stage: PipelineStage, ctx: StageContext): Promise<StageOutcome> {
  try {
    if (await stage.canSkip?.(ctx)) return { status: "skipped", artifacts: {} };
    const result = resultSchema.safeParse(throughJson(await stage.run(ctx)));
    if (result.success) return result.data;
    throw new Error('It must return { status: "completed" | "failed" | "skipped", artifacts: { … } }.');
  } catch (error) {
    return { status: "failed", artifacts: { error: run.services.secrets.mask(messageOf(error)) } };
  }
}
