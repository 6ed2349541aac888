import { posix } from "node:path";
import * as z from "zod";
import { folderOf, inFolder } from "../../../system/folders.js";
import { unique } from "../../../system/text.js";
import type { EntryPoints, Symbols } from "../../language.js";
import type { Project } from "../../symbols/project.js";
import { specifiersIn } from "./imports.js";
import { EXTENSION, EXTENSIONS, filesFor, loading, standInsOf } from "./loading.js";
import { outline } from "./outline.js";
import { aliased, json, overlaid, tsconfigSchema } from "./tsconfig.js";

const BUILT = /^((dist|build|lib|out|distribution|esm|cjs|es|umd|types|typings)\/)+/;

const text = z.string().optional().catch(undefined);
const manifestSchema = z
  .object({ name: text, main: text, module: text, types: text, typings: text, source: text })
  .extend({ exports: z.unknown().optional(), private: z.unknown().optional(), bin: z.unknown().optional() })
  .catch({});

function sourcesFor(path: string): string[] {
  const stem = path.replace(EXTENSION, "").replace(/\/$/, "");
  const files = [stem, posix.join(stem, "index")].flatMap((base) => EXTENSIONS.map((extension) => base + extension));
  return EXTENSION.test(path) ? [path, ...files] : files;
}

const targetsOf = (value: unknown): string[] => {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(targetsOf) : [];
};

async function entryPointsOf(project: Project, manifestPath: string): Promise<EntryPoints> {
  const folder = folderOf(manifestPath);
  const manifest = manifestSchema.parse(await json(project, manifestPath));
  const { outDir, rootDir } = tsconfigSchema.parse(
    await json(project, inFolder(folder, "tsconfig.json")),
  ).compilerOptions;
  const { exports } = manifest;
  const named = [manifest.source, manifest.module, manifest.main, manifest.types, manifest.typings].flatMap(targetsOf);
  const isMap = typeof exports === "object" && exports !== null && Object.keys(exports)[0]?.startsWith(".");
  const implied = manifest.private || manifest.bin || !manifest.name ? [] : ["index.js"];
  const subpaths = isMap ? Object.entries(exports) : [[".", exports ?? (named.length > 0 ? named : implied)] as const];
  const places = (target: string) => {
    const path = posix.normalize(target);
    const out = outDir ? `${posix.normalize(outDir).replace(/\/$/, "")}/` : "dist/";
    const inner = (path.startsWith(out) ? path.slice(out.length) : path).replace(BUILT, "");
    const roots =
      inner === path && path === "index.js" && named.length === 0
        ? []
        : [rootDir ?? "src", "src", "source", "lib", "."];
    const sources = roots.flatMap((root) =>
      [inner, inner.replace(/\.(min|esm?|cjs|umd|module)\./, ".")].map((file) => posix.join(folder, root, file)),
    );
    return /^(dist|build|out)\//.test(path)
      ? [...sources, posix.join(folder, path)]
      : [posix.join(folder, path), ...sources];
  };

  const entryPoints: EntryPoints = new Map();
  const name = (subpath: string) => posix.join(manifest.name ?? folder, subpath);
  for (const [subpath, value] of subpaths) {
    const targets = targetsOf(value).filter((target) => !/\.(json|css|wasm|node)$/.test(target));
    if (targets.length === 0) continue;
    if (subpath.includes("*")) {
      for (const place of targets.flatMap(places)) {
        const [start = "", end = ""] = place.replace(EXTENSION, "").split("*");
        if (start === inFolder(folder, "") && BUILT.test(posix.normalize(targets[0] ?? ""))) continue;
        for (const file of await project.files()) {
          const stem = file.replace(EXTENSION, "");
          if (stem === file || !stem.startsWith(start) || !stem.endsWith(end)) continue;
          entryPoints.set(name(subpath.replace("*", () => stem.slice(start.length, stem.length - end.length))), [file]);
        }
      }
      continue;
    }
    const found = await Promise.all(targets.map((target) => project.firstOf(places(target).flatMap(sourcesFor))));
    const files = unique(found.filter((file) => file !== null));
    // A bundle is often named after its package and made from the index.
    const isBundle = files.length === 0 && subpath === "." && targets !== implied && (exports || named.length > 0);
    const index = isBundle ? await project.firstOf(sourcesFor(inFolder(folder, "src/index"))) : null;
    entryPoints.set(name(subpath), index ? [index] : files);
  }
  for (const [subpath, value] of subpaths) {
    const closed = value === null ? name(subpath).replace(/\*.*/, "") : null;
    for (const entryPoint of entryPoints.keys())
      if (closed && (subpath.includes("*") ? entryPoint.startsWith(closed) : entryPoint === closed))
        entryPoints.delete(entryPoint);
  }
  return entryPoints;
}

