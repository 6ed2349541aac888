import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { messageOf } from "../../system/errors.js";
import { userConfigDir } from "../../system/locations.js";
import { gafferPath } from "../../system/project-files.js";
import { oneLine, unique } from "../../system/text.js";
import type { Pack } from "../types.js";
import { builtInPacks } from "./built-in.js";
import { entriesOf, entryNamed, isFolder } from "./files.js";

/** A place is one pack, a folder of packs, or a package that keeps them in `extensions/`. */
function packFolders(place: string): string[] {
  if (entryNamed(place, "PACK.md") || entryNamed(place, "SKILL.md")) return [place];
  const inside = (folder: string) =>
    entriesOf(folder)
      .map((name) => join(folder, name))
      .filter(isFolder);
  const extensions = inside(join(place, "extensions")).filter((folder) => entryNamed(folder, "PACK.md"));
  return extensions.length > 0 ? extensions : inside(place);
}

/** Every usable pack, the nearest first; of two with one name, the nearer. Never throws for a pack's fault. */
export async function findPacks(
  root: string,
  packPaths: readonly string[],
): Promise<{ packs: Pack[]; faults: string[] }> {
  const configured = packPaths.map((path) => resolve(root, path.replace(/^~(?=$|[\\/])/, homedir)));
  const places = [gafferPath(root, "packs"), join(userConfigDir(), "packs"), ...configured];
  const packs = new Map<string, Pack>();
  const faults = configured
    .filter((path) => !isFolder(path))
    .map((path) => `packPaths names ${path}, which is not a folder`);

  async function add(folder: string): Promise<void> {
    const name = basename(folder);
    if (packs.has(name.toLowerCase())) return;
    const subject = `The pack ${name} (${folder})`;
    // Most projects have no packs of their own, and never load the Markdown and YAML parsers.
    const { readPack } = await import("./read-pack.js");
    try {
      const pack = readPack(folder, (problem) => faults.push(`${subject}: ${problem}`));
      packs.set(name.toLowerCase(), pack);
    } catch (error) {
      faults.push(`${subject} is skipped: ${messageOf(error)}`);
    }
  }

  for (const place of unique(places)) {
    try {
      for (const folder of packFolders(place)) await add(folder);
    } catch (error) {
      faults.push(`The packs in ${place} are skipped: ${messageOf(error)}`);
    }
  }
  const builtIn = builtInPacks().filter(({ name }) => !packs.has(name));
  return { packs: [...packs.values(), ...builtIn], faults: faults.map((fault) => oneLine(fault, 600)) };
}
