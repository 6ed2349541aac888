import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "./types.js";

const POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(?:ext-.*\r?\n)*oid sha256:([0-9a-f]{64})\r?\n/;
const MOST_POINTER_LINES = 20;

/** The Git LFS files that a commit brings, whose content is new and not in this clone. `object` is under the git folder. */
export async function absentLfsFiles(
  repo: Repo,
  base: string,
  commit: string,
): Promise<{ path: string; object: string }[]> {
  const { before, after, changes } = await repo.diff(base, commit);
  const absent = [];
  for (const { path } of changes.filter(({ added }) => added <= MOST_POINTER_LINES)) {
    const id = POINTER.exec((await after.read(path)) ?? "")?.[1];
    if (id === undefined) continue;
    const object = `lfs/objects/${id.slice(0, 2)}/${id.slice(2, 4)}/${id}`;
    if (!existsSync(join(repo.gitDir, object)) && (await before.grep([id])).length === 0) absent.push({ path, object });
  }
  const usesLfs = async () => (await after.grep(["filter=lfs"])).some((path) => path.endsWith(".gitattributes"));
  return absent.length > 0 && (await usesLfs()) ? absent : [];
}
