import { existsSync, rmSync } from "node:fs";
import type { HudSnapshot } from "../core/hud/snapshot.js";
import { HudTally } from "../core/hud/tally.js";
import { HUD_PULSE_MS, type HudFile, hudPath, readHud } from "../ports/journal/hud.js";
import { ownIdentity } from "../ports/process/identity.js";
import { writeWhole } from "../ports/project-files.js";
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
    if (!existsSync(run.bench.files.folder)) save(run, run.id, null);
  };
}

/** The snapshot of a run that has just stopped. */
export const writeHud = (run: Run): void => save(run, run.id, new HudTally(run.state).snapshot());

/** A user who starts over has moved on from the run that blocked or died. */
function dropOvertaken(run: Run): void {
  const { kind } = run.state.start;
  for (const other of readHud(run.bench.repo.root)) {
    const hasFailed = other.state === "blocked" || other.state === "interrupted";
    if (hasFailed && (kind === "run" || kind === other.kind)) save(run, other.run, null);
  }
}

function save({ bench }: Run, id: string, snapshot: HudSnapshot | null): void {
  const path = hudPath(bench.repo.root, id);
  try {
    const file: HudFile | null = snapshot && { snapshot, writer: ownIdentity() };
    if (file) writeWhole(path, JSON.stringify(file), { durable: false });
    else rmSync(path, { force: true });
  } catch {
    // A view that cannot be written is no reason to stop the work.
  }
}
