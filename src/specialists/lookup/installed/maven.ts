import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { leavesRepo } from "../../../core/paths.js";
import { type Files, type Finder, LARGEST_FILE, type Library, namesAt, textAt } from "./library.js";

const MOST_UNPACKED = 100_000_000;

const tag = (xml: string, name: string) =>
  new RegExp(`<${name.replace(/\W/g, "\\$&")}>\\s*([^<]*?)\\s*</`).exec(xml)?.[1];
const xmlAt = (path: string) => (textAt(path) ?? "").replace(/<!--[\s\S]*?-->/g, "");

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
  const poms = folders.map((folder) => xmlAt(join(folder, "pom.xml"))).join("\n");
  const own = join(homedir(), ".m2");
  const store = tag(xmlAt(join(own, "settings.xml")), "localRepository") ?? join(own, "repository");
  const declared = [
    ...poms.replace(/<exclusions>[\s\S]*?<\/exclusions>/g, "").matchAll(/<dependency>[\s\S]*?<\/dependency>/g),
  ]
    .map(([xml]) => xml.replace(/\$\{([^}]+)\}/g, (whole, name: string) => tag(poms, name) ?? whole))
    .map((xml) => ({
      group: tag(xml, "groupId") ?? "",
      id: tag(xml, "artifactId") ?? "",
      pinned: tag(xml, "version"),
    }));

  return declared.map(({ group, id }): Library => {
    const folder = join(store.replace(/^\$\{user\.home\}/, homedir), ...group.split("."), id);
    const present = namesAt(folder).filter((version) => existsSync(join(folder, version, `${id}-${version}.jar`)));
    const pinned = declared.find((other) => other.group === group && other.id === id && other.pinned)?.pinned;
    // A version that a parent outside the repo manages is known only where a single one has been downloaded.
    const isExact = pinned !== undefined && !/[$[(]/.test(pinned);
    const version = isExact ? present.find((name) => name === pinned) : present.length === 1 ? present[0] : undefined;
    const location = join(folder, version ?? "", `${id}-${version}-sources.jar`);
    return {
      ecosystem: "Maven",
      name: `${group}:${id}`,
      aliases: [id, group, id.replace(/\d*(-.*)?$/, "")],
      isDirect: true,
      installed: version === undefined ? null : { version, location, files: () => sourcesIn(location) },
      cure: `mvn dependency:sources${!isExact && present.length > 1 ? ", with its version stated in pom.xml" : ""}`,
    };
  });
};
