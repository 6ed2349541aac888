// gaffer's stop hook, as an extension of pi. `gaffer setup` wrote this file, and `gaffer setup --undo` removes it.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGS] = ["gaffer"];

/** Gives gaffer an event, shows the user what is for them, and resolves to the reason to go on, if there is one. */
async function ask(name, ctx) {
  const event = { hook_event_name: name, session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd };
  const { signal } = ctx;
  const { reason, systemMessage } = await new Promise((resolve, reject) => {
    execFile(PROGRAM, ARGS, { signal }, (error, stdout) => (error ? reject(error) : resolve(stdout || "{}")))
      .stdin.on("error", () => {})
      .end(JSON.stringify(event));
  })
    .then(JSON.parse)
    .catch((error) => (signal?.aborted ? {} : { systemMessage: `gaffer's stop hook failed: ${error.message}` }));
  if (systemMessage && ctx.hasUI) ctx.ui.notify(systemMessage, "warning");
  else if (systemMessage) console.error(systemMessage);
  return reason;
}

export default function gaffer(pi) {
  pi.on("session_start", async ({ reason }, ctx) => {
    if (reason !== "reload") await ask("SessionStart", ctx);
  });
  pi.on("before_agent_start", async (_event, ctx) => {
    await ask("UserPromptSubmit", ctx);
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    // An agent that failed or was interrupted does not claim to be done.
    if (messages.findLast(({ role }) => role === "assistant")?.stopReason !== "stop") return;
    const content = await ask("Stop", ctx);
    if (content)
      pi.sendMessage({ customType: "gaffer", content, display: true }, { deliverAs: "followUp", triggerTurn: true });
  });
}
