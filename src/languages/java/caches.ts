import { join } from "node:path";
import { textOf } from "../../system/files.js";
import { homes } from "../../system/locations.js";
import { type Cache, cachesOf } from "../caches.js";

/** Not all of Gradle's home, which also holds scripts that every build runs. */
const OF_GRADLE = ["caches", "daemon", "jdks", "native", "notifications", "workers", "wrapper", ".tmp"];

export function caches(): Cache[] {
  const { GRADLE_USER_HOME, MAVEN_OPTS = "", MAVEN_ARGS = "" } = process.env;
  const moved = /-Dmaven\.repo\.local=(\S+)/.exec(`${MAVEN_OPTS} ${MAVEN_ARGS}`)?.[1];
  return homes().flatMap((home) => {
    const settings = (textOf(join(home, ".m2", "settings.xml")) ?? "").replace(/<!--.*?-->/gs, "");
    const own = /<localRepository>\s*(.*?)\s*</.exec(settings)?.[1]?.replace(/\$\{user\.home}/, home);
    return [
      ...cachesOf("java", moved ?? own ?? join(home, ".m2", "repository"), join(home, ".m2", "wrapper")),
      ...cachesOf("java", ...OF_GRADLE.map((name) => join(GRADLE_USER_HOME || join(home, ".gradle"), name))),
      ...cachesOf(undefined, ...[".kotlin", ".konan", ".ivy2/cache", ".sbt/boot"].map((name) => join(home, name))),
    ];
  });
}
