import type { FileChange } from "../../system/git/snapshot.js";
import { unique } from "../../system/text.js";
import type { Symbols } from "../language.js";
import { hasApi } from "../test-files.js";
import { type Break, Comparison } from "./comparison.js";
import { exportedNames } from "./exports.js";
import { type Declaration, firstOf, isConstructor, isVisible, named } from "./outline.js";
import type { Project } from "./project.js";
import type { Breakage } from "./types.js";
import { usersOf } from "./users.js";

export type Sides = { before: Project; after: Project };

/** Whether a file lost or changed anything that it exported. Most changes don't, and need no closer look. */
async function isReshaped({ before, after }: Sides, language: Symbols, path: string): Promise<boolean> {
  const [old, now] = await Promise.all([before.outline(language, path), after.outline(language, path)]);
  if (!old) return false;
  if (!now) return !(await after.files()).has(path);
  const kept = new Set([...now.declarations, ...now.links].map((item) => JSON.stringify(item)));
  const required = ({ declarations }: typeof old) =>
    declarations.filter((item) => item.required || isConstructor(item.name)).length;
  const isImportable = ({ visibility, overrides }: Declaration) =>
    visibility !== "private" || (language.privacyIsConvention && !overrides);
  const exported = [
    ...old.declarations.filter(isImportable),
    ...old.links.filter((link) => isVisible(link, "internal")),
  ];
  return required(now) > required(old) || exported.some((item) => !kept.has(JSON.stringify(item)));
}

async function publicBreaks(sides: Sides, language: Symbols, paths: string[], internal: Break[]): Promise<Break[]> {
  const comparison = new Comparison(sides, language, "public");
  const entryPointsNow = language.manifest ? await language.entryPoints(sides.after, paths) : null;
  const breaks: Break[] = [];
  for (const [name, files] of await language.entryPoints(sides.before, paths)) {
    const listed = entryPointsNow?.get(name);
    if (listed?.length === 0) continue; // Still offered, from a file that a build makes.
    for (const file of files) {
      const successors = entryPointsNow ? (listed ?? []) : await comparison.successors(file);
      breaks.push(
        ...(await comparison.breaksOf(file, successors.includes(file) && entryPointsNow ? [file] : successors)),
      );
      const detached = internal.filter(
        ({ origin }) =>
          language.hasDetachedMethods &&
          origin.declarations[0]?.visibility === "public" &&
          named(origin.scope, firstOf(origin.name)).length === 0,
      );
      const offered = detached.length > 0 ? await exportedNames(comparison.old, file) : [];
      breaks.push(...detached.filter(({ as }) => offered.some((type) => `.${type}`.endsWith(`.${firstOf(as)}`))));
    }
  }
  return breaks;
}

/** What a change breaks in one language. */
export async function breakagesIn(sides: Sides, language: Symbols, changes: readonly FileChange[]) {
  const isManifest = (path: string) => language.manifest?.test(path) ?? false;
  const relevant = changes.filter(({ path }) => (language.files.test(path) || isManifest(path)) && hasApi(path));
  const existing = relevant.filter(({ status }) => status !== "added").map(({ path }) => path);
  const reshaped: string[] = [];
  for (const path of existing) {
    if (!isManifest(path) && (await isReshaped(sides, language, path))) reshaped.push(path);
  }
  if (reshaped.length === 0 && !existing.some(isManifest)) return [];

  const comparison = new Comparison(sides, language, "internal");
  const internal: Break[] = [];
  for (const path of reshaped) internal.push(...(await comparison.breaksOf(path, await comparison.successors(path))));
  const paths = relevant.map(({ path }) => path);
  const exposed = await publicBreaks(sides, language, paths, internal);
  const changed = new Set(changes.map(({ path }) => path));
  const users = await usersOf(comparison, internal, changed);

  // One entry for each declaration, however many files hand it on; told by its own file where that changed.
  const byOrigin = new Map<string, Breakage>();
  const isExposed = new Set(exposed);
  const isDirect = ({ through, origin }: Break) => Number(through === origin.file);
  for (const broken of [...internal.toSorted((a, b) => isDirect(b) - isDirect(a)), ...exposed]) {
    const { through, as, origin, before, after } = broken;
    const key = `${origin.file}\0${origin.name}`;
    const entry = byOrigin.get(key) ?? { file: through, name: as, before, after, isPublic: false, usedBy: [] };
    entry.isPublic ||= isExposed.has(broken);
    entry.usedBy = unique([...entry.usedBy, ...(users.get(broken) ?? [])]).toSorted();
    byOrigin.set(key, entry);
  }
  return [...byOrigin.values()];
}
