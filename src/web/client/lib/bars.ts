import type { RunView } from "../../api.js";
import type { Point } from "./arrows.js";
import { linkTo } from "./route.js";
import { type Tone, toneOf } from "./tones.js";

/** `x` is its start, and `y` its lane, spread out so that the arrow keys keep to a lane. */
export interface Bar extends Point {
  href: string;
  lane: number;
  to: number | null;
  tone: Tone | "other";
  label: string;
  description: string;
}

export function barsOf({ id: run, attempts, calls, standing }: RunView): { bars: Bar[]; lanes: string[] } {
  const count = (spans: { lane: number }[]) => spans.reduce((most, { lane }) => Math.max(most, lane + 1), 0);
  const workers = count(attempts);
  const at = (lane: number, from: number, to: number | null) => ({ lane, to, x: from, y: lane * 1e9 });
  const bars: Bar[] = [
    ...attempts.map(({ id, task, number, outcome, gate, lane, from, to }) => ({
      ...at(lane, from, to),
      href: linkTo({ run, task, attempt: String(id) }),
      tone: toneOf(outcome, standing),
      label: gate ? `${task} ✕ ${gate}` : task,
      description: `${task}, attempt ${number}: ${gate ? `rejected by the ${gate} gate` : outcome}`,
    })),
    ...calls.map(({ call, role, name, failed, lane, from, to }) => ({
      ...at(workers + lane, from, to),
      href: linkTo({ run, call: String(call) }),
      tone: to === null ? toneOf("open", standing) : failed ? ("dropped" as const) : ("other" as const),
      label: role,
      description: `${name}${failed ? ": no answer" : ""}`,
    })),
  ];
  const lanes = [
    ...Array.from({ length: workers }, (_, lane) => `Worker ${lane + 1}`),
    ...Array.from({ length: count(calls) }, (_, lane) => (lane === 0 ? "Other roles" : "")),
  ];
  return { bars: bars.sort((a, b) => a.x - b.x), lanes };
}
