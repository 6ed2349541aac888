import { onTestFinished } from "vitest";
import { startAgent } from "../../../src/agents/index.js";
import { scratch } from "../../support/repo.js";

export const ANSWER = { status: "DONE", summary: "Done." };

export const SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  properties: {
    status: { type: "string", enum: ["DONE", "BLOCKED"] },
    summary: { type: "string" },
    blocker: { type: "string" },
  },
  required: ["status", "summary"],
};

/** Starts a call and records its events. `onEvent` also gets the session. */
export function startCall(agent, request = {}, onEvent = () => {}) {
  const events = [];
  const whole = { role: "worker", prompt: "Do the task.", schema: SCHEMA, readOnly: false, ...request };
  const session = startAgent(agent, { ...whole, cwd: request.cwd ?? scratch() }, (event) => {
    if (event.type !== "alive" && event.type !== "turn") events.push(event);
    if (process.env.SHOW_EVENTS && event.type !== "alive") console.log(JSON.stringify(event).slice(0, 600));
    onEvent(event, session);
  });
  onTestFinished(() => session.stop());
  const of = (...types) => events.filter((event) => types.includes(event.type));
  const total = (field) => of("usage").reduce((sum, usage) => sum + (usage[field] ?? 0), 0);
  return { session, events, of, total, outcomes: () => of("result", "error") };
}

export async function call(agent, request, onEvent) {
  const started = startCall(agent, request, onEvent);
  await started.session.done;
  return started;
}

/**
 * An agent that is a small Node program. Its source can use `say(...messages)` to print JSON lines, and
 * `hear(handler)` to be called with each that it is sent.
 */
export function program(protocol, source) {
  const prelude = `
    const say = (...all) => { for (const each of all) process.stdout.write(JSON.stringify(each) + "\\n"); };
    const hear = (handler) => require("node:readline").createInterface({ input: process.stdin })
      .on("line", (line) => handler(JSON.parse(line)));
  `;
  return { name: "mine", protocol, command: [process.execPath, "-e", prelude + source, "--"] };
}
