// gaffer's stop hook, as a plugin of opencode. `gaffer setup` wrote this file, and `gaffer setup --undo` removes it.
// A plugin cannot keep opencode from stopping, so this one prompts a session again once it has gone idle.
import { execFile } from "node:child_process";

const [PROGRAM, ...ARGS] = ["gaffer"];

export const gaffer = async ({ client, directory }) => {
  /** For each session, the turn that is under way or being judged. */
  const turns = new Map();

  /** Gives gaffer an event, shows the user what is for them, and resolves to the reason to go on, if there is one. */
  async function ask(name, id, signal) {
    const { reason, systemMessage } = await new Promise((resolve, reject) => {
      execFile(PROGRAM, ARGS, { signal }, (error, stdout) => (error ? reject(error) : resolve(stdout || "{}")))
        .stdin.on("error", () => {})
        .end(JSON.stringify({ hook_event_name: name, session_id: id, cwd: directory }));
    })
      .then(JSON.parse)
      .catch((error) => (signal?.aborted ? {} : { systemMessage: `gaffer's stop hook failed: ${error.message}` }));
    if (systemMessage)
      await client.tui.showToast({ body: { message: systemMessage, variant: "warning", duration: 30_000 } });
    return reason;
  }

  return {
    async "chat.message"({ sessionID: id }, { message }) {
      if ((await client.session.get({ path: { id } })).data?.parentID) return;
      const last = turns.get(id);
      last?.overtaken.abort();
      turns.set(id, { message, overtaken: new AbortController() });
      if (!last) await ask("SessionStart", id);
      await ask("UserPromptSubmit", id);
    },

    async event({ event: { type, properties } }) {
      const id = properties?.sessionID;
      const turn = type === "session.idle" && turns.get(id);
      if (!turn || turn.hasEnded) return;
      turn.hasEnded = true;
      // An agent that failed or was interrupted does not claim to be done.
      const last = (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1)?.info;
      if (last?.finish !== "stop" || last.error) return;
      const { signal } = turn.overtaken;
      const text = await ask("Stop", id, signal);
      if (!text || signal.aborted) return;
      // Left out, these would fall back to the defaults, which may be allowed more.
      const { agent, model, system, tools } = turn.message;
      const body = { agent, model, variant: model.variant, system, tools, parts: [{ type: "text", text }] };
      await client.session.promptAsync({ path: { id }, body });
    },

    async dispose() {
      for (const { overtaken } of turns.values()) overtaken.abort();
    },
  };
};
