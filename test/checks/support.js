import { join } from "node:path";
import { runCheck } from "../../src/checks/run.js";
import { scratch, writeFiles } from "../support/repo.js";

const noSecrets = { mask: (text) => text, maskLines: () => (line) => line };

/** A folder with these files. `check` runs a command in it, after writing any changes. */
export function project(files, folder = "shop") {
  const home = scratch();
  const dir = join(home, folder);
  writeFiles(dir, { ".keep": "", ...files });
  const log = join(home, "logs", "check.log");
  const check = (command, changes = {}, options = {}) => {
    writeFiles(dir, changes);
    return runCheck(command, { cwd: dir, log, timeoutMs: 170_000, secrets: noSecrets, ...options });
  };
  return { dir, log, check };
}

/** Each test's status by its id. */
export const statuses = (result) => Object.fromEntries(result.tests.map(({ id, status }) => [id, status]));
