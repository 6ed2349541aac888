import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { namesIn } from "../../system/files.js";
import { leavesRepo } from "../../system/paths.js";
import { type Files, type Finder, LARGEST_FILE, type Library } from "../library.js";
import { keyOf, Repository, textIn, xmlAt } from "./pom.js";

const MOST_UNPACKED = 100_000_000;

function sourcesIn(jar: string): Files {
  if (!existsSync(jar)) return new Map();
  let room = MOST_UNPACKED;
  const entries = unzipSync(readFileSync(jar), {
    filter({ name, originalSize }) {
      if (!/\.(java|kt|scala|groovy|md|html)$/.test(name) || leavesRepo(name) || originalSize > LARGEST_FILE)
        return false;
      room -= originalSize;
      return room > 0;
    },
  });
  return new Map(Object.entries(entries).map(([path, bytes]) => [path, () => strFromU8(bytes)]));
}

export const mavenLibraries: Finder = (folders) => {
  const poms = folders.flatMap((folder) => xmlAt(join(folder, "pom.xml")));
  if (poms.length === 0) return [];
  const own = join(homedir(), ".m2");
  const store = textIn(xmlAt(join(own, "settings.xml")), "localRepository") ?? join(own, "repository");
  const repository = new Repository(store.replace(/^\$\{user\.home\}/, homedir));
  const { dependencies: direct, managed } = repository.read(poms);

  // A map is iterated as it grows, so the nearest declaration wins, as it does in Maven.
  const all = new Map(direct.toReversed().map((each) => [keyOf(each), each]));
  for (const dependency of all.values()) {
    for (const next of repository.pomOf(dependency).dependencies) {
      const isPassedOn = !next.isOptional && /^(compile|runtime)$/.test(next.scope ?? "compile");
      if (isPassedOn && !all.has(keyOf(next)))
        all.set(keyOf(next), { ...next, version: managed.get(keyOf(next)) ?? next.version });
    }
  }

  return [...all].map(([name, dependency]): Library => {
    const { group, id, version: pinned } = dependency;
    const folder = repository.folderOf(dependency);
    const present = namesIn(folder).filter((version) => existsSync(join(folder, version, `${id}-${version}.jar`)));
    // A range's version is known only where a single one has been downloaded.
    const version = pinned ? present.find((each) => each === pinned) : present.length === 1 ? present[0] : undefined;
    const location = join(folder, version ?? "", `${id}-${version}-sources.jar`);
    const isDirect = direct.some((each) => keyOf(each) === name);
    return {
      ecosystem: "Maven",
      name,
      aliases: isDirect ? [id, group, id.replace(/\d*(-.*)?$/, "")] : [id],
      isDirect,
      installed: version === undefined ? null : { version, location, files: () => sourcesIn(location) },
      cure: `mvn dependency:sources${!pinned && present.length > 1 ? ", with its version stated in pom.xml" : ""}`,
    };
  });
};
