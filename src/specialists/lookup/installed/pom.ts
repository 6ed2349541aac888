// As much of Maven's model as it takes to know each dependency's version: parents, properties and imported BOMs.
import { join } from "node:path";
import { textAt } from "./library.js";

export interface Dependency {
  group: string;
  id: string;
  /** Absent where it is a range, or nothing that was read gives it. */
  version?: string;
  scope?: string;
  isOptional: boolean;
}

export interface Pom {
  dependencies: Dependency[];
  /** The versions that it and its BOMs lay down, by `group:id`. */
  managed: Map<string, string>;
}

const MOST_ANCESTORS = 20;

export const tag = (xml: string, name: string): string | undefined =>
  new RegExp(`<${name.replace(/\W/g, "\\$&")}>\\s*([^<]*?)\\s*</`).exec(xml)?.[1];
export const xmlAt = (path: string): string => (textAt(path) ?? "").replace(/<!--[\s\S]*?-->/g, "");
export const keyOf = ({ group, id }: Dependency): string => `${group}:${id}`;

const blocks = (xml: string, name: string): string[] =>
  xml.match(new RegExp(`<${name}>[\\s\\S]*?</${name}>`, "g")) ?? [];
const without = (xml: string, names: string) => xml.replace(new RegExp(`<(${names})>[\\s\\S]*?</\\1>`, "g"), "");

function dependencyOf(xml: string): Dependency {
  const version = tag(xml, "version");
  return {
    group: tag(xml, "groupId") ?? "",
    id: tag(xml, "artifactId") ?? "",
    version: version && !/[$[(]/.test(version) ? version : undefined,
    scope: tag(xml, "scope"),
    isOptional: tag(xml, "optional") === "true",
  };
}

/** Maven's local repository. */
export class Repository {
  private readonly poms = new Map<string, Pom>();

  constructor(private readonly root: string) {}

  folderOf({ group, id }: Dependency): string {
    return join(this.root, ...group.split("."), id);
  }

  private xmlOf(artifact: Dependency): string {
    const { id, version } = artifact;
    return version ? xmlAt(join(this.folderOf(artifact), version, `${id}-${version}.pom`)) : "";
  }

  pomOf(artifact: Dependency): Pom {
    const key = `${keyOf(artifact)}:${artifact.version}`;
    const known = this.poms.get(key);
    if (known) return known;
    // BOMs that import each other find this one empty.
    this.poms.set(key, { dependencies: [], managed: new Map() });
    const pom = this.read([this.xmlOf(artifact)]);
    this.poms.set(key, pom);
    return pom;
  }

  /** `texts` are a POM and those of its parents that are at hand. The rest are read from the repository. */
  read(texts: readonly string[]): Pom {
    const line = [...texts];
    for (let parent = texts.at(-1); parent && line.length < MOST_ANCESTORS; line.push(parent))
      parent = this.xmlOf(dependencyOf(blocks(parent, "parent").join()));
    const all = without(line.join("\n"), "build|reporting|exclusions");
    const properties = blocks(all, "properties").join();
    const [own = ""] = line;
    const project =
      without(own, "parent|build|profiles|dependencyManagement|dependencies") + blocks(own, "parent").join();
    const expand = (text: string, depth = 0): string =>
      text.replace(/\$\{([^}]+)\}/g, (whole, name: string) => {
        const value = tag(properties, name) ?? (name.startsWith("project.") ? tag(project, name.slice(8)) : undefined);
        return value === undefined || depth > 5 ? whole : expand(value, depth + 1);
      });
    const listedIn = (xml: string) => blocks(xml, "dependency").map((each) => dependencyOf(expand(each)));

    const stated = listedIn(blocks(all, "dependencyManagement").join());
    const entries = [
      ...stated.flatMap((each) => (each.version ? [[keyOf(each), each.version] as const] : [])),
      ...stated.flatMap((each) => (each.scope === "import" ? [...this.pomOf(each).managed] : [])),
    ];
    // The first word on a version holds.
    const managed = new Map(entries.reverse());
    const dependencies = listedIn(without(all, "dependencyManagement"));
    return {
      managed,
      dependencies: dependencies.map((each) => ({ ...each, version: each.version ?? managed.get(keyOf(each)) })),
    };
  }
}
