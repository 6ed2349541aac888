import { tmpdir } from "node:os";
import type { UsageError } from "../core/errors.js";
import { fullDisk } from "../ports/disk.js";
import { gafferHome } from "../ports/locations.js";
import type { Bench } from "./bench.js";

/** The fault, where any disk that a run writes to is full. `output` is what the failure said. */
export const lackOfRoom = ({ repo, files }: Bench, output?: string): UsageError | null =>
  fullDisk([gafferHome(), repo.gitDir, files.folder, tmpdir()], output);

/** Called before a failure is believed: one on a full disk says nothing about the work. */
export function requireRoom(bench: Bench, output?: string): void {
  const fault = lackOfRoom(bench, output);
  if (fault) throw fault;
}
