import { Links } from "../../src/system/git/symlinks.js";

/** What stands for a symbolic link among files in memory. */
export const linkTo = (target) => `-> ${target}`;
const isLink = (text) => typeof text === "string" && text.startsWith("-> ");

/** A Snapshot of files in memory. */
export const snapshotOf = (files) => ({
  links: async () =>
    new Links(new Map(Object.entries(files).flatMap(([path, text]) => (isLink(text) ? [[path, text.slice(3)]] : [])))),
  files: async () => Object.keys(files),
  read: async (path) => (isLink(files[path]) ? null : (files[path] ?? null)),
  grep: async (words) => Object.keys(files).filter((path) => words.some((word) => files[path].includes(word))),
});

/** The Diff from these files to the same with these changes; null removes a file. */
export function diffOf(files, changes) {
  const after = Object.fromEntries(Object.entries({ ...files, ...changes }).filter(([, text]) => text !== null));
  const lines = (text) => text?.split("\n") ?? [];
  const onlyIn = (a, b) => lines(a).filter((line) => !lines(b).includes(line)).length;
  return {
    before: snapshotOf(files),
    after: snapshotOf(after),
    changes: Object.keys(changes).map((path) => ({
      path,
      status: path in after ? (path in files ? "modified" : "added") : "deleted",
      added: onlyIn(after[path], files[path]),
      removed: onlyIn(files[path], after[path]),
    })),
  };
}
