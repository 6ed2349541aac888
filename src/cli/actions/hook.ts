import { json } from "node:stream/consumers";
import { agentStops, conversationBegan } from "../../app/check/stop-hook.js";
import { openRepo } from "../../system/git/repo.js";
import { isRecord } from "../../system/json.js";

export async function hook(_flags: { hook: string }): Promise<void> {
  const event = await json(process.stdin);
  if (!isRecord(event)) return;
  const [repo, id] = [await openRepo(String(event.cwd)), String(event.session_id)];
  if (event.hook_event_name === "SessionStart")
    return conversationBegan(repo, id, { goesOn: event.source === "compact" });
  const outcome = await agentStops(repo, id, {});
  if (outcome.kind !== "send-back") return;
  const reason = outcome.report.findings.map(({ message }) => message).join("\n");
  process.stdout.write(JSON.stringify({ decision: "block", reason }));
}
