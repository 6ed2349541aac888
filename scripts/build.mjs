import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { importSource } from "../bench/import-source.mjs";
import { buildPacks } from "./build-packs.mjs";
import { bundledLicences } from "./licences.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// zod is a dependency for the library's types only: bundled, it starts faster.
const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
  (name) => name !== "zod",
);

const specialists = readdirSync("src/specialists").filter((name) => existsSync(`src/specialists/${name}/command.ts`));

rmSync("dist", { recursive: true, force: true });
const forNode = {
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
  external,
  inject: ["scripts/import-meta.mjs"],
  define: { "import.meta": "importMeta", SPECIALIST_FOLDERS: JSON.stringify(specialists) },
  banner: { js: '"use strict";' },
  metafile: true,
  logLevel: "warning",
};

const importFileStaysApart = {
  name: "import-file stays apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /\/import-file\.js$/ }, () => ({ path: "./import-file.cjs", external: true })),
};

// Large libraries that only one command needs, and that every other would have to read at its start.
const APART = {
  mcp: ["@modelcontextprotocol/server", "@modelcontextprotocol/server/stdio"],
  toml: ["@decimalturn/toml-patch"],
  design: ["html-validate/browser", "culori"],
};
const librariesStayApart = {
  name: "libraries stay apart",
  setup: (plugin) =>
    plugin.onResolve({ filter: /^[@\w]/ }, ({ path }) => {
      const file = Object.keys(APART).find((name) => APART[name].includes(path));
      return file ? { path: `./libraries/${file}.cjs`, external: true } : undefined;
    }),
};
const libraries = await Promise.all(
  Object.entries(APART).map(([file, names]) =>
    build({
      ...forNode,
      stdin: { contents: names.map((name) => `export * from "${name}";`).join("\n"), resolveDir: "." },
      outfile: `dist/libraries/${file}.cjs`,
      minifyWhitespace: true,
      minifySyntax: true,
    }),
  ),
);

// One file for the command and the library, so that one code cache covers it. A module still runs only when imported.
const program = await build({
  ...forNode,
  stdin: {
    contents: `exports.cli = () => require("./cli/program.ts"); exports.library = () => require("./index.ts");`,
    resolveDir: "src",
  },
  outfile: "dist/program.cjs",
  // The command runs it as a script, which gives this function. The library requires it, which calls it.
  banner: {
    js: `((load) => (this === globalThis ? load : load(module, exports, require, __filename)))(
(function (module, exports, require, __filename) { "use strict";`,
  },
  footer: { js: "}));" },
  plugins: [importFileStaysApart, librariesStayApart],
  // A script from a code cache cannot call `import()`, so each becomes a `require`.
  supported: { "dynamic-import": false },
  // Less to read at every start. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
});
// esbuild leaves patterns as they are written, and a file that is all ASCII is read several times faster.
const escaped = (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
writeFileSync("dist/program.cjs", readFileSync("dist/program.cjs", "utf8").replace(/[\u0080-\uffff]/g, escaped));

await build({
  ...forNode,
  entryPoints: { gaffer: "src/cli/main.ts", "import-file": "src/system/import-file.ts" },
  outdir: "dist",
  outExtension: { ".js": ".cjs" },
});

const library = await build({ entryPoints: ["src/index.ts"], format: "esm", write: false, metafile: true });
const [{ exports: names }] = Object.values(library.metafile.outputs);
writeFileSync(
  "dist/index.js",
  `import { createRequire } from "node:module";
export const { ${names.join(", ")} } = createRequire(import.meta.url)("./program.cjs").library();
`,
);
chmodSync("dist/gaffer.cjs", 0o755);

// A worker bundles this with the runtime of the Temporal SDK that it finds.
await build({ entryPoints: ["src/remote/temporal/workflows.ts"], outdir: "dist", format: "esm", logLevel: "warning" });

const page = await build({
  metafile: true,
  entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((name) => `src/web/client/${name}`),
  outdir: "dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  // The highlighter's build for browsers decodes entities through innerHTML, which the page's policy forbids.
  conditions: ["worker"],
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});

// Read only once a price is needed. Without the part that takes newer prices from the network.
const prices = await build({
  ...forNode,
  stdin: { contents: `export { calcPrice, findProvider } from "@pydantic/genai-prices";`, resolveDir: "." },
  outfile: "dist/prices.cjs",
  minify: true,
});

await buildPacks();

const { configJsonSchema } = await importSource("config/json-schema.ts");
writeFileSync("dist/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);

// sql.js installs 31 MB of builds. The db specialist needs one of them, which is under 1 MB.
cpSync("node_modules/sql.js/dist/sql-wasm.js", "dist/sqlite/sql-wasm.cjs");
cpSync("node_modules/sql.js/dist/sql-wasm.wasm", "dist/sqlite/sql-wasm.wasm");
cpSync("node_modules/sql.js/LICENSE", "dist/sqlite/LICENSE");

writeFileSync("dist/THIRD-PARTY-LICENCES.txt", bundledLicences([program, ...libraries, prices, page]));
