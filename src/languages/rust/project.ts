import * as z from "zod";
import { inFolder, isUnder } from "../../system/folders.js";
import { matcher } from "../../system/paths.js";
import { unique } from "../../system/text.js";
import { argumentsOf, isLiteral } from "../projects/recipes.js";
import { codeBy, commandLine, foldersWith, readToml, runIn, type Tree } from "../projects/tree.js";
import type { Project } from "../projects/types.js";

export const extensions = /\.rs$/;
const manifestSchema = z.object({ workspace: z.object({ exclude: z.array(z.string()).catch([]) }).optional() });
/** Compiled dependencies. Cargo compiles the project's own crates again, since their files get a new time. */
const CACHES = ["deps", "build", ".fingerprint"].map((name) => `target/debug/${name}`);

/** The features that the project tests with, the most first. Tests behind a feature do not run without it. */
function featuresOf({ recipes }: Tree, folder: string): { flags: string[]; why: string }[] {
  const found = recipes.flatMap((recipe) => {
    const args = recipe.folder === folder ? argumentsOf(recipe, /^cargo$/) : null;
    if (!args || !/^(test|nextest)$/.test(args[0] ?? "") || args.includes("--no-default-features")) return [];
    const features = / (?:--features|-F)[= ](.+?)(?= -|$)/.exec(` ${args.join(" ")}`)?.[1];
    if (args.includes("--all-features")) return [{ flags: ["--all-features"], why: recipe.file }];
    return features && isLiteral(features) ? [{ flags: ["--features", features], why: recipe.file }] : [];
  });
  return found.sort((a, b) => a.flags.length - b.flags.length).slice(0, 1);
}

export async function rustProjects(tree: Tree): Promise<Project[]> {
  const roots = new Map<string, { isWorkspace: boolean; excludes(path: string): boolean }>();
  for (const folder of foldersWith(tree, /^Cargo\.toml$/)) {
    if (
      [...roots].some(([root, { isWorkspace, excludes }]) => isWorkspace && isUnder(folder, root) && !excludes(folder))
    )
      continue;
    const { workspace } = (await readToml(tree, inFolder(folder, "Cargo.toml"), manifestSchema)) ?? {};
    const excludes = matcher((workspace?.exclude ?? []).map((path) => inFolder(folder, path)));
    roots.set(folder, { isWorkspace: workspace !== undefined, excludes });
  }
  if (roots.size === 0) return [];
  const codeIn = codeBy(tree, [...roots.keys()], extensions, /(^|\/)build\.rs$/);
  const tested = new Set(await tree.grep(["#[test]", "::test]"]));
  return [...roots].map(([folder, { isWorkspace }]) => {
    const why = inFolder(folder, "Cargo.toml");
    const { tests, sources } = codeIn(folder);
    const plain = ["cargo", "test", ...(isWorkspace ? ["--workspace"] : [])];
    const ways = [...featuresOf(tree, folder), { flags: [], why }].map(({ flags, why }) => [
      { command: runIn(folder, commandLine([...plain, ...flags])), why },
    ]);
    return {
      ...{ language: "Rust", folder, why, extensions, seesOwnCode: true, poison: "gaffer probe" },
      tests: unique([...tests, ...sources]).filter((path) => tested.has(path)),
      sources,
      ways,
      linters: [],
      caches: CACHES.map((path) => inFolder(folder, path)),
    };
  });
}
