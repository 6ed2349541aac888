import { posix } from "node:path";
import { folderOf } from "../../system/folders.js";
import type { Import, Symbols } from "../language.js";
import {
  type Callable,
  type Declaration,
  type ImportBinding,
  isWithin,
  lastOf,
  narrowest,
  type Outline,
  parameter,
  type Visibility,
} from "../symbols/outline.js";
import { childOf, childrenOf, descendants, field, headOf, type Node, nameOf, typeText } from "../symbols/syntax.js";
import { composerJson } from "./composer-json.js";

/** A namespace or a class. */
interface Owner {
  name: string;
  visibility: Visibility;
  isFinal?: boolean;
}

const TYPE = /^(class|interface|trait|enum)_declaration$/;
const ALIASES: Record<string, string> = { mixed: "any", array: "Array", iterable: "Iterable", static: "self" };

const dotted = (text = ""): string => text.replace(/^\\/, "").replaceAll("\\", ".");
const within = (owner: Owner, name: string): string => (owner.name ? `${owner.name}.${name}` : name);
const head = (node: Node, end: Node | null): string => headOf(node, end, descendants(node, "attribute_list"));

/** In the words that types are compared in. */
const typeOf = (node: Node | null): string | null =>
  typeText(node)
    ?.replace(/^\?(.*)/, "$1|null")
    .replace(/[\w\\]*\\/g, "")
    .replace(/\b(mixed|array|iterable|static)\b/g, (word) => ALIASES[word] ?? word) ?? null;

function visibilityOf(node: Node, owner: Owner): Visibility {
  const word = childOf(node, "visibility_modifier")?.text.toLowerCase();
  if (word === "private" || (word === "protected" && owner.isFinal)) return "private";
  const note = node.previousNamedSibling;
  return narrowest(owner.visibility, note?.type === "comment" && /@internal\b/.test(note.text) ? "internal" : "public");
}

function callOf(node: Node): Callable {
  const parameters = childrenOf(field(node, "parameters")).map((item) => {
    const [type, fallback] = [typeOf(field(item, "type")), field(item, "default_value")];
    const isNullable = type && fallback?.type === "null" && !/\bnull\b/.test(type);
    return parameter(nameOf(item), isNullable ? `${type}|null` : type, {
      optional: fallback !== null,
      rest: item.type === "variadic_parameter",
    });
  });
  const needsInstance = node.type === "method_declaration" && !childOf(node, "static_modifier");
  return {
    parameters,
    returns: typeOf(field(node, "return_type")),
    async: "no",
    demands: needsInstance ? ["an instance"] : [],
  };
}

function describeType(node: Node, outer: Owner): Declaration[] {
  const [name, visibility, body] = [within(outer, nameOf(node)), visibilityOf(node, outer), field(node, "body")];
  const owner = { name, visibility, isFinal: childOf(node, "final_modifier") !== undefined };
  const lists = [childOf(node, "base_clause"), ...childrenOf(body).filter(({ type }) => type === "use_declaration")];
  const bases = lists
    .flatMap(childrenOf)
    .filter(({ type }) => /name$/.test(type))
    .map(({ text }) => lastOf(dotted(text)));
  // `__call` may answer for any method, as a base that cannot be read may.
  if (childrenOf(body).some((member) => /^__(call|callStatic|get)$/.test(nameOf(member)))) bases.push("__call");
  return [
    { name, text: head(node, body), visibility, bases },
    ...childrenOf(body).flatMap((member) => describe(member, owner)),
  ];
}

