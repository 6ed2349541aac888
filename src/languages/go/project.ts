import { inFolder } from "../../system/folders.js";
import { argumentsOf, isLiteral } from "../projects/recipes.js";
import { codeBy, commandLine, foldersWith, runIn, type Tree } from "../projects/tree.js";
import type { Guess, Project } from "../projects/types.js";

export const extensions = /\.go$/;

/** `go test` with the build tags that the project always gives it. */
function tagged({ recipes }: Tree, folder: string): Guess[] {
  const runs = recipes.flatMap((recipe) => {
    const args = recipe.folder === folder ? argumentsOf(recipe, /^go$/) : null;
    const tags = / --?tags[= ](.+?)(?= [-.]|$)/.exec(` ${args?.join(" ")}`)?.[1];
    return args?.[0] === "test" ? [{ tags, why: recipe.file }] : [];
  });
  const [{ tags = "", why = "" } = {}] = runs;
  const isAlways = tags && isLiteral(tags) && runs.every((run) => run.tags);
  return isAlways ? [{ command: runIn(folder, commandLine(["go", "test", "-tags", tags, "./..."])), why }] : [];
}

/** Go fetches what a module needs by itself, so there is nothing to install. */
export async function goProjects(tree: Tree): Promise<Project[]> {
  const folders = foldersWith(tree, /^go\.mod$/);
  const codeIn = codeBy(tree, folders, extensions);
  return folders.flatMap((folder) => {
    const why = inFolder(folder, "go.mod");
    const guess = (command: string) => ({ command: runIn(folder, command), why });
    const { sources, tests: all } = codeIn(folder);
    const tests = all.filter((path) => path.endsWith("_test.go"));
    // A module that only pins tools has nothing to check.
    if (folder && tests.length === 0 && sources.every((path) => /(^|\/)(tools|doc)\.go$/.test(path))) return [];
    const ways = [...tagged(tree, folder), guess("go test ./...")].map((way) => [way]);
    const about = { language: "Go", folder, why, extensions, seesOwnCode: true, poison: "gaffer probe" };
    return { ...about, tests, sources, ways, linters: [[guess("go vet ./...")]], isMember: folder !== "" };
  });
}
