import type { Run } from "../engine/run.js";
import type { RunOptions } from "../run/records.js";
import { GitRemote } from "../system/git/remote.js";
import { type CommitPolicy, readCommitPolicy } from "../workspace/commit-policy.js";
import { remoteRefsOf } from "./documents.js";
import { HURRIED_MS, Temporal } from "./temporal/client.js";
import { queueFor } from "./temporal/protocol.js";

const SILENT_FOR_MS = 3000;

/** Hears what is waited for, where that takes a while. */
export type OnWait = (text: string) => void;

type Addresses = NonNullable<RunOptions["remote"]>;

/** The way to the workers. */
export interface RemoteConnection {
  temporal: Temporal;
  remote: GitRemote;
  queue: string;
  policy: CommitPolicy;
  /** The run's refs that an earlier coordinator left on the remote. */
  leftRefs: readonly string[];
}

/** Sees that the server, the remote and a worker all answer. */
export async function reachWorkers(
  run: Run,
  { address, gitUrl }: Addresses,
  signal: AbortSignal,
  onWait?: OnWait,
): Promise<RemoteConnection> {
  const { repo } = run.services;
  const waitFor = <T>(what: string, work: Promise<T>): Promise<T> => {
    const timer = setTimeout(() => onWait?.(`Waiting for ${what}.`), SILENT_FOR_MS);
    return work.finally(() => clearTimeout(timer));
  };
  const temporal = await waitFor(`Temporal at ${address}`, Temporal.connect(address, signal));
  try {
    const remote = new GitRemote(repo, gitUrl);
    const leftRefs = await waitFor(`the git remote ${gitUrl}`, remote.refsUnder(remoteRefsOf(run.id), signal));
    // The remote's own workers come before those that serve any.
    const queue = await waitFor(
      `a worker that serves ${gitUrl}. Workers that have just left take a minute or two to rule out`,
      temporal.liveQueue(gitUrl, [queueFor(gitUrl), queueFor()], signal),
    );
    // It proves the right to push, and while it stands the history is not sent again with each order.
    await waitFor(
      `the history to reach ${gitUrl}`,
      remote.push(new Map([[`${remoteRefsOf(run.id)}base`, run.state.tip]]), signal),
    );
    return { temporal, remote, queue, policy: await readCommitPolicy(repo), leftRefs };
  } catch (error) {
    await temporal.close();
    throw error;
  }
}

/** Enough to call attempts off, for which no worker need answer. Gives up soon. */
export async function reachToCancel(run: Run, { address, gitUrl }: Addresses): Promise<RemoteConnection> {
  const { repo } = run.services;
  const patience = new AbortController();
  const connecting = Temporal.connect(address, patience.signal);
  // Only now, since loading the SDK may itself take seconds.
  setTimeout(() => patience.abort(), HURRIED_MS).unref();
  const remote = new GitRemote(repo, gitUrl);
  const [temporal, leftRefs, policy] = await Promise.all([
    connecting,
    // Agents can be stopped without the remote.
    remote.refsUnder(remoteRefsOf(run.id), patience.signal).catch(() => []),
    readCommitPolicy(repo),
  ]);
  return { temporal, remote, queue: queueFor(gitUrl), policy, leftRefs };
}