function describe(node: Node, owner: Owner): Declaration[] {
  if (TYPE.test(node.type)) return describeType(node, owner);
  const value = (holder: Node, text: string): Declaration => ({
    name: within(owner, text.replace(/^&?\$/, "")),
    text: `${lastOf(owner.name)}::${text}`,
    visibility: visibilityOf(holder, owner),
  });
  if (node.type === "enum_case") return [value(node, nameOf(node))];
  if (/^(const|property)_declaration$/.test(node.type))
    return childrenOf(node).flatMap((item) =>
      /_element$/.test(item.type) ? value(node, childrenOf(item)[0]?.text ?? "") : [],
    );
  // `if (!function_exists("total")) { function total() {} }`
  if (/^(if|compound)_statement$|^else_clause$/.test(node.type))
    return childrenOf(node).flatMap((child) => describe(child, owner));
  if (node.type !== "method_declaration" && node.type !== "function_definition") return [];
  const promoted = childrenOf(field(node, "parameters")).filter(({ type }) => type === "property_promotion_parameter");
  const name = nameOf(node);
  return [
    {
      name: within(owner, name === "__construct" ? "<init>" : name),
      text: head(node, field(node, "body")),
      visibility: visibilityOf(node, owner),
      call: callOf(node),
      overrides: /\bOverride\b/.test(field(node, "attributes")?.text ?? "") || node.text.includes(`parent::${name}(`),
    },
    ...promoted.map((item) => value(item, nameOf(item))),
  ];
}

function importsIn(node: Node): ImportBinding[] {
  const group = childOf(node, "namespace_name");
  return descendants(node, "namespace_use_clause").map((clause) => {
    const from = [group, childrenOf(clause)[0]].flatMap((part) => (part ? dotted(part.text) : [])).join(".");
    return { name: field(clause, "alias")?.text ?? lastOf(from), from, original: "*", visibility: "private" };
  });
}

function outline(root: Node): Outline {
  const space: Owner = { name: "", visibility: "public" };
  const declarations = childrenOf(root).flatMap((node) => {
    if (node.type !== "namespace_definition") return describe(node, space);
    space.name = dotted(nameOf(node));
    return childrenOf(field(node, "body")).flatMap((child) => describe(child, space));
  });
  const links = descendants(root, "namespace_use_declaration").flatMap(importsIn);
  return { declarations, links, packageName: space.name, dynamic: [] };
}

function imports(root: Node, path: string): Import[] {
  const used = descendants(root, "namespace_use_declaration").flatMap((node) =>
    importsIn(node).map(({ from }) => ({ from, node })),
  );
  const required = descendants(root, "require_expression", "require_once_expression").flatMap((node) => {
    const file = /^\w+[\s(]*__DIR__\s*\.\s*["'](\/[^"'$]+)["'][\s)]*$/.exec(node.text)?.[1];
    return file ? { from: `.${file}`, node, places: [posix.join(folderOf(path), `.${file}`)] } : [];
  });
  return [...used, ...required];
}

export const symbols: Symbols = {
  files: /\.php$/,
  grammar: () => "php",
  typing: "hinted",
  outline,
  // A class is loaded by its name, wherever its file is. Functions are loaded all together.
  moduleId: (path) => /^[A-Z]\w*/.exec(posix.basename(path))?.[0] ?? "",
  imports,
  loading: { quotedImport: /\b(require|include)(_once)?[ (]*(__DIR__ *\. *)?["'][^"'\n]*/ },
  async resolve(project, _importer, specifier) {
    for (const path of await project.files()) {
      if (!path.endsWith(`/${lastOf(specifier)}.php`)) continue;
      if ((await project.outline(symbols, path))?.declarations.some(({ name }) => name === specifier)) return path;
    }
    return null;
  },
  async entryPoints(project, paths) {
    const entryPoints = new Map<string, string[]>();
    for (const path of paths.filter((each) => !each.includes("/Internal/"))) {
      const manifest = await project.nearest(path, "composer.json");
      const { name, type } = composerJson((manifest && (await project.snapshot.read(manifest))) ?? "");
      if (name && type !== "project") entryPoints.set(path, [path]);
    }
    return entryPoints;
  },
  async spellings(project, user, _declarer, name) {
    const { links = [], packageName = "" } = (await project.outline(symbols, user)) ?? {};
    const imported = links.flatMap((link) =>
      isWithin(name, link.from) ? link.name + name.slice(link.from.length) : [],
    );
    const near = packageName && name.startsWith(`${packageName}.`) ? [name.slice(packageName.length + 1)] : [];
    const isShadowed = links.some((link) => isWithin(near[0] ?? name, link.name));
    return [...imported, ...(isShadowed ? [] : [name, ...near])];
  },
};
