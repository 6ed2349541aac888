import { posix } from "node:path";
import { folderOf, foldersAbove, foldersOf, inFolder } from "../../../system/folders.js";
import { unique } from "../../../system/text.js";
import type { EntryPoints, Import, Loading, Symbols } from "../../language.js";
import type { ImportBinding } from "../../symbols/outline.js";
import type { Project } from "../../symbols/project.js";
import type { Node } from "../../symbols/syntax.js";
import { HANDLER, modulesIn } from "./imports.js";
import { outline } from "./outline.js";
import { STANDARD } from "./standard.js";

const moduleId = (path: string): string => path.replace(/\.pyi?$/, "").replace(/(^|\/)__init__$/, "");
const filesFor = (id: string): string[] =>
  ["py", "pyi"].flatMap((ending) => [`${id}.${ending}`, inFolder(id, `__init__.${ending}`)]);

/** The module that a name with leading dots stands for. */
function relativeId(importer: string, specifier: string): string {
  const dots = /^\.*/.exec(specifier)?.[0].length ?? 0;
  const rest = specifier.slice(dots).replaceAll(".", "/");
  return posix.join(folderOf(importer), "../".repeat(dots - 1), rest).replace(/^\.$|\/$/, "");
}

/** An extension module, or the source of one. */
const EXTENSION_MODULE = /^\.(pyx|c|cc|cpp|i|pyf|f90|([\w-]+\.)?(so|pyd))$/;

function imports(root: Node, path: string): Import[] {
  return modulesIn(root).map((each) => ({
    ...each,
    standIns: (place) => [place.replace(/\.pyi?$/, ""), EXTENSION_MODULE],
    // protoc writes its modules wherever it is told to.
    places: each.from.startsWith(".") && !/_pb2/.test(each.from) ? filesFor(relativeId(path, each.from)) : undefined,
  }));
}

async function idsFor(project: Project, importer: string, specifier: string): Promise<string[]> {
  if (specifier.startsWith(".")) return [relativeId(importer, specifier)];
  const rest = specifier.replaceAll(".", "/");
  const files = await project.files();
  const roots = foldersAbove(importer).filter((folder) => !files.has(inFolder(folder, "__init__.py")) || folder === "");
  return roots.flatMap((root) => [root, inFolder(root, "src")]).map((root) => inFolder(root, rest));
}

const resolve = async (project: Project, importer: string, specifier: string): Promise<string | null> =>
  project.firstOf((await idsFor(project, importer, specifier)).flatMap(filesFor));

/** A folder is a package even without an `__init__.py`. It answers as `folder/`, and like a stub has no code. */
async function fileOf(project: Project, importer: string, specifier: string): Promise<string | null> {
  const found = await resolve(project, importer, specifier);
  if (found) return found;
  const folders = await project.once("folders", async () => new Set([...(await project.files())].flatMap(foldersOf)));
  const ids = await idsFor(project, importer, specifier);
  const folder = ids.find((id) => folders.has(id));
  if (folder !== undefined) return `${folder}/`;
  // A plain module may make up modules below itself, as six does with `six.moves`.
  const above = specifier.startsWith(".") ? ids.flatMap(foldersOf).filter((id) => !folders.has(id)) : [];
  return project.firstOf(above.map((id) => `${id}.py`));
}

const loading: Loading = {
  fileOf,
  stubs: /\.pyi$|\/$/,
  handler: HANDLER,
  async isStandard(specifier, project, importer) {
    const [top = ""] = specifier.split(".");
    // A package of the project's that is still there hides the library's.
    return STANDARD.has(top) && (await resolve(project, importer, top)) === null;
  },
  builds: {
    files: /(^|\/)(CMakeLists\.txt|meson\.build)$/,
    makes: (text, name) =>
      [
        ...text.matchAll(
          /(?:(?:add_module|_add_library|add_extension|extension_module)\s*\(|OUTPUT_NAME)\s*["']?(\w+)|add_library\s*\(\s*(\w+) MODULE/gi,
        ),
      ].some(([, named, module]) => `${named ?? module}.py` === name),
  },
};

/** `from package import name` may also name a module of that package. */
function withSubmodules(links: readonly ImportBinding[]): ImportBinding[] {
  return links.flatMap((link) => {
    if (link.original === "*") return [link];
    const from = link.from + (link.from.endsWith(".") ? "" : ".") + link.original;
    return [link, { ...link, from, original: "*", isGuess: true }];
  });
}

/** The top package or module that a file belongs to, if a manifest offers it to others. */
async function distributedRoot(project: Project, path: string): Promise<string | null> {
  const manifest = await project.nearest(path, "pyproject.toml", "setup.py", "setup.cfg");
  if (!manifest) return null;
  const folder = folderOf(manifest);
  const texts = await Promise.all(
    ["pyproject.toml", "setup.py", "setup.cfg"].map((name) => project.snapshot.read(inFolder(folder, name))),
  );
  const text = texts.join("\n");
  const isDistributed = /^\[(project|tool\.poetry|tool\.flit[\w.]*|metadata)\]|\bsetup\(/m.test(text);
  if (!isDistributed || /Private :: Do Not Upload|^package(-mode)?\s*=\s*false/m.test(text)) return null;
  const files = await project.files();
  const top = foldersAbove(path).findLast(
    (above) => above.length > folder.length && files.has(inFolder(above, "__init__.py")),
  );
  if (top) return top;
  const stem = posix.basename(moduleId(path));
  const isNamed = new RegExp(`(name|py[_-]modules)\\W[^\\n]*\\b${stem.replace(/[\W_]/g, "[-_]")}\\b`, "i").test(text);
  return isNamed || path.startsWith(inFolder(folder, "src/")) ? moduleId(path) : null;
}

/** Where a package's `__init__` picks what to offer, its plain modules are its own business. */
async function isCurated(project: Project, path: string): Promise<boolean> {
  const init = await project.outline(symbols, inFolder(folderOf(path), "__init__.py"));
  return init?.links.some(({ visibility }) => visibility === "public") ?? false;
}

async function entryPoints(project: Project, paths: readonly string[]): Promise<EntryPoints> {
  const found: EntryPoints = new Map();
  const files = [...(await project.files())];
  const roots = unique(await Promise.all(paths.map((path) => distributedRoot(project, path)))).filter(
    (root) => root !== null,
  );
  if (roots.length === 0) return found;
  const listing = new Set(await project.snapshot.grep(["__all__"]));
  for (const root of roots) {
    for (const file of files) {
      const id = moduleId(file);
      if (!symbols.files.test(file) || !(id === root || id.startsWith(`${root}/`)) || project.isTestFile(file))
        continue;
      if (/(^|\/)(_|internal\b|migrations\b)/.test(id.slice(folderOf(root).length))) continue;
      const isPackage = /__init__\.pyi?$/.test(file);
      if (isPackage || listing.has(file) || (paths.includes(file) && !(await isCurated(project, file))))
        found.set(id, [file]);
    }
  }
  return found;
}

export const symbols: Symbols = {
  files: /\.pyi?$/,
  grammar: () => "python",
  typing: "hinted",
  privacyIsConvention: true,
  outline(root, path) {
    const found = outline(root, path);
    return { ...found, links: withSubmodules(found.links) };
  },
  moduleId,
  folderModule: "__init__",
  imports,
  loading,
  resolve,
  entryPoints,
};
