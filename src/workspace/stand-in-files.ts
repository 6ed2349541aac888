// What a worktree's stand-in git folder holds at first, but for its HEAD and index.
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { entriesIn, ifThere, statOf } from "../system/files.js";
import { foldersOf } from "../system/folders.js";
import { WORKTREE_MARK } from "../system/git/checkout.js";
import type { Repo } from "../system/git/types.js";
import { shellWord } from "../system/shell/quote.js";
import { unique } from "../system/text.js";
import { configText, globalConfigFiles, particularTo, settingsOf } from "./git-config.js";

export interface StandInFile {
  data: string | Buffer;
  isProgram?: boolean;
}

export interface StandInFiles {
  /** The outer ones come first. */
  folders: readonly string[];
  files: ReadonlyMap<string, StandInFile>;
}

/** It takes in the user's global config, and takes an agent's `git config --global`. */
export const GLOBAL_CONFIG = "global-config";
const REFS = ["refs/tags", "refs/heads", "refs/remotes", "refs/replace"];
const FOLDERS = ["hooks", "info", "objects", "objects/info", "objects/pack", "refs", "refs/heads", "refs/tags"];
/** These describe the user's git folder, or would have git keep part of a worktree's state elsewhere. */
const OF_THE_FOLDER =
  /^(extensions\.|core\.(repositoryformatversion|bare|worktree|sparsecheckout|splitindex|fsmonitor)$)/;
const LARGEST_COPY = 1024 * 1024;

export async function standInFiles(repo: Repo, isSha256: boolean): Promise<StandInFiles> {
  const { gitDir } = repo;
  const [listing, settings] = await Promise.all([
    repo.git(["for-each-ref", "--format=%(objectname) %(refname) %(symref)", ...REFS]),
    settingsOf(repo),
  ]);
  const refs = [...listing.matchAll(/^(\w+) (\S+) ?(\S*)/gm)];
  const own = {
    "core.repositoryFormatVersion": isSha256 ? "1" : "0",
    ...(isSha256 && { "extensions.objectFormat": "sha256" }),
    ...{ "core.bare": "false", "core.sparseCheckout": "false", "core.splitIndex": "false", "core.fsmonitor": "" },
  };
  const texts: Record<string, string> = {
    [WORKTREE_MARK]: "",
    config: configText([
      ...particularTo(settings).filter(({ key }) => !OF_THE_FOLDER.test(key)),
      ...Object.entries(own).map(([key, value]) => ({ key, value })),
    ]),
    [GLOBAL_CONFIG]: configText(globalConfigFiles().map((value) => ({ key: "include.path", value }))),
    "objects/info/alternates": `${join(gitDir, "objects")}\n`,
    "packed-refs": refs.map(([, id, name, target]) => (target ? "" : `${id} ${name}\n`)).join(""),
    ...Object.fromEntries(refs.flatMap(([, , name, target]) => (target ? [[name, `ref: ${target}\n`]] : []))),
  };
  const files = new Map<string, StandInFile>(Object.entries(texts).map(([name, data]) => [name, { data }]));
  for (const name of ["shallow", ...filesUnder(gitDir, "info"), ...filesUnder(gitDir, "hooks")]) {
    const copy = /^info\/(refs|sparse-checkout)$|\.sample$/.test(name) ? undefined : copyOf(join(gitDir, name));
    if (copy) files.set(name, copy);
  }
  return { folders: unique([...FOLDERS, ...[...files.keys()].flatMap(foldersOf)]), files };
}

/** Links to folders are followed, so the depth is what ends a circle. */
const filesUnder = (gitDir: string, folder: string, depth = 4): string[] =>
  entriesIn(join(gitDir, folder)).flatMap(({ name }) => {
    const path = `${folder}/${name}`;
    if (!ifThere(() => statSync(join(gitDir, path)))?.isDirectory()) return path;
    return depth > 0 ? filesUnder(gitDir, path, depth - 1) : [];
  });

/** Never a link, through which an installer would write to the user's own. */
function copyOf(path: string): StandInFile | undefined {
  const stats = ifThere(() => statSync(path));
  if (!stats?.isFile()) return undefined;
  const isProgram = (stats.mode & 0o100) !== 0;
  // A linked script may look for its like beside itself.
  if (isProgram && (stats.size > LARGEST_COPY || statOf(path)?.isSymbolicLink()))
    return { data: `#!/bin/sh\nexec ${shellWord(path, "linux")} "$@"\n`, isProgram };
  return ifThere(() => ({ data: readFileSync(path), isProgram }));
}
