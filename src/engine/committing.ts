// Stops a run, before it spends money, where git would refuse its commits whatever their code.
import * as z from "zod";
import { commitMessages } from "../run/commit-message.js";
import { messageForm } from "../run/wording.js";
import { CommitFault, withAcceptedMessage } from "../workspace/commit-fault.js";
import { type CommitPolicy, hasCommitHooks, readCommitPolicy } from "../workspace/commit-policy.js";
import { tryHooks } from "../workspace/trial-commit.js";
import { writeAsUser } from "../workspace/users-git.js";
import { baselineAt } from "./baseline.js";
import { Halt } from "./halt.js";
import type { Run } from "./run.js";

const TRIED = "commit tried";

export class CommitHalt extends Halt {}

/** Runs whose commits meet no hook and no signer. */
const unhindered = new WeakSet<Run>();

/** Tries a commit of the branch's tip, until one has gone through. */
export async function requireCommittable(run: Run): Promise<void> {
  if (run.state.steps.has(TRIED) || unhindered.has(run)) return;
  const policy = await readCommitPolicy(run.services.repo);
  if (!policy.signs && !hasHooks(policy)) {
    unhindered.add(run);
    return;
  }
  await run.step(TRIED, z.null(), async () => {
    try {
      await tryCommit(run, policy);
    } catch (error) {
      if (!(error instanceof CommitFault)) throw error;
      // A hook often runs the project's checks, and the run may be there to mend those.
      const mayBeTheGoal = error.kind === "hook" && (await baselineAt(run, run.state.tip)).some(({ ok }) => !ok);
      if (!mayBeTheGoal) await haltUnlessGuided(run, TRIED, error);
    }
    return null;
  });
}

/** Returns only where a worker could mend the fault, and the user has asked for that since the run stopped on it. */
export async function haltUnlessGuided(run: Run, key: string, fault: CommitFault): Promise<void> {
  if (fault.kind === "hook" || fault.kind === "tool") {
    const { guidance } = run.state;
    const known = await run.step(`blocked:commit:${key}`, z.number(), () => guidance.length);
    if (guidance.length > known) return;
  }
  const kept = key === TRIED ? "" : "\nThe work is kept, and a resume commits it with no new agent call.";
  const detail = run.services.secrets.mask(fault.problem) + kept;
  throw new CommitHalt({ kind: "blocked", blocker: { reason: "environment", detail, cure: fault.remedy } });
}

const hasHooks = ({ configuredHooks, hooks }: CommitPolicy) => configuredHooks || hasCommitHooks(hooks);

async function tryCommit(run: Run, policy: CommitPolicy): Promise<void> {
  const { services, state, signal } = run;
  run.show("baseline", "trying a commit");
  const worktree = await services.workspace.acquire(state.tip, "work", signal);
  try {
    const { path, env, checkout } = worktree;
    const options = {
      timeoutMs: services.limits.checkSeconds * 1000,
      registry: services.files.processes,
      sandbox: services.sandbox,
    };
    const site = { repo: services.repo, path, env, checkout, policy, options, signal };
    if (policy.signs) await writeAsUser(site, await services.repo.treeOf(state.tip), { parents: [], message: "Trial" });
    // A failing `setup` is reported, with its own cure, before the first worker is called.
    if (!hasHooks(policy) || !(await worktree.refresh(signal)).ok) return;
    await withAcceptedMessage(await likelyMessages(run), async (message) => {
      const fault = await tryHooks(site, state.tip, message);
      if (fault) throw fault;
    });
  } finally {
    await worktree.release();
  }
}

/** A worker can copy the style of the last subject, but cannot know a ticket number that the goal does not give. */
async function likelyMessages({ id, state, services }: Run): Promise<string[]> {
  const { goal } = state.start;
  const last = await services.repo.git(["log", "-1", "--no-merges", "--no-show-signature", "--format=%s", state.tip]);
  const proposed = [undefined, /\d/.test(last) ? undefined : last, goal];
  return commitMessages({ goal, proposed, summary: "A trial.", run: id, task: "trial", form: messageForm(state) });
}
