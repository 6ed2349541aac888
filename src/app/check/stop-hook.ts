// An agent's stop hook: what changed since its conversation began is judged each time that it wants to stop.
import { join } from "node:path";
import { Git } from "../../system/git/command.js";
import { snapshotCommit } from "../../system/git/commits.js";
import type { Repo } from "../../system/git/types.js";
import { isRecord, parsedJson } from "../../system/json.js";
import { writeWhole } from "../../system/project-files.js";
import { fingerprint } from "../../system/text.js";
import { textOf } from "../../workspace/files.js";
import { checkSides } from "./check.js";
import { storeOf } from "./store.js";
import type { CheckOptions, CheckReport } from "./types.js";

const MOST_IN_A_ROW = 3;

interface Conversation {
  /** The tree at its start. */
  start: string;
  /** The last tree that the agent was let go with. */
  settled: string;
  sentBack: number;
}

export type HookOutcome =
  | { kind: "quiet" }
  /** The hook did not see this conversation begin, so it cannot tell the agent's work from the user's. */
  | { kind: "late" }
  | { kind: "send-back" | "warn" | "give-up"; report: CheckReport };

const fileOf = (repo: Repo, id: string) => join(storeOf(repo.root), "conversations", `${fingerprint(id)}.json`);
const save = (repo: Repo, id: string, state: Conversation) =>
  writeWhole(fileOf(repo, id), JSON.stringify(state), { durable: false });

function load(repo: Repo, id: string): Conversation | null {
  const kept = parsedJson(textOf(fileOf(repo, id)) ?? "");
  if (!isRecord(kept)) return null;
  const { start, settled, sentBack } = kept;
  return typeof start === "string" && typeof settled === "string" && typeof sentBack === "number"
    ? { start, settled, sentBack }
    : null;
}

/** A conversation that is compacted goes on from its start. One that is resumed begins anew: the user may have worked since. */
export async function conversationBegan(repo: Repo, id: string, { goesOn = false } = {}): Promise<void> {
  if (goesOn && load(repo, id)) return;
  const tree = await repo.workingTree();
  save(repo, id, { start: tree, settled: tree, sentBack: 0 });
}

export async function agentStops(repo: Repo, id: string, options: CheckOptions): Promise<HookOutcome> {
  const [state, tree] = [load(repo, id), await repo.workingTree()];
  if (!state) {
    save(repo, id, { start: tree, settled: tree, sentBack: 0 });
    return { kind: "late" };
  }
  const letGo = () => save(repo, id, { ...state, settled: tree, sentBack: 0 });
  if (tree === state.settled || tree === state.start) {
    if (state.sentBack > 0) letGo();
    return { kind: "quiet" };
  }
  const git = new Git(repo.root);
  // With the history behind it, which builds ask for their version.
  const head = await repo.head().then(
    (commit) => [commit],
    () => [],
  );
  const base = { commit: await snapshotCommit(git, state.start, head), name: "the start of the conversation" };
  const report = await checkSides(repo, { base, tree }, options).catch((error) => {
    // The same failure at every turn would cost the user its time again and again.
    letGo();
    throw error;
  });
  if (report.verdict === "BLOCK" && state.sentBack < MOST_IN_A_ROW) {
    save(repo, id, { ...state, sentBack: state.sentBack + 1 });
    return { kind: "send-back", report };
  }
  letGo();
  return report.verdict === "PASS"
    ? { kind: "quiet" }
    : { kind: report.verdict === "WARN" ? "warn" : "give-up", report };
}
