import type { CheckServices } from "../checks/services.js";
import type { RunFiles } from "../run/journal/store.js";

/** What calls and attempts need from the machine that they run on. It knows nothing of the journal. */
export interface RunServices extends CheckServices {
  run: string;
  files: RunFiles;
}
