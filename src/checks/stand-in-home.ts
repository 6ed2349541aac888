// Many tests write their program's settings into the home folder. They get one that is thrown away afterwards.
import { mkdirSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, sep } from "node:path";
import { moved, namesIn } from "../system/files.js";
import type { Environment } from "../system/process/environment.js";
import { unique } from "../system/text.js";
import { refusedWrites, SHARED } from "../workspace/refusals.js";

const VARIABLES = ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

/** The entries of the home folder that a command was refused a write to. */
export function wantedInHome(output: string): string[] {
  // In a stand-in home, an entry that is still a link refuses it under the stand-in's name.
  const paths = refusedWrites(output).flatMap(
    (path) => /\/gaffer-check-\w+\/home\/(.+)/.exec(path)?.[1] ?? moved(path, homedir(), ".") ?? [],
  );
  const entryOf = (path: string) =>
    path
      .split(sep)
      .map((_, at, parts) => parts.slice(0, at + 1).join("/"))
      .find((entry) => !SHARED.includes(entry));
  return unique(paths.map((path) => entryOf(path) ?? path));
}

/** Makes a home in `scratch` that links to all that the user's has but `entries`, and gives the variables for it. */
export function standInHome(scratch: string, entries: ReadonlySet<string>): Environment {
  if (entries.size === 0) return {};
  const home = join(scratch, "home");
  for (const folder of SHARED) {
    const names = namesIn(join(homedir(), folder));
    if (folder === "" || names.length > 0) mkdirSync(join(home, folder), { recursive: true });
    for (const entry of names.map((name) => join(folder, name)))
      if (!SHARED.includes(entry) && !entries.has(entry)) symlinkSync(join(homedir(), entry), join(home, entry));
  }
  const here = (path: string | undefined) => path && (moved(path, homedir(), home) ?? path);
  return Object.fromEntries(VARIABLES.map((name) => [name, here(name === "HOME" ? homedir() : process.env[name])]));
}
