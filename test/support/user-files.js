import { join } from "node:path";
import { readPlanFile } from "../../src/plan/file/index.js";
import { UsageError } from "../../src/system/errors.js";
import { scratch, writeFiles } from "./repo.js";

/** The path of a new file with this content. */
export function saved(name, content, folder = scratch()) {
  writeFiles(folder, { [name]: content });
  return join(folder, name);
}

export const planFrom = (name, content, folder) => readPlanFile(saved(name, content, folder));

/** The message of the UsageError that this must throw. */
export function refusal(work) {
  try {
    work();
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
  throw new Error("it was not refused");
}
