import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type * as z from "zod";
import { type Answer, type Parsed, parseWith } from "../../agents/answers.js";
import type { Conclusion } from "../../run/records.js";
import { paragraphs, section } from "../../system/template.js";
import { clip } from "../../system/text.js";
import type { WorktreeUse } from "../../workspace/types.js";
import { blockerOf, questionOf } from "../attempt/answer.js";
import type { Run } from "../run.js";
import { makeCall } from "./call.js";
import { admitCall, type CallOrder, linkTo, promptOf } from "./dispatch.js";

export interface Consultation<Own> extends CallOrder {
  fields: z.ZodObject & z.ZodType<Own>;
  /** The commit that the role sees: the branch's tip by default, and null for an empty folder. */
  at?: string | null;
  /** `work` for a role that needs the project's dependencies. */
  use?: WorktreeUse;
  /** Puts more for the role to read into its folder. Returns the function that takes it out again. */
  furnish?(folder: string): () => void;
  /** For a role whose NEEDS_CONTEXT must not stop the run. */
  mayAsk?: boolean;
  /** For a judge, whose BLOCKED may mean "this must not pass": whether its answer says why. */
  objects?(own: Own): boolean;
  /** Asks once more where the answer cannot be used, and says why. The word ends the second call's key. */
  secondTry?: "again" | "retry";
}

type Advice<Own> = Parsed<Own & Pick<Answer, "summary">>;

/**
 * Asks a read-only role, in a worktree whose changes are thrown away. Service errors are waited out, its
 * questions go to the user, and its concerns to the report. After a restart, its recorded answer comes back.
 */
export async function consult<Own extends object>(run: Run, order: Consultation<Own>): Promise<Advice<Own>> {
  const first = await ask(run, order);
  if (first.ok || !order.secondTry) return first;
  const prompt = async () =>
    paragraphs(await promptOf(order), section("Your last answer could not be used", first.problem));
  return ask(run, { ...order, key: `${order.key}:${order.secondTry}`, prompt });
}

async function ask<Own extends object>(run: Run, order: Consultation<Own>): Promise<Advice<Own>> {
  for (let asked = 0; ; asked++) {
    const key = asked === 0 ? order.key : `${order.key}:after-question-${asked}`;
    const end = await conclusionOf(run, { ...order, key });
    if (end.kind === "failed") return { ok: false, problem: end.detail };

    const { answer } = end;
    if (answer.status === "NEEDS_CONTEXT" && order.mayAsk !== false) {
      run.ask(key, questionOf(answer));
      continue;
    }
    const own = parseWith<Own>(order.fields, answer);
    if (answer.status === "BLOCKED" && !(own.ok && order.objects?.(own.value)))
      return { ok: false, problem: `The ${order.role} is blocked: ${clip(blockerOf(answer), 2000)}` };
    if (!own.ok) return own;
    const bare =
      answer.status === "DONE_WITH_CONCERNS" && order.role !== "scout" && order.role !== "reviewer"
        ? [{ concern: answer.summary }]
        : [];
    for (const concern of answer.concerns?.length ? answer.concerns : bare) run.raise(concern);
    return { ok: true, value: { ...own.value, summary: answer.summary } };
  }
}

async function conclusionOf(run: Run, order: Consultation<unknown>): Promise<Conclusion> {
  for (;;) {
    const conclusion = run.state.conclusions.get(order.key);
    if (conclusion) return conclusion;
    const spec = await admitCall(run, order, true);
    const link = linkTo(run, order, spec);
    const place = await placeFor(run, order, link.signal);
    let clear: (() => void) | undefined;
    try {
      clear = order.furnish?.(place.path);
      await makeCall(run.services, spec, place, link);
    } finally {
      clear?.();
      await place.release();
    }
  }
}

async function placeFor(run: Run, { at = run.state.tip, use = "read" }: Consultation<unknown>, signal: AbortSignal) {
  if (at !== null) return run.services.workspace.acquire(at, use, signal);
  const path = mkdtempSync(join(tmpdir(), "gaffer-"));
  return { path, env: {}, release: async () => rmSync(path, { recursive: true, force: true }) };
}
