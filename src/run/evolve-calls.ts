import type { EventOf } from "./events.js";
import { backOffMs } from "./policy/service.js";
import { addCharge, countEstimate } from "./spend.js";
import { type CallState, directionFrom, noSpend, type RunState, taskOf } from "./state.js";

/** How often a fresh call goes on from one whose context overflowed, before the work counts as too large. */
const MAX_CONTINUATIONS = 1;

export function evolveCalls(
  state: RunState,
  event: EventOf<"call.started" | "call.metered" | "call.steered" | "call.finished">,
): void {
  if (event.type === "call.started") {
    const call = { start: event, end: null, endedAt: null, directions: 0, ...noSpend() };
    state.calls.set(event.call, call);
    state.liveCalls.add(call);
    hear(state, call, event.directions ?? state.directions.length);
    const open = event.workplace && event.task !== undefined ? taskOf(state, event.task).open : null;
    if (open) open.unsaved = event.workplace;
    return;
  }
  const call = state.calls.get(event.call);
  if (!call) throw new Error(`call ${event.call} never started`);
  if (event.type === "call.finished") finish(state, call, event);
  else if (event.type === "call.steered") hear(state, call, event.directions);
  else addCharge(call, event, state.spend);
}

function hear(state: RunState, call: CallState, directions: number): void {
  call.directions = directions;
  if (call.start.role !== "worker") return;
  const later = state.directions.slice(directions);
  state.unheard = state.unheard.filter((text) => later.includes(directionFrom(text)));
}

function finish(state: RunState, call: CallState, { end, at, seq }: EventOf<"call.finished">): void {
  const { key, agent } = call.start;
  call.end = end;
  call.endedAt = at;
  state.liveCalls.delete(call);
  countEstimate(call, state.spend);
  if (end.kind === "stopped") return;

  const outage = state.outages.get(agent);
  const isNews = !outage || call.start.seq > outage.seq;
  if (end.kind === "service") {
    const failures = (outage?.failures ?? 0) + (isNews ? 1 : 0);
    const retryAt = Math.max(outage?.retryAt ?? 0, at + (end.retryAfterMs ?? backOffMs(end.fault, failures)));
    state.outages.set(agent, {
      fault: end.fault,
      detail: end.detail,
      failures,
      retryAt,
      seq: isNews ? seq : outage.seq,
    });
    return;
  }
  if (isNews) state.outages.delete(agent);

  if (end.kind === "failed" && end.how === "context") {
    const overflows = (state.overflows.get(key) ?? 0) + 1;
    state.overflows.set(key, overflows);
    if (overflows <= MAX_CONTINUATIONS) return;
  }
  state.conclusions.set(key, end);
}
