import { setTimeout as sleep } from "node:timers/promises";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { detach } from "../app/detach.js";
import { requirePipeline } from "../app/pipelines.js";
import { answerRun, resumeRun } from "../app/resume.js";
import { say } from "../app/say.js";
import { UsageError } from "../core/errors.js";
import type { Run } from "../engine/run.js";
import type { Problem } from "./api.js";
import type { RunCache } from "./run-cache.js";

const MOST_BODY_BYTES = 256 * 1024;
const LET_GO_WITHIN_MS = 10_000;

const amount = z.number().positive().exactOptional();
const sayBody = z.strictObject({ text: z.string() });
const answerBody = z.strictObject({ text: z.string(), key: z.string().min(1) });
const resumeBody = z.strictObject({
  text: z.string().optional(),
  limits: z.strictObject({ costUsd: amount, tokens: amount, minutes: amount }).optional(),
});

async function bodyOf<T>(context: Context, schema: z.ZodType<T>): Promise<T> {
  const { data, error } = schema.safeParse(await context.req.json().catch(() => undefined));
  if (error) throw new UsageError(`The request is not valid.\n${z.prettifyError(error)}`, "Nothing was changed.");
  return data;
}

/** The routes that act on a run. Each does what the command of its name does. */
export function controls(cwd: string, runs: RunCache): Hono {
  /** The run goes on in a process of its own, so closing the dashboard never stops it. */
  async function goOn(id: string, open: () => Promise<Run>): Promise<void> {
    // A run shows its question a moment before its process lets go of it.
    const isLettingGo = ({ isLive, state } = runs.get(id)) => isLive && state.stop !== null;
    for (const deadline = Date.now() + LET_GO_WITHIN_MS; isLettingGo() && Date.now() < deadline; ) await sleep(50);
    // A library's run has stages that no other process knows. That must be found before anything is recorded.
    await requirePipeline(runs.get(id).state);
    const run = await open();
    await runs.whileHandingOver(id, () => detach(run));
  }

  const tooLong = { problem: "That text is too long.", cure: "Put it in a file, and name the file." };
  return new Hono()
    .post("*", bodyLimit({ maxSize: MOST_BODY_BYTES, onError: (context) => context.json<Problem>(tooLong, 413) }))
    .post("/:id/say", async (context) => {
      const { id } = runs.get(context.req.param("id"));
      return context.json(await say(cwd, id, (await bodyOf(context, sayBody)).text));
    })
    .post("/:id/answer", async (context) => {
      const { id } = runs.get(context.req.param("id"));
      const { text, key } = await bodyOf(context, answerBody);
      await goOn(id, () => answerRun({ cwd, run: id, text, question: key }));
      return context.json({ run: id, reply: "Answered." });
    })
    .post("/:id/resume", async (context) => {
      const { id } = runs.get(context.req.param("id"));
      const { text, limits } = await bodyOf(context, resumeBody);
      const wasDone = runs.get(id).state.stop?.kind === "done";
      // Guidance must not be taken as the answer to a question that the user may not have seen.
      await goOn(id, () => resumeRun({ cwd, run: id, text, limits, mayAnswer: false }));
      return context.json({ run: id, reply: wasDone ? "It is finished already." : "Resumed." });
    });
}
