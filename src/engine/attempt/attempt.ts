import { assertDiskSpace } from "../../checks/disk-space.js";
import { loadGrammarsAhead } from "../../languages/symbols/parse.js";
import type { Rejection } from "../../run/records.js";
import { UsageError } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import { normaliseOutput } from "../../system/normalise.js";
import { clip, fingerprint } from "../../system/text.js";
import type { Worktree } from "../../workspace/types.js";
import { makeCall } from "../calls/call.js";
import type { CallChannel } from "../calls/types.js";
import type { RunServices } from "../services.js";
import { blockerOf, failedCall, questionOf } from "./answer.js";
import { captureWork } from "./capture.js";
import { scanWork } from "./leaks.js";
import type { RejectionReason, Step } from "./reason.js";
import type { AttemptSpec, Verdict } from "./types.js";
import { verdictOn } from "./verdict.js";
import { messagesOf } from "./wording.js";

/** Base commit and task in, candidate commit and verdict out. It makes at most one agent call, and moves no ref. */
export async function attempt(services: RunServices, spec: AttemptSpec, link: CallChannel): Promise<Verdict> {
  const worktree = await services.workspace.acquire(spec.base, spec.clean ? "clean" : "work", link.signal);
  let isUnsaved = false;
  const report: CallChannel["report"] = (progress) => {
    link.report(progress);
    if (progress.type === "began" || progress.type === "saved") isUnsaved = progress.type === "began";
  };
  try {
    return await attemptIn(worktree, services, spec, { ...link, report });
  } catch (error) {
    if (isUnsaved) worktree.abandon();
    throw error;
  } finally {
    await worktree.release();
  }
}

async function attemptIn(
  worktree: Worktree,
  services: RunServices,
  spec: AttemptSpec,
  link: CallChannel,
): Promise<Verdict> {
  const { base, task, work } = spec;
  const reject = async (refusal: RejectionReason, commit: string): Promise<Verdict> => ({
    kind: "rejected",
    rejection: await rejectionOf(services, refusal, base, commit),
  });
  const isLaidOver = async (commit: string | null | undefined) =>
    !commit || (await services.repo.isAncestor(commit, base)) || (await worktree.apply(commit)).ok;

  if (!(await isLaidOver(spec.from))) {
    if ("conclusion" in work) return reject(CONFLICT, base);
    await isLaidOver(spec.frozen?.commit);
  }
  if ("call" in work) await prepare(worktree, services, spec, link);
  // The gates will need them, and there is nothing else to do while the agent works.
  loadGrammarsAhead(task.files);
  const end = "call" in work ? await makeCall(services, work.call, worktree, link) : work.conclusion;

  // Whatever a worker's answer leads to, this may be the commit that lands.
  const [message] = spec.role !== "tester" && end.kind === "answered" ? messagesOf(services.run, spec, end.answer) : [];
  const { candidate, refusal: unfit } = await captureWork(services, worktree, task, base, message);
  failpoint("work captured");
  const { keepable, refusal: leak } = await scanWork(services, base, candidate);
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
  const passed = new Set<Step>(["answer", "secrets"]);
  const verdict = await verdictOn({ services, spec, worktree, link, answer, passed }, candidate);
  if ("gate" in verdict) passed.delete(verdict.gate);
  return { ...("gate" in verdict ? await reject(verdict, candidate) : verdict), passed: [...passed] };
}

/** Dependencies that cannot be installed for earlier work are the worker's to mend. For the base, they are not. */
async function prepare(worktree: Worktree, services: RunServices, spec: AttemptSpec, link: CallChannel): Promise<void> {
  const setup = await worktree.refresh(link.signal);
  if (setup.ok || spec.from !== null) return;
  throw new UsageError(
    `The project's dependencies could not be installed:\n${services.secrets.mask(setup.output).slice(-1500)}`,
    "Mend that, or correct `setup` in .gaffer/config.json for a new run.",
  );
}

export const CONFLICT: RejectionReason = {
  gate: "checks",
  detail: "It conflicts with a task that has landed since it began. Make the change again on the code as it is now.",
  prune: true,
};

export async function rejectionOf(
  services: RunServices,
  refusal: RejectionReason,
  base: string,
  work: string,
): Promise<Rejection> {
  const { gate, detail, identity = [detail], brokeTests = false, prune = false, putBack = [] } = refusal;
  const { repo, secrets } = services;
  assertDiskSpace(services, detail);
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
    failedIn: refusal.failedIn?.slice(0, 50),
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
