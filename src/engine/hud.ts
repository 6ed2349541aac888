import { existsSync, rmSync } from "node:fs";
import type { HudSnapshot } from "../run/hud/snapshot.js";
import { HudTally } from "../run/hud/tally.js";
import { HUD_PULSE_MS, type HudFile, hudPath, readHud } from "../run/journal/hud.js";
import { ownIdentity } from "../system/process/identity.js";
import { writeWhole } from "../system/project-files.js";
import type { Run } from "./run.js";

const WRITE_EVERY_MS = 400;

/** Keeps the HUD's snapshot of a live run fresh, until the returned function is called. */
export function maintainHud(run: Run): () => void {
  const tally = new HudTally(run.state);
  let lastAt = Date.now();
  let dueAt = 0;
  const unsubscribe = run.subscribe((event) => {
    if (event.type === "time.passed") return;
    if (event.type !== "activity") tally.take(event);
    lastAt = Date.now();
    dueAt = 0;
  });
  const refresh = () => {
    if (performance.now() < dueAt) return;
    dueAt = performance.now() + HUD_PULSE_MS;
    save(run, run.id, tally.snapshot(lastAt));
  };
  dropOvertaken(run);
  refresh();
  const timer = setInterval(refresh, WRITE_EVERY_MS);
  return () => {
    clearInterval(timer);
    unsubscribe();
    if (!existsSync(run.services.files.folder)) save(run, run.id, null);
  };
}

/** The snapshot of a run that has just stopped. */
export const writeHud = (run: Run): void => save(run, run.id, new HudTally(run.state).snapshot());

/** A user who starts over has moved on from the run that blocked or died. */
function dropOvertaken(run: Run): void {
  const { kind } = run.state.start;
  for (const other of readHud(run.services.repo.root)) {
    const hasFailed = other.state === "blocked" || other.state === "interrupted";
    if (hasFailed && (kind === "run" || kind === other.kind)) save(run, other.run, null);
  }
}

function save({ services }: Run, id: string, snapshot: HudSnapshot | null): void {
  const path = hudPath(services.repo.root, id);
  try {
    const file: HudFile | null = snapshot && { snapshot, writer: ownIdentity() };
    if (file) writeWhole(path, JSON.stringify(file), { durable: false });
    else rmSync(path, { force: true });
  } catch {
    // A view that cannot be written is no reason to stop the work.
  }
}
