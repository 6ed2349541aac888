import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../src/system/process/which.js";
import { scratch } from "./repo.js";

/** A PATH with these programs alone, so that no agent of the developer's own is found and started. */
export function pathWith(...names) {
  const folder = scratch();
  for (const name of names) symlinkSync(findProgram(name), join(folder, name));
  return folder;
}
