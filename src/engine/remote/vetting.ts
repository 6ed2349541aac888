// What the coordinator checks for itself in a worker's reply.
import { Setback } from "../../core/errors.js";
import { judgeScope } from "../../core/gates/scope.js";
import { Git } from "../../ports/git/command.js";
import { readCommit, writeCommit } from "../../ports/git/commits.js";
import type { Parcel } from "../../ports/git/remote.js";
import { rejectionOf } from "../attempt/attempt.js";
import { scanWork } from "../attempt/leaks.js";
import type { AttemptSpec, Verdict } from "../attempt/types.js";
import type { Bench } from "../bench.js";
import { commitsInReply, type Reply } from "./documents.js";

const unsound = (what: string): Setback =>
  new Setback(
    `A worker's reply was refused: ${what}.`,
    "See that every worker runs this version of gaffer and that nobody else writes to the remote, then",
  );

/** Every commit that a reply names must have come with it, and be one commit on the attempt's base. */
export async function requireOwnWork({ repo }: Bench, reply: Reply, parcel: Parcel, base: string): Promise<void> {
  for (const commit of new Set(commitsInReply(reply))) {
    if (commit === base) continue;
    if (!parcel.commits.includes(commit)) throw unsound("it names a commit that did not come with it");
    if ((await repo.git(["rev-parse", `${commit}^@`])) !== base)
      throw unsound(`${commit.slice(0, 12)} is not on the commit that it was given`);
  }
}

/** An accepted commit meets this machine's secrets and protected paths too, and is made again as the user's own. */
export async function vetted(bench: Bench, spec: AttemptSpec, verdict: Verdict, signs: boolean): Promise<Verdict> {
  const { repo, config } = bench;
  const { base, task, role, baseline } = spec;
  if (verdict.kind === "red" && role !== "tester") throw unsound("it gives tests for a worker's attempt");
  if (verdict.kind !== "accepted") return verdict;
  const { acceptance, results } = verdict;
  const commands = (checks: typeof results) => JSON.stringify(checks.map(({ command }) => command));
  if (role !== "worker" || acceptance.base !== base) throw unsound("it answers another order");
  if (commands(results) !== commands(baseline)) throw unsound("it lacks the results of the run's checks");
  if (acceptance.commit === base) return verdict;

  const files = (await repo.diff(base, acceptance.commit)).changes.map(({ path }) => path);
  const { keepable, refusal: leak } = await scanWork(bench, base, acceptance.commit);
  const refusal = leak ?? judgeScope({ ...task, files: ["**", ...files] }, files, [], config.protected).refusal;
  if (refusal) return { kind: "rejected", rejection: await rejectionOf(bench, refusal, base, keepable) };

  const git = new Git(repo.root);
  const { message } = await readCommit(git, acceptance.commit);
  const commit = await writeCommit(git, await repo.treeOf(acceptance.commit), {
    parents: [base],
    message,
    signed: signs,
  });
  return { ...verdict, acceptance: { ...acceptance, commit, files } };
}
