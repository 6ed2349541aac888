import { lstatSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failpoint } from "../failpoints.js";
import { type Git, GitError, isObjectId } from "./command.js";
import type { Repo } from "./types.js";

const OWN_REF = /^refs\/(heads\/)?gaffer\//;
/** Git holds a ref's lock for an instant. One that stands unchanged this long was left by a killed git. */
const STALE_LOCK_MS = 2000;

type Refs = Pick<Repo, "branch" | "freeBranchName" | "setRef" | "deleteRefs" | "isAncestor">;

/** The usual case, read without starting git: the commit of a ref that is a file, and that no checkout is on. */
function unusedLooseRef(gitDir: string, ref: string): string | null {
  try {
    const read = (...path: string[]) => {
      const file = join(gitDir, ...path);
      // A HEAD that is a link to its branch would pass for a detached one.
      return lstatSync(file).isFile() ? readFileSync(file, "utf8").trim() : "";
    };
    const heads = [
      read("HEAD"),
      ...readdirSync(join(gitDir, "worktrees")).map((name) => read("worktrees", name, "HEAD")),
    ];
    const isElsewhere = (head: string) => isObjectId(head) || (head.startsWith("ref: ") && !head.endsWith(ref));
    const commit = read(ref);
    return isObjectId(commit) && heads.every(isElsewhere) ? commit : null;
  } catch {
    return null;
  }
}

export function openRefs(git: Git, gitDir: string): Refs {
  const names = async (pattern: string) =>
    (await git.text(["for-each-ref", "--format=%(refname)", pattern])).split("\n").filter(Boolean);

  async function removeIfStale(ref: string): Promise<void> {
    const lock = join(gitDir, `${ref}.lock`);
    const writtenAt = () => statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    const first = writtenAt();
    if (first === undefined) return;
    await sleep(Math.max(0, Math.min(STALE_LOCK_MS, first + STALE_LOCK_MS - Date.now())));
    if (writtenAt() === first) rmSync(lock, { force: true });
  }

  async function update(refs: readonly string[], args: readonly string[], input?: string): Promise<void> {
    const run = () => git.raw(["update-ref", "--no-deref", ...args], { input });
    await run().catch(async (error) => {
      if (!(error instanceof GitError && error.stderr.includes(".lock"))) throw error;
      await Promise.all(refs.filter((ref) => OWN_REF.test(ref)).map(removeIfStale));
      await run();
    });
    failpoint(input === undefined ? "ref set" : "refs deleted");
  }

  return {
    async branch(name) {
      const ref = `refs/heads/${name}`;
      const unused = unusedLooseRef(gitDir, ref);
      if (unused) return { commit: unused, checkedOutAt: null };
      const output = await git.raw(["for-each-ref", "--format=%(refname)%00%(objectname)%00%(worktreepath)%00", ref]);
      const [found, commit, checkout] = output.split("\0");
      return found === ref && commit ? { commit, checkedOutAt: checkout ? join(checkout) : null } : null;
    },

    async freeBranchName(name) {
      // Refs are files: case may not tell them apart, and a branch `a` rules out `a/b`.
      const taken = (await names("refs/heads/")).map((ref) => ref.slice("refs/heads/".length).toLowerCase());
      const parts = name.split("/");
      let free = "";
      for (const [index, part] of parts.entries()) {
        const clashes = (path: string) =>
          taken.some((other) => other === path || (index === parts.length - 1 && other.startsWith(`${path}/`)));
        const stem = index === 0 ? part : `${free}/${part}`;
        free = stem;
        for (let suffix = 2; clashes(free.toLowerCase()); suffix++) free = `${stem}-${suffix}`;
      }
      return free;
    },

    setRef: (ref, commit, expected) =>
      update([ref], ["-m", "gaffer", ref, commit, ...(expected === undefined ? [] : [expected ?? ""])]),

    async deleteRefs(prefix) {
      const refs = (await names(prefix.replace(/[^/]*$/, ""))).filter(
        (ref) => ref === prefix || ref.startsWith(prefix.replace(/\/?$/, "/")),
      );
      if (refs.length > 0) await update(refs, ["--stdin"], refs.map((ref) => `delete ${ref}\n`).join(""));
    },

    async isAncestor(commit, of) {
      const args = ["merge-base", "--is-ancestor", commit, of];
      const { code, stderr } = await git.attempt(args);
      if (code !== 0 && code !== 1) throw new GitError(args, stderr);
      return code === 0;
    },
  };
}
