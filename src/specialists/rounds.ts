import type { Run } from "../engine/run.js";
import { guided } from "../run/cure.js";
import { bullets, clip, plural } from "../system/text.js";

export type Judged<T> = { value: T } | { faults: string[] };

export interface Rounds<T> {
  /** Names these rounds in the journal. */
  key: string;
  cap: number;
  /** What the user is told when the cap is hit, such as "No cause was found". */
  failure: string;
  /** Asks under this key, with this feedback in the prompt, and judges the answer. */
  attempt(key: string, feedback: string): Promise<Judged<T>>;
}

const MOST_FAULTS = 20;

/** Asks until gaffer finds no fault in the answer. At the cap the run blocks, and guidance grants as many rounds again. */
export async function askUntilSound<T>(run: Run, { key, cap, failure, attempt }: Rounds<T>): Promise<T> {
  const refused: string[] = [];
  for (let round = 1; ; round++) {
    const faults = () => bullets([...new Set(refused.slice(-MOST_FAULTS))]);
    const feedback = refused.length > 0 ? `## Why earlier answers were refused\n${faults()}` : "";
    const judged = await attempt(`${key}:${round}`, feedback);
    if ("value" in judged) return judged.value;
    refused.push(...judged.faults.slice(0, MOST_FAULTS).map((fault) => clip(fault, 2000)));
    if (round % cap !== 0) continue;
    await run.blockUntilGuided(`${key}:${round}`, {
      reason: "attempts",
      detail: `${failure} in ${plural(round, "round")}:\n${faults()}`,
      cure: guided(),
    });
  }
}
