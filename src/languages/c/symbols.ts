import { posix } from "node:path";
import { folderOf } from "../../system/folders.js";
import type { Symbols } from "../language.js";
import { named, ownerOf } from "../symbols/outline.js";
import type { Project } from "../symbols/project.js";
import { descendants, field } from "../symbols/syntax.js";
import { extensions, HEADER } from "./files.js";
import { loading, standIns } from "./loading.js";
import { mended } from "./mended.js";
import { outline } from "./outline.js";

const INCLUDE = /^(.*\/)?include\//;
const HIDDEN = /(^|[/_.-])(details?|internal|impl|priv(ate)?|p)[/_.-]/;

/** What lies in `include/`. Where there is no such folder, what a build installs, or the top folder of a library has. */
async function isPublic(project: Project, path: string): Promise<boolean> {
  if (!HEADER.test(path) || HIDDEN.test(path)) return false;
  const files = [...(await project.files())].filter((file) => !project.isTestFile(file));
  const builds = files.filter((file) => /(^|\/)(CMakeLists\.txt|Makefile|meson\.build)$/.test(file));
  const texts = await project.once("C builds", () =>
    Promise.all(builds.map(async (file) => (await project.snapshot.read(file)) ?? "")),
  );
  const isProgram =
    texts.some((text) => /add_executable/i.test(text)) && !texts.some((text) => /add_library/i.test(text));
  if (isProgram) return false;
  if (files.some((file) => /^([^/]+\/)?include\//.test(file))) return INCLUDE.test(path);
  if (folderOf(path) === "") return !files.some((file) => /^main\.c/.test(file));
  return texts.some((text) => text.includes(posix.basename(path)) && /\binstall\b/i.test(text));
}

export const symbols: Symbols = {
  files: extensions,
  grammar: () => "cpp",
  mended,
  readsPastErrors: true,
  typing: "exact",
  outline,
  // A declaration may move between the headers of one library.
  moduleId: (path) => (HEADER.test(path) ? (INCLUDE.exec(path)?.[0] ?? `${folderOf(path)}/`) : path),
  imports: (root, path) =>
    descendants(root, "preproc_include").flatMap((node) => {
      const [, dots, from] = /^"((?:\.\.?\/)*)(.+)"$/.exec(field(node, "path")?.text ?? "") ?? [];
      // Without dots it may be a library's. With them it may count from any folder that the compiler is given.
      return from ? { from, node, standIns, places: dots ? [posix.join(folderOf(path), dots, from)] : undefined } : [];
    }),
  loading,
  async resolve(project, importer, specifier) {
    const beside = await project.firstOf([posix.join(folderOf(importer), specifier)]);
    return beside ?? [...(await project.files())].find((file) => `/${file}`.endsWith(`/${specifier}`)) ?? null;
  },
  async entryPoints(project, paths) {
    const entryPoints = new Map<string, string[]>();
    for (const path of paths) if (await isPublic(project, path)) entryPoints.set(path, [path]);
    return entryPoints;
  },
  async spellings(project, user, declarer, name) {
    const [from, to] = await Promise.all([project.outline(symbols, user), project.outline(symbols, declarer)]);
    const includes = from?.links.some((link) => posix.basename(link.from) === posix.basename(declarer));
    // The header's own source defines what it declares.
    if (!includes || posix.parse(user).name === posix.parse(declarer).name) return [];
    const parts = name.split(".");
    const isMember = named(to?.declarations ?? [], ownerOf(name)).length > 0;
    return parts.map((_, at) => parts.slice(at).join(".")).slice(0, isMember ? -1 : undefined);
  },
};
