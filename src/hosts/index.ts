import { HOSTS } from "./catalog.js";
import type { HostName } from "./hook-protocol.js";
import { changeHostFile, type FileOutcome, type SetupOptions } from "./host-file.js";

export { HOSTS, installedHosts } from "./catalog.js";
export { HOST_NAMES, type HostName } from "./hook-protocol.js";
export type { SettingChange } from "./settings.js";
export type { FileOutcome };

/** Each file stands alone: one that cannot be edited is left as it is, and the others go ahead. */
export function setUpHost(name: HostName, options: SetupOptions): FileOutcome[] {
  const files = HOSTS[name].files(HOSTS[name].folder());
  if (!options.undo) return files.map((file) => changeHostFile(file, options));
  // Backwards, so that a folder is empty by the time that the file which it was made for goes.
  return files
    .toReversed()
    .map((file) => changeHostFile(file, options))
    .reverse();
}
