import { inFolder, isUnder } from "../../system/folders.js";
import { WINDOWS } from "../../system/process/table.js";
import { codeBy, foldersWith, runIn, type Tree } from "../projects/tree.js";
import type { Guess, Project } from "../projects/types.js";

const extensions = /\.(java|kt|scala|groovy)$/;
const GRADLE = /^(build|settings)\.gradle(\.kts)?$/;
/** One module's old failure would leave the modules after it untested. */
const EVERY_MODULE = "--fail-at-end -Dmaven.test.failure.ignore=true";

function waysOf(tree: Tree, folder: string): Guess[][] {
  const has = (name: string) => tree.has(inFolder(folder, name));
  const programs = (wrapper: string, ending: string, own: string) =>
    has(wrapper) ? [WINDOWS ? `.\\${wrapper}.${ending}` : `./${wrapper}`, own] : [own];
  const way = (file: string) => (command: string) => [{ command: runIn(folder, command), why: inFolder(folder, file) }];
  const maven = programs("mvnw", "cmd", "mvn");
  const gradleFile = ["settings.gradle.kts", "settings.gradle", "build.gradle.kts", "build.gradle", "gradlew"].find(
    has,
  );
  // Some modules need another's jar. Never `install`: the next build would take that copy for the worktree's code.
  const goals = ["test", `package ${EVERY_MODULE} -Dmaven.javadoc.skip=true`];
  return [
    ...(has("pom.xml") ? goals.flatMap((goal) => maven.map((mvn) => `${mvn} -B ${goal}`)).map(way("pom.xml")) : []),
    ...(gradleFile ? programs("gradlew", "bat", "gradle").map((gradle) => way(gradleFile)(`${gradle} test`)) : []),
  ];
}

/** A build's modules lie inside it, and Maven and Gradle fetch what they need by themselves. */
export async function javaProjects(tree: Tree): Promise<Project[]> {
  const all = foldersWith(tree, new RegExp(`^(pom\\.xml|gradlew)$|${GRADLE.source}`));
  const folders = all.filter((folder) => !all.some((above) => above !== folder && isUnder(folder, above)));
  const codeIn = codeBy(tree, folders, extensions);
  return folders.map((folder) => {
    const ways = waysOf(tree, folder);
    const about = { language: "Java", folder, why: ways[0]?.[0]?.why ?? "", extensions };
    return { ...about, ...codeIn(folder), ways, linters: [], seesOwnCode: true, poison: "gaffer probe {" };
  });
}
