import * as fs from "node:fs";
import { copyFile } from "node:fs/promises";
import { dirname, join, resolve, sep } from "node:path";
import { pipeline } from "node:stream/promises";
import { LANGUAGES } from "../languages/table.js";
import { ifThere, namesIn, type Pace, remove, stampOf, statOf, textOf } from "../system/files.js";
import { foldersOf } from "../system/folders.js";
import { writeWhole } from "../system/project-files.js";
import { fingerprint } from "../system/text.js";
import { type Move, relocateLink, relocateText } from "./relocate.js";

const { COPYFILE_EXCL, COPYFILE_FICLONE, COPYFILE_FICLONE_FORCE } = fs.constants;
const LARGE = 16 * 1024 * 1024;
const LARGEST_SCRIPT = 1024 * 1024;
/** A file that changed this recently could change again without its times showing it. */
const SETTLED_MS = 20;

const namesItsPlace = (folder: string, path: string, source: string): boolean =>
  LANGUAGES.some(({ installs }) => installs?.namesItsPlace?.(folder, path, source));

/**
 * Makes these paths of the worktree copies of the user's. `stampsFile` remembers how each pair of files looked when it
 * was copied, so a later call touches only what has changed on either side. `madeIn` is the folder that the files
 * were moved from, and may still name.
 */
export async function mirror(
  checkout: Move,
  paths: readonly string[],
  pace: Pace,
  { stampsFile, madeIn = checkout[0] }: { stampsFile?: string; madeIn?: string } = {},
): Promise<void> {
  const known = new Set(stampsFile ? textOf(stampsFile)?.split("\n") : []);
  const stamps: string[] = [];
  let copied = false;

  for (const root of paths) {
    const from = ifThere(() => fs.realpathSync.native(join(checkout[0], root)));
    const to = join(checkout[1], root);
    const blocked = foldersOf(root).some((folder) => statOf(join(checkout[1], folder))?.isDirectory() === false);
    if (!from || blocked) continue;
    fs.mkdirSync(dirname(to), { recursive: true });
    const moves: Move[] = [[from, to], checkout, [madeIn, checkout[1]]];

    const pending = [""];
    for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
      if (pace.due) await pace.rest();
      const native = sep === "/" ? path : path.replaceAll("/", sep);
      const [source, target] = [from + native, to + native];
      const [theirs, ours] = [statOf(source), statOf(target)];
      if (theirs?.isDirectory()) {
        const names = namesIn(source);
        await matchFolder(target, ours, theirs.mode, names, pace);
        for (const name of names) pending.push(`${path}/${name}`);
        continue;
      }
      const stampWith = (copy?: fs.Stats) => fingerprint(`${stampOf(theirs)} ${stampOf(copy)}`);
      const stamp = ours && stampWith(ours);
      if (stamp && known.has(stamp)) {
        stamps.push(stamp);
        continue;
      }
      copied = true;
      if (ours) await remove(target, pace);
      if (!theirs) continue;
      const settled = Date.now() - theirs.ctimeMs > SETTLED_MS;
      if (theirs.isSymbolicLink()) copyLink(source, target, moves);
      else if (!theirs.isFile()) continue;
      else if (theirs.size > LARGE) await copyLarge(source, target, theirs, pace.signal);
      else if (!(namesItsPlace(root, path, from) && copyRelocated(source, target, theirs, moves))) {
        copySmall(source, target, theirs);
      }
      if (settled) stamps.push(stampWith(statOf(target)));
    }
  }
  if (stampsFile && copied) writeWhole(stampsFile, stamps.join("\n"), { durable: false });
}

async function matchFolder(folder: string, present: fs.Stats | undefined, mode: number, names: string[], pace: Pace) {
  const wantedMode = (mode & 0o777) | 0o700;
  if (!present?.isDirectory()) {
    if (present) await remove(folder);
    fs.mkdirSync(folder, { mode: wantedMode });
    return;
  }
  if ((present.mode & 0o777) !== wantedMode) fs.chmodSync(folder, wantedMode);
  const wanted = new Set(names);
  for (const name of namesIn(folder)) if (!wanted.has(name)) await remove(join(folder, name), pace);
}

/** Byte code and many build tools go by a file's time. */
const keepTimes = (target: string, { atimeMs, mtimeMs }: fs.Stats) =>
  fs.utimesSync(target, atimeMs / 1000, mtimeMs / 1000);

function copySmall(source: string, target: string, stats: fs.Stats): void {
  ifThere(() => {
    fs.copyFileSync(source, target, COPYFILE_EXCL | COPYFILE_FICLONE);
    keepTimes(target, stats);
  });
}

/** Without a reflink it is streamed, because a single copy call cannot be interrupted. */
async function copyLarge(source: string, target: string, stats: fs.Stats, signal?: AbortSignal): Promise<void> {
  await copyFile(source, target, COPYFILE_FICLONE_FORCE).catch(async () => {
    const from = fs.createReadStream(source, { highWaterMark: 1024 * 1024 });
    await pipeline(from, fs.createWriteStream(target, { mode: stats.mode }), { signal }).catch((error) => {
      signal?.throwIfAborted();
      throw error;
    });
  });
  keepTimes(target, stats);
}

/** False where the file has nothing to change. */
function copyRelocated(source: string, target: string, stats: fs.Stats, moves: readonly Move[]): boolean {
  const text = stats.size <= LARGEST_SCRIPT ? textOf(source) : undefined;
  if (text === undefined || /[\0\ufffd]/.test(text)) return false;
  const relocated = relocateText(text, moves);
  if (relocated !== text) fs.writeFileSync(target, relocated, { mode: stats.mode });
  return relocated !== text;
}

function copyLink(source: string, target: string, moves: readonly Move[]): void {
  const destination = relocateLink(source, target, moves);
  // Windows lets anyone make a junction, but only some users a symbolic link.
  const junction = process.platform === "win32" && ifThere(() => fs.statSync(source))?.isDirectory();
  if (junction) fs.symlinkSync(resolve(dirname(target), destination), target, "junction");
  else fs.symlinkSync(destination, target);
}
