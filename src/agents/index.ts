import type { AgentSpec } from "../config/schema.js";
import { ADAPTERS } from "./adapters.js";
import type { AgentEvent } from "./events.js";
import { Session } from "./session.js";
import type { AgentRequest, AgentSession } from "./types.js";

export { probeAgent } from "./probe.js";
export { resolveAgent } from "./resolve.js";

/** No event comes before this returns. */
export const startAgent = (
  agent: AgentSpec,
  request: AgentRequest,
  onEvent: (event: AgentEvent) => void,
): AgentSession => new Session(ADAPTERS[agent.protocol], agent, request, onEvent);
