// The files that Node, TypeScript or a bundler loads for an import.
import { posix } from "node:path";
import { parse } from "jsonc-parser";
import * as z from "zod";
import type { Import, Loading } from "../../language.js";
import { childOf, type Node } from "../../symbols/syntax.js";

export const EXTENSIONS = [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".d.ts"];
export const EXTENSION = /(\.d)?\.([cm]?[jt]s|[jt]sx)$/;
const STUB = /\.d\.[cm]?ts$/;
/** The other files that answer an import with this extension. */
const SOURCES: Readonly<Record<string, readonly string[]>> = {
  ".js": [".ts", ".tsx", ".jsx", ".d.ts"],
  ".jsx": [".tsx", ".ts", ".d.ts"],
  ".mjs": [".mts", ".d.mts"],
  ".cjs": [".cts", ".d.cts"],
};

const PLATFORM = String.raw`\.(ios|android|native|web|windows|macos)`;
const COMPILED = "res|re|ml|coffee";
const LOADED = `${COMPILED}|json|node|wasm|vue|svelte|astro|marko|gjs|gts|mdx`;
const MODULE = new RegExp(String.raw`^(${PLATFORM}\.[jt]sx?|\.(${LOADED}))$`);
const MODULE_OR_STYLES = new RegExp(String.raw`${MODULE.source}|^\.(s[ac]ss|less|styl|css)$`);
const COMPILES_TO_IT = new RegExp(String.raw`^\.(${COMPILED})$`);
const IMAGE = /\.(png|jpe?g|gif|webp|bmp)$/;
/** The fields of a package.json that name what it offers. */
const OFFERS = /^(main|module|browser|source|types|typings|typesVersions|bin|exports|imports|files|sideEffects)$/;

export function filesFor(target: string): string[] {
  const path = target.replace(/\/$/, "");
  const [extension] = EXTENSION.exec(path) ?? [];
  const own = extension
    ? (SOURCES[extension] ?? []).map((other) => path.replace(EXTENSION, other))
    : EXTENSIONS.map((each) => path + each);
  const inside = [...EXTENSIONS.map((each) => `index${each}`), "package.json"].map((name) => posix.join(path, name));
  return [path, ...[...own, ...inside].sort((a, b) => Number(STUB.test(a)) - Number(STUB.test(b)))];
}

const bindsNothing = ({ parent }: Node): boolean =>
  parent?.type === "import_statement"
    ? !childOf(parent, "import_clause")
    : parent?.parent?.parent?.type === "expression_statement";

export function standInsOf({ from, node }: Import): Import["standIns"] {
  const [, image] = IMAGE.exec(from) ?? [];
  if (image)
    return (place) => [place.replace(IMAGE, ""), new RegExp(String.raw`^(@[\d.]+x)?(${PLATFORM})?\.${image}$`)];
  if (EXTENSION.test(from) || /\.(bs|gen)$/.test(from))
    return (place) => [place.replace(EXTENSION, "").replace(/\.(res|bs|gen)$/, ""), COMPILES_TO_IT];
  // `Button.scss` beside a forgotten `Button.tsx` has no component to give.
  const rest = bindsNothing(node) ? MODULE_OR_STYLES : MODULE;
  return (place) => [place.replace(EXTENSION, ""), rest];
}

export const loading: Loading = {
  stubs: STUB,
  stepsIn: (manifest) =>
    JSON.stringify(
      Object.entries(z.record(z.string(), z.unknown()).catch({}).parse(parse(manifest))).filter(
        ([key]) => !OFFERS.test(key),
      ),
    ).replace(/\b(node|nodemon|tsx|ts-node|bun)( --?[\w=-]+)* [\w./-]+/g, ""),
  quotedImport: /\b(from|import|require|mock)[\s(]*["'`][^"'`\n]*/,
};
