import type { Symbols } from "../language.js";
import {
  type Declaration,
  firstOf,
  narrowest,
  type Outline,
  ownerOf,
  parameter,
  type Visibility,
} from "../symbols/outline.js";
import {
  childOf,
  childrenOf,
  descendants,
  field,
  fields,
  headOf,
  type Node,
  nameOf,
  tidy,
  typeText,
} from "../symbols/syntax.js";

const TYPE = /^(class|interface|enum|record|annotation_type)_declaration$/;
/** The platform's own checked exceptions. A project's may as well be unchecked. */
const CHECKED =
  /^(IO|SQL|Interrupted|Parse|Timeout|Execution|FileNotFound|ClassNotFound|GeneralSecurity|URISyntax|ReflectiveOperation)?Exception$|^Throwable$/;

interface Owner {
  name: string;
  visibility: Visibility;
  generics: string[];
  /** Its members are public without saying so. */
  isInterface: boolean;
}

const annotationsOf = (node: Node | null | undefined): Node[] => descendants(node, "annotation", "marker_annotation");
const hasModifier = (node: Node, word: string): boolean => Boolean(childOf(childOf(node, "modifiers"), word));
const head = (node: Node, end: Node | null): string => headOf(node, end, annotationsOf(node));

const typeOf = (node: Node | null | undefined, generics: string[]): string | null =>
  typeText(node, generics)
    ?.replace(/@\w+ ?|\?(extends|super) /g, "")
    .replace(/\b([a-z]\w*\.)+(?=[A-Z])/g, "")
    .replaceAll("?", "Object") ?? null;

function visibilityOf(node: Node, owner: Owner): Visibility {
  if (hasModifier(node, "private")) return "private";
  const isOpen = hasModifier(node, "public") || hasModifier(node, "protected") || owner.isInterface;
  return narrowest(owner.visibility, isOpen ? "public" : "internal");
}

const parametersOf = (node: Node, generics: string[]) =>
  childrenOf(field(node, "parameters")).map((item) => {
    const type = field(item, "type") ?? childrenOf(item).find((part) => part.type !== "modifiers");
    return parameter(nameOf(item), typeOf(type, generics), { rest: item.type === "spread_parameter" });
  });

function describeType(node: Node, outer: Owner): Declaration[] {
  const name = outer.name ? `${outer.name}.${nameOf(node)}` : nameOf(node);
  const visibility = visibilityOf(node, outer);
  const own = childrenOf(field(node, "type_parameters")).map((item) => childOf(item, "type_identifier")?.text ?? "");
  const owner = {
    name,
    visibility,
    generics: [...outer.generics, ...own],
    isInterface: /^(interface|annotation)/.test(node.type),
  };
  const body = field(node, "body");
  const parents = [
    field(node, "superclass"),
    ...[field(node, "interfaces"), childOf(node, "extends_interfaces")].map((list) => childrenOf(list)[0]),
  ];
  const bases = parents.flatMap(childrenOf).map(({ text }) => text.replace(/<.*/s, "").replace(/.*\./, ""));
  const members = childrenOf(body)
    .flatMap((member) => (member.type === "enum_body_declarations" ? childrenOf(member) : [member]))
    .flatMap((member) => describe(member, owner));
  const components = parametersOf(node, owner.generics);
  const accessors = components.map(({ name: part, type }): Declaration => {
    const call = { parameters: [], returns: type, async: "no" as const, demands: ["an instance"] };
    return { name: `${name}.${part}`, text: `${type} ${part}()`, visibility, call };
  });
  const isImplied =
    node.type === "record_declaration" ||
    (node.type === "class_declaration" &&
      !childOf(body, "constructor_declaration") &&
      !/@\w+Constructor|@Data|@Value/.test(childOf(node, "modifiers")?.text ?? ""));
  const text = tidy(`${nameOf(node)}${field(node, "parameters")?.text ?? "()"}`);
  const implied: Declaration[] = isImplied
    ? [{ name: `${name}.<init>`, text, visibility, call: { parameters: components, returns: null, async: "no" } }]
    : [];
  return [{ name, text: head(node, body), visibility, bases }, ...implied, ...accessors, ...members];
}

