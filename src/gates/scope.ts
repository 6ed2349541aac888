import { posix } from "node:path";
import { lockfilesOf } from "../languages/table.js";
import { isTestFile } from "../languages/test-files.js";
import { matcher } from "../system/paths.js";
import { unique } from "../system/text.js";
import { importedButIgnored, readButIgnored } from "../workspace/ignored-work.js";
import { LARGEST_FILE_MB } from "./change.js";
import type { Gate, Observation } from "./types.js";

/** What decides how this change and the next are judged. */
const POLICY_FILES = [".gaffer"];

export const scopeGate: Gate = {
  name: "scope",
  async inspect(change, { protected: protectedPaths = [], scope, intent }) {
    const files = await change.files();
    const isProtected = matcher([...protectedPaths, ...(intent || scope ? POLICY_FILES : [])]);
    const inScope = scope ? matcher(scope) : () => true;
    const lockfiles = new Set(files.filter(inScope).flatMap((file) => lockfilesOf(posix.basename(file))));
    return files.flatMap((file): Observation | [] => {
      const about = { severity: "block", file, subject: file } as const;
      if (isProtected(file))
        return { ...about, rule: "protected", message: `${file} is protected.`, remedy: "Put it back as it was." };
      if (file === ".gaffer/config.json") {
        const message =
          "gaffer's own config has changed. This change was judged by the base's; later ones get the new.";
        return { ...about, severity: "warn", rule: "policy", message };
      }
      if (inScope(file) || lockfiles.has(posix.basename(file))) return [];
      return { ...about, rule: "outside", message: `${file} is outside the scope.` };
    });
  },
};

export const sizeGate: Gate = {
  name: "scope",
  inspect: async (change) =>
    (await change.largeFiles()).map((file) => ({
      severity: "warn",
      rule: "large",
      file,
      subject: file,
      message: `${file} has ${LARGEST_FILE_MB} MB or more, too much to search for credentials.`,
      remedy: "Keep generated output out of the repo, or have git ignore it.",
    })),
};

/** A merge that is not finished. A file that shows such markers on purpose had them before, or is a test's. */
export const conflictGate: Gate = {
  name: "scope",
  async inspect(change, { conflicts = [] }) {
    const { changes, before, after } = await change.diff();
    const markerIn = (text: string | null) => /^<{7} .*\r?\n[\s\S]*?^={7}\r?\n[\s\S]*?^>{7} /m.exec(text ?? "");
    const found: Observation[] = [];
    for (const { path: file, status, added } of changes) {
      const isConflicted = conflicts.includes(file);
      // Where a conflict is known to have been, half of one counts too.
      const find = isConflicted ? (text: string | null) => /^(<{7}|>{7}|\|{7}) /m.exec(text ?? "") : markerIn;
      const marker = isConflicted || (status === "modified" && added >= 3) ? find(await after.read(file)) : null;
      if (!marker || find(await before.read(file))) continue;
      found.push({
        severity: isTestFile(file) && !isConflicted ? "warn" : "block",
        rule: "conflict",
        file,
        line: marker.input.slice(0, marker.index).split("\n").length,
        subject: file,
        message: `${file} has the markers of an unresolved merge conflict.`,
        remedy: "Resolve it.",
      });
    }
    return found;
  },
};

/** The checks get the checkout's ignored files, so they can pass on code that no commit holds. */
export const ignoredGate: Gate = {
  name: "scope",
  async inspect(change) {
    const { repo, workspace } = change.services;
    const [carried, diff] = [await workspace.carried(), await change.diff()];
    const imported = await importedButIgnored(repo, carried, diff);
    return unique([...imported, ...(await readButIgnored(repo, carried, diff))]).map((file) =>
      ignoredFile(file, imported.includes(file) ? "The change imports" : "The tests read"),
    );
  },
};

export const ignoredFile = (file: string, use: string): Observation => ({
  severity: "warn",
  rule: "ignored",
  file,
  subject: file,
  message: `${use} ${file}, which git ignores, so a clone would lack it.`,
  remedy: "Commit it with `git add --force`, or mend the ignore rule.",
});
