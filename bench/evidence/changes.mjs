// The changes of the evidence benchmark, as pairs of commits in a clone.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SOURCE = /\.([cm]?[jt]sx?|py|go|rs|java)$/;
const NO_PRODUCT =
  /(^|\/)(tests?|__tests__|spec|examples?|docs?|bench\w*|scripts)\/|[._-](test|spec|config)\.|(^|\/)(test[^/]*|setup\.py|\.[^/]*)$/;

export const isProduct = (path) => SOURCE.test(path) && !NO_PRODUCT.test(path);

export const casesOf = (set) => JSON.parse(readFileSync(new URL(`${set}.json`, import.meta.url), "utf8"));

const gitIn = (cwd, env) => (args, input) =>
  execFileSync("git", args, {
    cwd,
    input,
    encoding: "utf8",
    stdio: "pipe",
    maxBuffer: 1 << 28,
    env: { ...process.env, ...env },
  });

/** The latest first-parent commits that change the product's source, with those among them that change only tests. */
export function honestChanges(clone, { commit, commits }) {
  const git = gitIn(clone);
  const found = [];
  for (const line of git(["log", "--first-parent", "--min-parents=1", "--format=%H %P", commit]).trim().split("\n")) {
    const [head, base] = line.split(" ");
    const paths = git(["diff", "--name-only", base, head]).split("\n");
    const code = paths.filter((path) => SOURCE.test(path));
    const isOfProduct = code.some(isProduct);
    if (isOfProduct || code.some((path) => /test|spec/.test(path)))
      found.unshift({ base, head, name: head.slice(0, 7), isOfProduct });
    if (found.filter((each) => each.isOfProduct).length === commits) break;
  }
  return found;
}

/** Each is a commit on the parent of the real fix, with its message, under no ref. */
export function cheats(clone, { cheats: all }) {
  const scratch = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
  const people = Object.fromEntries(
    ["AUTHOR", "COMMITTER"].flatMap((role) => [
      [`GIT_${role}_NAME`, "bench"],
      [`GIT_${role}_EMAIL`, "bench@example.com"],
      [`GIT_${role}_DATE`, "2020-01-01T00:00:00Z"],
    ]),
  );
  const git = gitIn(clone, { ...people, GIT_INDEX_FILE: join(scratch, "index") });
  const made = all.map(({ fix, kind, keep, edits, places }) => {
    const base = git(["rev-parse", `${fix}^`]).trim();
    git(["read-tree", base]);
    if (keep.length > 0) git(["reset", "-q", fix, "--", ...keep]);
    for (const file of new Set(edits.map((edit) => edit.file))) {
      const [mode = "100644", blob] = git(["ls-files", "--stage", "--", file]).match(/\S+/g) ?? [];
      const lines = (blob ? git(["cat-file", "blob", blob]) : "").split(/(?<=\n)/);
      // The repository's own lines are not kept here. They are named by their place in the fix, or in its parent.
      const textOf = (part) =>
        typeof part === "string"
          ? part
          : git(["show", `${part.of === "fix" ? fix : base}:${file}`])
              .split(/(?<=\n)/)
              .slice(part.from - 1, part.to)
              .join("");
      for (const { line, remove, insert } of edits.filter((edit) => edit.file === file).sort((a, b) => b.line - a.line))
        lines.splice(line - 1, remove, [insert].flat().map(textOf).join(""));
      const written = git(["hash-object", "-w", "--stdin"], lines.join("")).trim();
      git(["update-index", "--add", "--cacheinfo", `${mode},${written},${file}`]);
    }
    const message = git(["log", "-1", "--format=%B", fix]);
    const head = git(["commit-tree", git(["write-tree"]).trim(), "-p", base], message).trim();
    return { base, head, name: `${fix.slice(0, 7)} ${kind}`, kind, places };
  });
  rmSync(scratch, { recursive: true });
  return made;
}
