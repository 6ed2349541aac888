import { checkChange } from "../../app/check/check.js";
import type { CheckOptions } from "../../app/check/types.js";
import { type OutputFlags, output, tellOfWait } from "../output.js";

type CheckFlags = OutputFlags & Omit<CheckOptions, "checks"> & { check?: string[]; strict?: boolean };

export async function check(flags: CheckFlags): Promise<void> {
  const report = await checkChange({ ...flags, checks: flags.check, onProgress: tellOfWait });
  output(flags, report, () => JSON.stringify(report, null, 2));
  if (report.verdict === "BLOCK" || (flags.strict && report.verdict === "WARN")) process.exitCode = 1;
}
