import type { Diff, FileChange, Snapshot } from "../../system/git/snapshot.js";
import { oneLine, unique } from "../../system/text.js";
import { gathered, languageOf } from "../table.js";
import { hasApi, isTestFile } from "../test-files.js";
import { breakagesIn, type Sides } from "./breakages.js";
import { LARGEST_SOURCE } from "./parse.js";
import { Project } from "./project.js";
import { sensitiveChanges } from "./sensitive.js";
import type { ApiChanges, Signature } from "./types.js";

async function signaturesIn(project: Project, file: string): Promise<Signature[]> {
  const language = languageOf(file)?.symbols;
  const outline = language && !isTestFile(file) ? await project.outline(language, file) : null;
  if (!outline) return [];
  const handedOn = outline.links
    .filter(({ isGuess }) => !isGuess)
    .map((link) => ({ ...link, text: oneLine(`${link.name} from ${link.from}`) }));
  return [...outline.declarations, ...handedOn]
    .filter(({ visibility }) => visibility !== "private")
    .map(({ name, text }) => ({ file, name, text }));
}

/** Each file's exports and their public members. Nothing for a file in another language, or that doesn't parse. */
export async function signaturesOf(files: Snapshot, paths: readonly string[]): Promise<Signature[]> {
  const project = new Project(files);
  const signatures: Signature[][] = [];
  for (const path of unique(paths)) signatures.push(await signaturesIn(project, path));
  return signatures.flat();
}

/** The existing source files that a change touches and that cannot be read, before or after. */
async function skippedIn({ before, after }: Sides, changes: readonly FileChange[]): Promise<ApiChanges["skipped"]> {
  const skipped: ApiChanges["skipped"] = [];
  for (const { path, status } of changes) {
    const language = languageOf(path)?.symbols;
    if (!language || status === "added" || !hasApi(path)) continue;
    for (const side of status === "deleted" ? [before] : [before, after]) {
      if (await side.outline(language, path)) continue;
      const text = await side.snapshot.read(path);
      if (text === null && (await side.snapshot.links()).has(path)) continue;
      const why = text === null ? "too large or not text" : text.length > LARGEST_SOURCE ? "over 1 MB" : "not parsed";
      skipped.push({ file: path, why });
      break;
    }
  }
  return skipped;
}

export async function apiChanges(diff: Diff, signal?: AbortSignal): Promise<ApiChanges> {
  const sides = Project.bothSides(diff, signal);
  const signatures: Signature[][] = [];
  const key = ({ name, text }: Signature) => `${name} ${text.replace(/[\s,;]/g, "")}`;
  for (const { path, status } of diff.changes) {
    if (status === "deleted" || !hasApi(path)) continue;
    const known = new Set(status === "added" ? [] : (await signaturesIn(sides.before, path)).map(key));
    signatures.push((await signaturesIn(sides.after, path)).filter((signature) => !known.has(key(signature))));
  }
  const breaking: ApiChanges["breaking"][] = [];
  for (const language of gathered(({ symbols }) => symbols))
    breaking.push(await breakagesIn(sides, language, diff.changes));
  return {
    signatures: signatures.flat(),
    breaking: breaking.flat(),
    sensitive: await sensitiveChanges(diff, () => sides.after.makeWay()),
    skipped: await skippedIn(sides, diff.changes),
  };
}
