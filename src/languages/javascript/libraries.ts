import { realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import * as z from "zod";
import { namesIn } from "../../system/files.js";
import { parsedJson } from "../../system/json.js";
import { unique } from "../../system/text.js";
import { type Files, type Finder, filesUnder, isPartOf, type Library, textAt } from "../library.js";

const listing = z.record(z.string(), z.unknown()).catch({});
const manifestSchema = z.object({
  version: z.string().catch("unknown"),
  dependencies: listing,
  devDependencies: listing,
  peerDependencies: listing,
  optionalDependencies: listing,
});

const manifestIn = (folder: string) =>
  manifestSchema.safeParse(parsedJson((textAt(join(folder, "package.json")) ?? "").trim())).data;

const packagesIn = (modules: string): string[] =>
  namesIn(modules)
    .filter((name) => !name.startsWith("."))
    .flatMap((name) => (name.startsWith("@") ? namesIn(join(modules, name)).map((own) => `${name}/${own}`) : name));

/** A package's files, and those of its parts, which are found from where it really lies, as Node finds them. */
function withParts(name: string, location: string, prefix: string): Files {
  const stores = createRequire(join(realpathSync(location), "package.json")).resolve.paths("part") ?? [];
  const parts = Object.keys(manifestIn(location)?.dependencies ?? {}).flatMap((part) => {
    const folder = isPartOf(name, part) && stores.map((store) => join(store, part)).find(manifestIn);
    return folder ? [...filesUnder(folder, `${part}/`)] : [];
  });
  return new Map([...filesUnder(location, prefix), ...parts]);
}

export const npmLibraries: Finder = (folders) => {
  const stores = folders.map((folder) => join(folder, "node_modules"));
  const declared = new Set(
    folders.flatMap((folder) => {
      const { version: _version, ...lists } = manifestIn(folder) ?? {};
      return Object.values<Record<string, unknown>>(lists).flatMap((list) => Object.keys(list));
    }),
  );
  /** As Node resolves it: the nearest wins. */
  function find(name: string) {
    for (const location of stores.map((store) => join(store, name))) {
      const manifest = manifestIn(location);
      if (manifest) return { version: manifest.version, location };
    }
    return null;
  }
  return unique([...declared, ...stores.flatMap(packagesIn)]).map((name): Library => {
    const own = find(name);
    const files = (location: string) => {
      const typesName = `@types/${name.replace(/^@(.*)\//, "$1__")}`;
      const types = find(typesName);
      return new Map([
        ...withParts(name, location, ""),
        ...(types ? withParts(typesName, types.location, `${typesName}/`) : []),
      ]);
    };
    return {
      ecosystem: "npm",
      name,
      aliases: name.startsWith("@") && !name.startsWith("@types/") ? name.slice(1).split("/") : [],
      isDirect: declared.has(name),
      installed: own && { ...own, files: () => files(own.location) },
      cure: "npm install",
    };
  });
};
