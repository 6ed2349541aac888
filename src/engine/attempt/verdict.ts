import { failpoint } from "../../system/failpoints.js";
import { withAcceptedMessage } from "../../workspace/commit-fault.js";
import type { AttemptContext } from "./context.js";
import { passGates } from "./gates.js";
import { scanWork } from "./leaks.js";
import type { RejectionReason } from "./reason.js";
import { failedCommit } from "./reason.js";
import { judgeTests } from "./tests-first.js";
import type { Verdict } from "./types.js";
import { messagesOf } from "./wording.js";

/** Takes a candidate through the gates, and commits it if it passes them all. */
export async function verdictOn(context: AttemptContext, candidate: string): Promise<Verdict | RejectionReason> {
  const { services, spec, worktree, link, answer } = context;
  if (spec.role === "tester") return judgeTests(context, candidate);

  const verdict = await passGates(context, candidate, { isAsCaptured: true });
  if ("gate" in verdict || verdict.kind !== "accepted" || candidate === spec.base) return verdict;
  link.signal.throwIfAborted();
  // It was captured with its message, so only a hook or a signature could add anything.
  if (await worktree.isCommitPlain()) return verdict;

  const made = await withAcceptedMessage(messagesOf(services.run, spec, answer), (message) =>
    worktree.commit(candidate, spec.base, message, link.signal),
  );
  failpoint("work committed");
  if (!made.ok) return failedCommit(services.secrets.mask(made.output));
  if ((await services.repo.treeOf(made.commit)) === (await services.repo.treeOf(candidate))) {
    return { ...verdict, acceptance: { ...verdict.acceptance, commit: made.commit } };
  }
  // A hook changed the files, and what lands must be what was judged.
  for (const gate of context.passed) if (gate !== "answer" && gate !== "secrets") context.passed.delete(gate);
  const hooked = await services.repo.diff(candidate, made.commit);
  const task = { ...spec.task, files: [...spec.task.files, ...hooked.changes.map(({ path }) => path)] };
  return (
    (await scanWork(services, spec.base, made.commit)).refusal ??
    passGates({ ...context, spec: { ...spec, task } }, made.commit)
  );
}
