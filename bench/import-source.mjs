import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";

const inRepo = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Imports a module of `src/` that the library does not export. */
export async function importSource(path) {
  const outfile = inRepo(`.cache/bench/${path}.mjs`);
  await build({
    entryPoints: [inRepo(`src/${path}`)],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  return import(pathToFileURL(outfile).href);
}
