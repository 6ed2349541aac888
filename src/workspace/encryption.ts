// Files that a filter such as git-crypt's encrypts on their way into a commit.
import { Git, nulTerminated } from "../system/git/command.js";
import { withScratchIndex } from "../system/git/commits.js";
import type { Repo } from "../system/git/types.js";
import { configuredFilters } from "./filter-state.js";

const ENCRYPTS = /crypt|sops|secret|vault|strongbox|gpg|\bage\b/i;

/** Those of these paths that `commit` wants encrypted, by a filter that this clone lacks: it is locked. */
export async function lockedFiles(repo: Repo, commit: string, paths: readonly string[]): Promise<string[]> {
  const wanted = await encryptedIn(repo, commit, paths);
  const configured = wanted.size > 0 ? await configuredFilters(repo) : [];
  return [...wanted].filter(([, filter]) => !configured.includes(filter)).map(([path]) => path);
}

/** The files that `work` holds as plain text, though it or `base` wants them encrypted. */
export async function unencryptedFiles(repo: Repo, base: string, work: string): Promise<string[]> {
  const { changes } = await repo.diff(base, work);
  const paths = changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
  const locked = await lockedFiles(repo, work, paths);
  if (!changes.some(({ path }) => isAttributes(path))) return locked;
  const [before, after] = [await encryptedIn(repo, base, paths), await encryptedIn(repo, work, paths)];
  return [...locked, ...[...before.keys()].filter((path) => !after.has(path))];
}

const isAttributes = (path: string) => /(^|\/)\.gitattributes$/.test(path);

/** The encrypting filter of each of these paths that has one. */
async function encryptedIn(repo: Repo, commit: string, paths: readonly string[]): Promise<Map<string, string>> {
  const filters = new Map<string, string>();
  if (paths.length === 0) return filters;
  const snapshot = repo.at(commit);
  const rules = await Promise.all((await snapshot.files()).filter(isAttributes).map(snapshot.read));
  if (!rules.some((text) => text?.match(/filter=\S+/g)?.some((filter) => ENCRYPTS.test(filter)))) return filters;
  const fields = await withScratchIndex(new Git(repo.root), async (git) => {
    await git.raw(["-c", "core.sparseCheckout=false", "read-tree", commit]);
    return git.list(["check-attr", "--cached", "-z", "--stdin", "filter"], { input: nulTerminated(paths) });
  });
  for (let at = 0; at < fields.length; at += 3) {
    const [path = "", , filter = ""] = fields.slice(at, at + 3);
    if (ENCRYPTS.test(filter)) filters.set(path, filter);
  }
  return filters;
}
