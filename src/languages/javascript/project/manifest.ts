import * as z from "zod";
import type { Snapshot } from "../../../system/git/snapshot.js";
import { parsedJson } from "../../../system/json.js";

const text = z.string().optional().catch(undefined);
const table = z.record(z.string(), z.string().catch("")).catch({});
const globs = z.array(z.string());

const packageSchema = z.object({
  name: text,
  scripts: table,
  packageManager: text,
  workspaces: z.union([globs, z.object({ packages: globs }).transform(({ packages }) => packages)]).catch([]),
  engines: table,
  dependencies: table,
  devDependencies: table,
});
export type PackageJson = z.infer<typeof packageSchema>;

export async function readPackageJson(
  files: Pick<Snapshot, "read">,
  path = "package.json",
): Promise<PackageJson | undefined> {
  return packageSchema.safeParse(parsedJson(((await files.read(path)) ?? "").replace(/^\ufeff/, ""))).data;
}

/** The script that builds the package, if any. */
export function buildScriptOf({ scripts }: PackageJson): string | undefined {
  const compiles = /\b(tsc|tsup|tsdown|rollup|babel|esbuild|unbuild|tshy|swc)\b/.test(scripts.prepare ?? "");
  const parts = Object.keys(scripts).filter(
    (name) => /^build:/.test(name) && !/doc|site|watch|dev|demo|example|story/.test(name),
  );
  return ["build", "compile", "bundle", ...parts, ...(compiles ? ["prepare"] : [])].find((name) => scripts[name]);
}
