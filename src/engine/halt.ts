import type { Blocker, Stop } from "../run/records.js";
import type { Cure } from "../system/cure.js";

/** Unwinds the stages when a run must stop. It is also the reason of the run's AbortSignal. */
export class Halt extends Error {
  override readonly name = "Halt";

  constructor(readonly stop: Stop) {
    super(stop.kind === "blocked" ? stop.blocker.detail : `The run is ${stop.kind}.`);
  }
}

export const blocked = (reason: Blocker["reason"], detail: string, cure?: Cure): Halt =>
  new Halt({ kind: "blocked", blocker: { reason, detail, cure } });

/** Like Promise.all, but no work is left running behind the first failure. */
export async function allFinished<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
