import { tmpdir } from "node:os";
import { fullDisk } from "../system/disk.js";
import type { UsageError } from "../system/errors.js";
import { gafferHome } from "../system/locations.js";
import type { CheckServices } from "./services.js";

/** The fault, where any disk that gaffer writes to is full. `output` is what the failure said. */
export const diskSpaceFault = ({ repo, files }: CheckServices, output?: string): UsageError | null =>
  fullDisk([gafferHome(), repo.gitDir, files.logs, tmpdir()], output);

/** Called before a failure is believed: one on a full disk says nothing about the work. */
export function assertDiskSpace(services: CheckServices, output?: string): void {
  const fault = diskSpaceFault(services, output);
  if (fault) throw fault;
}
