import { join } from "node:path";
import type { Run } from "../../engine/run.js";
import { writeWhole } from "../../ports/project-files.js";

const MAX_PATCH_BYTES = 4 * 1024 * 1024;

/** Writes the run's whole change to a file, since a read-only role may have no shell to ask git with. */
export async function changeFile({ state, bench }: Run): Promise<string> {
  const path = join(bench.files.logs, `change-${state.tip.slice(0, 12)}.diff`);
  writeWhole(path, bench.secrets.mask(await bench.repo.patch(state.start.base, state.tip, MAX_PATCH_BYTES)), {
    durable: false,
  });
  return path;
}
