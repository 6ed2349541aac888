import { oneLine } from "../../system/text.js";
import type { ToolStep } from "../events.js";
import { signatureOf } from "./signature.js";

type LoopVerdict = "ok" | "warn" | "stop";

export interface LoopDetector {
  observe(step: ToolStep): LoopVerdict;
  /** A sentence on the latest warning or stop, addressed to the agent. */
  readonly reason: string;
}

const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 5;
const ERRORS_IN_A_ROW = 6;
const SAME_REFUSALS = 4;
const READS_IN_A_ROW = 20;
const REMEMBERED = 4096;

/** Counts one more occurrence, forgetting what was seen longest ago. */
function tally(counts: Map<string, number>, key: string): number {
  const count = (counts.get(key) ?? 0) + 1;
  counts.delete(key);
  counts.set(key, count);
  if (counts.size > REMEMBERED) counts.delete(counts.keys().next().value ?? key);
  return count;
}

/**
 * Watches one call's tool steps. Only exact repetition with no file changed stops it; good runs show the weaker
 * signs too, so those warn, once each. Repeated edits are no sign: Codex reports only an edit's path, which makes
 * honest work on one file look like one edit made again and again.
 */
export function createLoopDetector({ shouldWrite = true }: { shouldWrite?: boolean } = {}): LoopDetector {
  const sinceChange = new Map<string, number>();
  const refusals = new Map<string, number>();
  let errors = 0;
  let reads = 0;
  let reason = "";

  function weakerSign(step: ToolStep, result: string): string | null {
    errors = step.error ? errors + 1 : 0;
    reads = (step.kind === "read" || step.kind === "search") && !step.changed ? reads + 1 : 0;
    const refused = step.kind === "edit" && step.error && !step.changed;
    if (refused && tally(refusals, result) === SAME_REFUSALS) {
      return `${SAME_REFUSALS} of your edits were refused in the same way. Read the file and the refusal again before the next edit.`;
    }
    if (errors === ERRORS_IN_A_ROW) {
      return `Your last ${errors} tool calls failed. Find the cause before you try again, or answer BLOCKED and say why.`;
    }
    if (shouldWrite && reads === READS_IN_A_ROW) {
      return `You have read or searched ${reads} times in a row. Make the change if you know enough, or say what is missing.`;
    }
    return null;
  }

  return {
    get reason() {
      return reason;
    },
    observe(step) {
      const result = signatureOf(step.result);
      const weaker = weakerSign(step, result);
      if (step.changed) sinceChange.clear();
      const repeats = step.changed ? 0 : tally(sinceChange, signatureOf([step.name, step.args]) + result);
      if (repeats === REPEATS_TO_WARN || repeats >= REPEATS_TO_STOP) {
        const tool = oneLine(step.name ?? "tool", 40);
        reason = `You made the same ${tool} call ${repeats} times with the same result and no file changed in between. Try a different approach, or answer BLOCKED and say why.`;
        return repeats >= REPEATS_TO_STOP ? "stop" : "warn";
      }
      if (weaker === null) return "ok";
      reason = weaker;
      return "warn";
    },
  };
}