function describe(node: Node, owner: Owner): Declaration[] {
  if (TYPE.test(node.type)) return describeType(node, owner);
  const visibility = visibilityOf(node, owner);
  const at = (name: string) => `${owner.name}.${name}`;
  if (node.type === "enum_constant")
    return [{ name: at(nameOf(node)), text: at(nameOf(node)), visibility: owner.visibility }];
  if (/^(field|constant)_declaration$/.test(node.type)) {
    const declarators = fields(node, "declarator");
    const type = typeOf(field(node, "type"), owner.generics);
    return declarators.map((item) => ({
      name: at(nameOf(item)),
      text: `${head(node, declarators[0] ?? null)} ${nameOf(item)}`,
      visibility,
      type,
    }));
  }
  if (!/^(method|constructor|annotation_type_element)_declaration$/.test(node.type)) return [];
  const own = childrenOf(field(node, "type_parameters")).map((item) => childOf(item, "type_identifier")?.text ?? "");
  const generics = [...owner.generics, ...own];
  const isConstructor = node.type === "constructor_declaration";
  const thrown = childrenOf(childOf(node, "throws")).map(({ text }) => text.replace(/.*\./, ""));
  const demands = [
    ...thrown.filter((type) => CHECKED.test(type)),
    ...(isConstructor || hasModifier(node, "static") ? [] : ["an instance"]),
  ];
  return [
    {
      name: at(isConstructor ? "<init>" : nameOf(node)),
      text: head(node, field(node, "body") ?? field(node, "value")),
      visibility,
      call: {
        parameters: parametersOf(node, generics),
        returns: typeOf(field(node, "type"), generics),
        async: "no",
        demands,
      },
      overrides: annotationsOf(childOf(node, "modifiers")).some((item) => nameOf(item) === "Override"),
    },
  ];
}

function outline(root: Node): Outline {
  const file: Owner = { name: "", visibility: "public", generics: [], isInterface: false };
  const links = descendants(root, "import_declaration").map((node) => {
    const from = node.text.replace(/^import\s+(static\s+)?|[\s;]/g, "");
    return { name: "", from, original: "*", visibility: "private" as const };
  });
  const packageName = childrenOf(childOf(root, "package_declaration")).at(-1)?.text ?? "";
  // Lombok writes members that no parser sees.
  const declarations = childrenOf(root).flatMap((node) => describe(node, file));
  const dynamic = links.some(({ from }) => from.startsWith("lombok."))
    ? declarations.filter(({ bases }) => bases).map(({ name }) => name)
    : [];
  return { declarations, links, packageName, dynamic };
}

export const symbols: Symbols = {
  files: /\.java$/,
  grammar: () => "java",
  typing: "exact",
  outline,
  moduleId: (path) => path.replace(/^(.*\/)?src\/main\/java\//, ""),
  async entryPoints(project, paths) {
    const entryPoints = new Map<string, string[]>();
    for (const path of paths) {
      const name = (await project.outline(symbols, path))?.packageName;
      if (name === undefined || /(^|\.)(internal|impl)(\.|$)/.test(name)) continue;
      const descriptor = await project.nearest(path, "module-info.java");
      const exported =
        descriptor && (await project.snapshot.read(descriptor))?.match(/(?<=\bexports\s+)[\w.]+(?=\s*;)/g);
      if (!descriptor || exported?.includes(name)) entryPoints.set(path, [path]);
    }
    return entryPoints;
  },
  async spellings(project, user, declarer, name) {
    const [from, to] = await Promise.all([project.outline(symbols, user), project.outline(symbols, declarer)]);
    if (!from || !to) return [];
    const full = `${to.packageName}.${name}`;
    const imported = from.links.flatMap(({ from: target }) => {
      const scope = ownerOf(target);
      return (target.endsWith(".*") ? full.startsWith(`${scope}.`) : `${full}.`.startsWith(`${target}.`))
        ? [full.slice(scope.length + 1)]
        : [];
    });
    const isShadowed = from.links.some((link) => link.from.endsWith(`.${firstOf(name)}`));
    return [full, ...imported, ...(from.packageName === to.packageName && !isShadowed ? [name] : [])];
  },
};