async function entryPoints(project: Project, paths: readonly string[]): Promise<EntryPoints> {
  const manifests = unique(await Promise.all(paths.map((path) => project.nearest(path, "package.json"))));
  const all = await Promise.all(manifests.filter((path) => path !== null).map((path) => entryPointsOf(project, path)));
  return new Map(all.flatMap((found) => [...found]));
}

const manifestsOf = (project: Project): Promise<string[]> =>
  project.once("manifests", async () =>
    [...(await project.files())].filter((path) => /^([^/]+\/){0,3}package\.json$/.test(path)).slice(0, 300),
  );

async function offeredAs(project: Project, specifier: string): Promise<string | null> {
  const workspace = await project.once("workspace", async () => entryPoints(project, await manifestsOf(project)));
  return workspace.get(specifier)?.[0] ?? null;
}

async function resolve(project: Project, importer: string, specifier: string): Promise<string | null> {
  if (specifier.startsWith(".")) {
    const path = posix.join(folderOf(importer), specifier);
    const files = sourcesFor(path);
    return project.firstOf(importer.endsWith(".d.ts") ? [`${path.replace(EXTENSION, "")}.d.ts`, ...files] : files);
  }
  const alias = await project.firstOf((await aliased(project, importer, specifier)).flatMap(sourcesFor));
  return alias ?? offeredAs(project, specifier);
}

/** Where `name/path` leads in a package of the workspace that has no `exports`. */
async function inWorkspace(project: Project, specifier: string): Promise<string[]> {
  const packages = await project.once("packages", async () =>
    Promise.all(
      (await manifestsOf(project)).map(async (path) => ({ path, ...manifestSchema.parse(await json(project, path)) })),
    ),
  );
  return packages.flatMap(({ path, name, exports }) =>
    name && !exports && specifier.startsWith(`${name}/`)
      ? posix.join(folderOf(path), specifier.slice(name.length + 1))
      : [],
  );
}

async function fileOf(project: Project, importer: string, specifier: string): Promise<string | null> {
  const firstOf = (paths: string[]) => project.firstOf(paths.flatMap(filesFor));
  if (specifier.startsWith(".")) return firstOf(await overlaid(project, importer, specifier));
  const paths = [...(await aliased(project, importer, specifier)), ...(await inWorkspace(project, specifier))];
  return (await firstOf(paths)) ?? offeredAs(project, specifier);
}

/** A framework lays such names as `./$types` over the sources, through `rootDirs`. */
function placesOf(importer: string, specifier: string): string[] | undefined {
  if (!/^\.\.?(\/|$)/.test(specifier) || /\/[$+]types\b|[!#%]/.test(specifier)) return undefined;
  return filesFor(posix.join(folderOf(importer), specifier));
}

/** Blanks valid TypeScript that the grammar lacks, keeping every offset. */
const withinGrammar = (text: string): string =>
  text.replace(/(?<=\bexport )type(?= \*)|(?<=[<,]\s{0,20})(?:in out|in|out)(?= [A-Z])/g, (word) =>
    " ".repeat(word.length),
  );

/** The grammar needs a semicolon before a generic call signature. It goes in place of a blank. */
function withSemicolons(text: string): string {
  let isOpen = false;
  return text.replace(/^.+$/gm, (line) => {
    if (/^\s*(\/?\*|\/\/|$)/.test(line)) return line;
    const mended = isOpen ? line.replace(/^(\s*)\s(?=<)/, "$1;") : line;
    isOpen = /([\w\])}]|[^=]>)$/.test(line.replace(/ \/\/.*/, "").trimEnd());
    return mended;
  });
}

export const symbols: Symbols = {
  files: /\.([cm]?[jt]s|[jt]sx)$/,
  manifest: /(^|\/)package\.json$/,
  grammar: (path) => (/ts$/.test(path) ? "typescript" : path.endsWith(".tsx") ? "tsx" : "javascript"),
  mended: (text, grammar) =>
    grammar === "javascript" ? text : withinGrammar(grammar === "tsx" ? text : withSemicolons(text)),
  typing: "structural",
  outline,
  moduleId: (path) => path.replace(EXTENSION, "").replace(/\/index$/, ""),
  folderModule: "index",
  imports: (root, path) =>
    specifiersIn(root).map((each) => ({ ...each, places: placesOf(path, each.from), standIns: standInsOf(each) })),
  loading: { ...loading, fileOf },
  resolve,
  entryPoints,
};
