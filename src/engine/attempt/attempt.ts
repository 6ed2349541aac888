import { UsageError } from "../../core/errors.js";
import { blockerOf, failedCall, questionOf } from "../../core/gates/answer.js";
import type { Gate, Refusal } from "../../core/gates/refusal.js";
import { normaliseOutput } from "../../core/loops/normalise.js";
import type { Rejection } from "../../core/run/records.js";
import { clip, fingerprint } from "../../core/text.js";
import { failpoint } from "../../ports/failpoints.js";
import type { Worktree } from "../../ports/workspace/types.js";
import type { Bench } from "../bench.js";
import { makeCall } from "../calls/call.js";
import type { Link } from "../calls/types.js";
import { requireRoom } from "../room.js";
import { captureWork } from "./capture.js";
import { scanWork } from "./leaks.js";
import type { AttemptSpec, Verdict } from "./types.js";
import { verdictOn } from "./verdict.js";

/** Base commit and task in, candidate commit and verdict out. It makes at most one agent call, and moves no ref. */
export async function attempt(bench: Bench, spec: AttemptSpec, link: Link): Promise<Verdict> {
  const worktree = await bench.workspace.acquire(spec.base, spec.clean ? "clean" : "work", link.signal);
  let isUnsaved = false;
  const report: Link["report"] = (progress) => {
    link.report(progress);
    if (progress.type === "began" || progress.type === "saved") isUnsaved = progress.type === "began";
  };
  try {
    return await attemptIn(worktree, bench, spec, { ...link, report });
  } catch (error) {
    if (isUnsaved) worktree.abandon();
    throw error;
  } finally {
    await worktree.release();
  }
}

async function attemptIn(worktree: Worktree, bench: Bench, spec: AttemptSpec, link: Link): Promise<Verdict> {
  const { base, task, work } = spec;
  const reject = async (refusal: Refusal, commit: string): Promise<Verdict> => ({
    kind: "rejected",
    rejection: await rejectionOf(bench, refusal, base, commit),
  });
  const isLaidOver = async (commit: string | null | undefined) =>
    !commit || (await bench.repo.isAncestor(commit, base)) || (await worktree.apply(commit)).ok;

  if (!(await isLaidOver(spec.from))) {
    if ("conclusion" in work) return reject(CONFLICT, base);
    await isLaidOver(spec.frozen?.commit);
  }
  if ("call" in work) await prepare(worktree, bench, spec, link);
  const end = "call" in work ? await makeCall(bench, work.call, worktree, link) : work.conclusion;

  const { candidate, refusal: unfit } = await captureWork(bench, worktree, task, base);
  failpoint("work captured");
  const { keepable, refusal: leak } = await scanWork(bench, base, candidate);
  const loss = leak ?? unfit;
  // Finished work that has lost a file must never be saved as if it were whole.
  if (loss && end.kind === "answered" && end.answer.status !== "NEEDS_CONTEXT") return reject(loss, keepable);
  if ("call" in work) link.report({ type: "saved", commit: keepable });

  if (end.kind === "service" || end.kind === "stopped") return { kind: "interrupted" };
  if (end.kind === "failed") {
    // Whether an overflow is continued or counted is for the run to say.
    return end.how === "context" && "call" in work ? { kind: "interrupted" } : reject(failedCall(end), keepable);
  }
  const { answer } = end;
  if (answer.status === "NEEDS_CONTEXT") return { kind: "asks", question: questionOf(answer) };
  if (answer.status === "BLOCKED")
    return reject({ gate: "answer", detail: `The ${spec.role} is blocked: ${blockerOf(answer)}` }, candidate);

  link.signal.throwIfAborted();
  const passed = new Set<Gate>(["answer", "secrets"]);
  const verdict = await verdictOn({ bench, spec, worktree, link, answer, passed }, candidate);
  if ("gate" in verdict) passed.delete(verdict.gate);
  return { ...("gate" in verdict ? await reject(verdict, candidate) : verdict), passed: [...passed] };
}

/** Dependencies that cannot be installed for earlier work are the worker's to mend. For the base, they are not. */
async function prepare(worktree: Worktree, bench: Bench, spec: AttemptSpec, link: Link): Promise<void> {
  const setup = await worktree.refresh(link.signal);
  if (setup.ok || spec.from !== null) return;
  throw new UsageError(
    `The project's dependencies could not be installed:\n${bench.secrets.mask(setup.output).slice(-1500)}`,
    "Mend that, or correct `setup` in .gaffer/config.json for a new run.",
  );
}

export const CONFLICT: Refusal = {
  gate: "checks",
  detail: "It conflicts with a task that has landed since it began. Make the change again on the code as it is now.",
  prune: true,
};

export async function rejectionOf(bench: Bench, refusal: Refusal, base: string, work: string): Promise<Rejection> {
  const { gate, detail, identity = [detail], brokeTests = false, prune = false, putBack = [] } = refusal;
  const { repo, secrets } = bench;
  requireRoom(bench, detail);
  const files = work === base ? [] : (await repo.diff(base, work)).changes.map(({ path }) => path);
  const kept = files.length > 0 ? work : null;
  return {
    gate,
    detail: clip(secrets.mask(detail), 8000),
    error: fingerprint([gate, ...identity.map(normaliseOutput).sort()].join("\n")),
    files,
    brokeTests,
    prune,
    thaw: refusal.thaw,
    work: kept,
    retryFrom:
      kept && putBack.length > 0
        ? await repo.amend(
            kept,
            putBack.map((path) => ({ path, from: base })),
          )
        : kept,
  };
}
