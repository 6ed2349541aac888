// How a tsconfig.json, with those that it extends, maps imports to paths.
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import { folderOf } from "../../../system/folders.js";
import type { Project } from "../../symbols/project.js";

const text = z.string().optional().catch(undefined);
export const tsconfigSchema = z
  .object({
    extends: z.union([z.string(), z.array(z.string())]).catch([]),
    compilerOptions: z
      .object({
        baseUrl: text,
        outDir: text,
        rootDir: text,
        rootDirs: z.array(z.string()).optional().catch(undefined),
        paths: z.record(z.string(), z.array(z.string())).optional().catch(undefined),
      })
      .catch({}),
  })
  .catch({ extends: [], compilerOptions: {} });

export const json = (project: Project, path: string): Promise<unknown> =>
  project.once(`json ${path}`, async () => parse((await project.snapshot.read(path)) ?? "{}"));

/** Its folders count from the repo's root. */
interface Mapping {
  baseUrl?: string;
  rootDirs?: string[];
  paths?: Record<string, string[]>;
  pathsFolder?: string;
}

async function mappingIn(project: Project, config: string, heirs: readonly string[] = []): Promise<Mapping> {
  const { extends: bases, compilerOptions } = tsconfigSchema.parse(await json(project, config));
  const at = (path: string) => posix.join(folderOf(config), path);
  const inherited: Mapping = {};
  for (const name of [bases].flat().filter((name) => name.startsWith("."))) {
    const base = await project.firstOf([at(name), at(`${name}.json`)]);
    if (base && !heirs.includes(base)) Object.assign(inherited, await mappingIn(project, base, [...heirs, config]));
  }
  const { baseUrl, rootDirs, paths } = compilerOptions;
  return {
    ...inherited,
    ...(baseUrl && { baseUrl: at(baseUrl) }),
    ...(rootDirs && { rootDirs: rootDirs.map(at) }),
    ...(paths && { paths, pathsFolder: folderOf(config) }),
  };
}

async function mappingFor(project: Project, importer: string): Promise<Mapping> {
  const config = await project.nearest(importer, "tsconfig.json", "jsconfig.json");
  return config ? project.once(`mapping ${config}`, () => mappingIn(project, config)) : {};
}

export async function aliased(project: Project, importer: string, specifier: string): Promise<string[]> {
  const { baseUrl, paths = {}, pathsFolder = "" } = await mappingFor(project, importer);
  const targets = Object.entries(paths).flatMap(([alias, places]) => {
    const [start = "", end] = alias.split("*");
    if (end === undefined ? specifier !== start : !specifier.startsWith(start)) return [];
    return places.map((place) => place.replace("*", () => specifier.slice(start.length)));
  });
  return [...targets, ...(baseUrl ? [specifier] : [])].map((target) => posix.join(baseUrl ?? pathsFolder, target));
}

/** The path of a relative import, then the same in each of the `rootDirs`. */
export async function overlaid(project: Project, importer: string, specifier: string): Promise<string[]> {
  const { rootDirs = [] } = await mappingFor(project, importer);
  const path = posix.join(folderOf(importer), specifier);
  const inner = rootDirs.map((root) => posix.relative(root, path)).filter((rest) => !rest.startsWith("../"));
  return [path, ...inner.flatMap((rest) => rootDirs.map((root) => posix.join(root, rest)))];
}
