import { type AgentError, agentEventSchema } from "../../core/agent-events.js";
import { type Adapter, GRACE_MS } from "./driver.js";
import { failure } from "./failures.js";
import { shortenValue } from "./tools.js";

/** An agent that writes gaffer's own events. */
export const jsonl: Adapter = ({ agent, request, send, emit, finish, after }) => {
  let answered = false;
  let held: AgentError | undefined;
  const failIfHeld = () => {
    if (held && !answered) finish(held);
  };
  return {
    keepsInput: true,
    begin() {
      const { role, purpose, task, prompt, schema, readOnly, model } = request;
      send({ type: "start", role, purpose, task, prompt, schema, readOnly, model });
    },
    read(message) {
      // Many languages write an absent field as null.
      const present = Object.entries(message).filter(([, value]) => value !== null);
      const event = agentEventSchema.safeParse(Object.fromEntries(present)).data;
      if (!event) return false;
      if (event.type === "error") {
        if (!held) after(GRACE_MS, failIfHeld);
        held ??= event.kind === "auth" ? failure(agent, "auth", event.message) : event;
        return false;
      }
      if (answered && event.type !== "usage") return false;
      if (event.type === "tool") emit({ ...event, args: shortenValue(event.args), result: shortenValue(event.result) });
      else if (event.type !== "result") emit(event);
      else {
        answered = true;
        finish(event);
      }
      return true;
    },
    steer: (text) => send({ type: "steer", text }),
    onExit: failIfHeld,
  };
};
