// As much of Maven's model as it takes to know each dependency's version: parents, properties and imported BOMs.
import { join } from "node:path";
import sax from "sax";
import { textAt } from "../library.js";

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

interface Element {
  name: string;
  text: string;
  children: Element[];
}

/** A file's root element, if it has one, with as much in it as can be read. */
export function xmlAt(path: string): Element[] {
  const document: Element = { name: "", text: "", children: [] };
  const open = [document];
  const parser = sax.parser(true);
  parser.onopentag = ({ name }) => {
    const element = { name, text: "", children: [] };
    open.at(-1)?.children.push(element);
    open.push(element);
  };
  parser.onclosetag = () => open.pop();
  parser.ontext = parser.oncdata = (text) => {
    (open.at(-1) ?? document).text += text;
  };
  parser.onerror = () => parser.resume();
  parser.write(textAt(path) ?? "");
  return document.children;
}

/** The elements at a path such as `dependencies/dependency`. */
const below = (elements: readonly Element[], path: string): readonly Element[] =>
  path
    .split("/")
    .reduce((all, name) => all.flatMap(({ children }) => children.filter((child) => child.name === name)), elements);
export const textIn = (elements: readonly Element[], path: string): string | undefined =>
  below(elements, path)[0]?.text.trim();
export const keyOf = ({ group, id }: Dependency): string => `${group}:${id}`;

function dependencyOf(element: Element, expand = (text: string) => text): Dependency {
  const field = (name: string) => expand(textIn([element], name) ?? "");
  return {
    group: field("groupId"),
    id: field("artifactId"),
    version: /^$|[$[(]/.test(field("version")) ? undefined : field("version"),
    scope: field("scope") || undefined,
    isOptional: field("optional") === "true",
  };
}

/** Maven's local repository. */
export class Repository {
  private readonly poms = new Map<string, Pom>();

  constructor(private readonly root: string) {}

  folderOf({ group, id }: Dependency): string {
    return join(this.root, ...group.split("."), id);
  }

  private xmlOf(artifact: Dependency): Element[] {
    const { id, version } = artifact;
    return version ? xmlAt(join(this.folderOf(artifact), version, `${id}-${version}.pom`)) : [];
  }

  pomOf(artifact: Dependency): Pom {
    const key = `${keyOf(artifact)}:${artifact.version}`;
    const known = this.poms.get(key);
    if (known) return known;
    // BOMs that import each other find this one empty.
    this.poms.set(key, { dependencies: [], managed: new Map() });
    const pom = this.read(this.xmlOf(artifact));
    this.poms.set(key, pom);
    return pom;
  }

  /** `projects` are a POM and those of its parents that are at hand. The rest are read from the repository. */
  read(projects: readonly Element[]): Pom {
    const line = [...projects];
    for (let last = line.slice(-1); last.length > 0 && line.length < MOST_ANCESTORS; line.push(...last))
      last = below(last, "parent").flatMap((parent) => this.xmlOf(dependencyOf(parent)));
    const all = line.flatMap((project) => [project, ...below([project], "profiles/profile")]);
    const own = [...line.slice(0, 1), ...below(line.slice(0, 1), "parent")];
    const expand = (text: string, depth = 0): string =>
      text.replace(/\$\{([^}]+)\}/g, (whole, name: string) => {
        const ownValue = name.startsWith("project.") ? textIn(own, name.slice(8).replaceAll(".", "/")) : undefined;
        const value = textIn(all, `properties/${name}`) ?? ownValue;
        return value === undefined || depth > 5 ? whole : expand(value, depth + 1);
      });
    const listedAt = (path: string) => below(all, path).map((each) => dependencyOf(each, expand));

    const stated = listedAt("dependencyManagement/dependencies/dependency");
    const entries = [
      ...stated.flatMap((each) => (each.version ? [[keyOf(each), each.version] as const] : [])),
      ...stated.flatMap((each) => (each.scope === "import" ? [...this.pomOf(each).managed] : [])),
    ];
    // The first word on a version holds.
    const managed = new Map(entries.reverse());
    const dependencies = listedAt("dependencies/dependency");
    return {
      managed,
      dependencies: dependencies.map((each) => ({ ...each, version: each.version ?? managed.get(keyOf(each)) })),
    };
  }
}
