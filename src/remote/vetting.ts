// What the coordinator checks for itself in a worker's reply.

import { rejectionOf } from "../engine/attempt/attempt.js";
import { scanWork } from "../engine/attempt/leaks.js";
import type { RejectionReason } from "../engine/attempt/reason.js";
import { failedCommit } from "../engine/attempt/reason.js";
import { outOfScope } from "../engine/attempt/scope.js";
import type { AttemptSpec, Verdict } from "../engine/attempt/types.js";
import type { RunServices } from "../engine/services.js";
import { Change } from "../gates/change.js";
import { RecoverableError } from "../system/errors.js";
import { Git } from "../system/git/command.js";
import { readCommit, writeCommit } from "../system/git/commits.js";
import { absentLfsFiles } from "../system/git/lfs.js";
import type { Parcel } from "../system/git/remote.js";
import { bullets, oneLine } from "../system/text.js";
import { type CommitPolicy, hasCommitHooks } from "../workspace/commit-policy.js";
import type { GitOutcome } from "../workspace/types.js";
import { commitsInReply, type Reply } from "./documents.js";

const unsound = (what: string): RecoverableError =>
  new RecoverableError(
    `A worker's reply was refused: ${what}.`,
    "See that every worker runs this version of gaffer and that nobody else writes to the remote, then",
  );

/** Every commit that a reply names must have come with it, and be one commit on the attempt's base. */
export async function requireOwnWork({ repo }: RunServices, reply: Reply, parcel: Parcel, base: string): Promise<void> {
  for (const commit of new Set(commitsInReply(reply))) {
    if (commit === base) continue;
    if (!parcel.commits.includes(commit)) throw unsound("it names a commit that did not come with it");
    if ((await repo.git(["rev-parse", `${commit}^@`])) !== base)
      throw unsound(`${commit.slice(0, 12)} is not on the commit that it was given`);
  }
}

/** A commit holds only a pointer to a Git LFS file, whose content would be lost with the worker. */
async function requireContent({ repo }: RunServices, base: string, commit: string): Promise<void> {
  const absent = await absentLfsFiles(repo, base, commit);
  if (absent.length === 0) return;
  const files = bullets(absent.map(({ path, object }) => `${oneLine(path)}: ${object}`));
  throw new RecoverableError(
    `The content of these files is only on their worker, since gaffer does not carry Git LFS objects:\n${files}`,
    `Copy each from the .git folder of the worker's clone to the same place in ${repo.gitDir}, then`,
  );
}

/** Has each accepted commit meet this machine's secrets, protected paths and hooks, and makes it again as the user's own. */
export class Vetting {
  /** Hooks run for one commit at a time, however many workers answer at once. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly services: RunServices,
    private readonly policy: CommitPolicy,
  ) {}

  async of(spec: AttemptSpec, verdict: Verdict, signal: AbortSignal): Promise<Verdict> {
    const { services } = this;
    const { base, role } = spec;
    if (verdict.kind === "red" && role !== "tester") throw unsound("it gives tests for a worker's attempt");
    if (verdict.kind !== "accepted") return verdict;
    const { acceptance } = verdict;
    if (role !== "worker" || acceptance.base !== base) throw unsound("it answers another order");
    // Only what has run on this machine may become a baseline.
    const accepted = { ...verdict, results: [] };
    if (acceptance.commit === base) return accepted;
    const reject = async (refusal: RejectionReason, work: string): Promise<Verdict> => ({
      kind: "rejected",
      rejection: await rejectionOf(services, refusal, base, work),
      passed: verdict.passed,
    });

    const sent = await this.inspect(spec, acceptance.commit);
    if (sent.refusal) return reject(sent.refusal, sent.keepable);
    await requireContent(services, base, acceptance.commit);
    const made = await this.remake(spec, acceptance.commit, signal);
    if (!made.ok) return reject(failedCommit(services.secrets.mask(made.output)), acceptance.commit);
    const isSame = (await services.repo.treeOf(made.commit)) === (await services.repo.treeOf(acceptance.commit));
    const { files, refusal, keepable } = isSame ? sent : await this.inspect(spec, made.commit);
    if (refusal) return reject(refusal, keepable);
    return { ...accepted, acceptance: { ...acceptance, commit: made.commit, files } };
  }

  private async inspect({ base }: AttemptSpec, commit: string) {
    const { services } = this;
    const change = new Change(services, base, commit);
    const files = await change.files();
    const { keepable, refusal: leak } = await scanWork(services, base, commit);
    const refusal = leak ?? (await outOfScope(change, ["**"], files));
    return { files, keepable, refusal };
  }

  private async remake(
    { base }: AttemptSpec,
    sent: string,
    signal: AbortSignal,
  ): Promise<GitOutcome<{ commit: string }>> {
    const { repo, workspace, secrets } = this.services;
    const { configuredHooks, hooks, signs } = this.policy;
    const git = new Git(repo.root);
    const message = secrets.mask((await readCommit(git, sent)).message);
    if (!configuredHooks && !hasCommitHooks(hooks))
      return {
        ok: true,
        commit: await writeCommit(git, await repo.treeOf(sent), { parents: [base], message, signed: signs }),
      };

    const made = this.turn.then(async () => {
      const worktree = await workspace.acquire(sent, "work", signal);
      try {
        const setup = await worktree.refresh(signal);
        return setup.ok ? await worktree.commit(sent, base, message, signal) : setup;
      } finally {
        await worktree.release();
      }
    });
    this.turn = made.catch(() => {});
    return made;
  }
}
