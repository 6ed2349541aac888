import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { buildPacks } from "./build-packs.mjs";
import { bundledLicences } from "./licences.mjs";

const manifest = JSON.parse(readFileSync("package.json", "utf8"));

// zod is a dependency for the library's types only: bundled, it starts faster.
const external = Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
  (name) => name !== "zod",
);

const specialists = readdirSync("src/specialists").filter((name) => existsSync(`src/specialists/${name}/command.ts`));

rmSync("dist", { recursive: true, force: true });
const program = await build({
  metafile: true,
  entryPoints: { gaffer: "src/cli/gaffer.ts", index: "src/index.ts" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  // Less to parse at every start. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  loader: { ".md": "text" },
  external,
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __require_from } from "node:module"; const require = __require_from(import.meta.url);',
  },
  define: {
    // write-file-atomic salts its temporary names with __filename, which an ES module lacks.
    __filename: "import.meta.url",
    SPECIALIST_FOLDERS: JSON.stringify(specialists),
  },
  logLevel: "warning",
});
// The command itself: the HUD in one small CommonJS file, which loads the program above for all else.
await build({
  entryPoints: ["src/cli/main.ts"],
  outfile: "dist/gaffer.cjs",
  bundle: true,
  format: "cjs",
  platform: "node",
  target: "node20",
  external: ["./gaffer.js"],
  logLevel: "warning",
});
chmodSync("dist/gaffer.cjs", 0o755);

// A worker bundles this with the runtime of the Temporal SDK that it finds.
await build({ entryPoints: ["src/ports/temporal/workflows.ts"], outdir: "dist", format: "esm", logLevel: "warning" });

const page = await build({
  metafile: true,
  entryPoints: ["main.tsx", "main.css", "index.html", "icon.svg"].map((name) => `src/web/client/${name}`),
  outdir: "dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2023",
  loader: { ".html": "copy", ".svg": "copy" },
  logLevel: "warning",
});

await buildPacks();

// sql.js installs 31 MB of builds. The db specialist needs one of them, which is under 1 MB.
cpSync("node_modules/sql.js/dist/sql-wasm.js", "dist/sqlite/sql-wasm.cjs");
cpSync("node_modules/sql.js/dist/sql-wasm.wasm", "dist/sqlite/sql-wasm.wasm");
cpSync("node_modules/sql.js/LICENSE", "dist/sqlite/LICENSE");

writeFileSync("dist/THIRD-PARTY-LICENCES.txt", bundledLicences([program, page]));
