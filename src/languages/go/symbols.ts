import { posix } from "node:path";
import { folderOf, foldersAbove, inFolder } from "../../system/folders.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import type { Symbols } from "../language.js";
import { type Callable, type Declaration, type Outline, parameter } from "../symbols/outline.js";
import {
  childrenOf,
  descendants,
  field,
  fields,
  headOf,
  type Node,
  nameOf,
  textWithout,
  tidy,
  typeText,
  unquoted,
} from "../symbols/syntax.js";

const isExported = (name: string): boolean => /^\p{Lu}/u.test(name);
const genericsOf = (node: Node): string[] =>
  childrenOf(field(node, "type_parameters")).flatMap((item) => fields(item, "name").map(({ text }) => text));

/** Without the names of a function type's parameters, which no caller depends on. */
function typeOf(node: Node | null, generics: string[] = []): string | null {
  if (!node) return null;
  const names = descendants(node, "parameter_declaration").flatMap((item) => fields(item, "name"));
  const text = names.length > 0 ? textWithout(node, names).replace(/\s+/g, "") : typeText(node, generics);
  return text?.replaceAll("interface{}", "any").replace(/\s+/g, "") ?? null;
}

function callOf(node: Node): Callable {
  const receiver = descendants(field(node, "receiver"), "type_identifier").slice(1);
  const generics = [...receiver.map(({ text }) => text), ...genericsOf(node)];
  const listed = (list: Node | null) =>
    childrenOf(list).flatMap((item) => {
      const one = parameter("", typeOf(field(item, "type"), generics), { rest: item.type.startsWith("variadic") });
      return Array.from({ length: Math.max(1, fields(item, "name").length) }, () => ({ ...one }));
    });
  const result = field(node, "result");
  const returns =
    result?.type === "parameter_list"
      ? listed(result)
          .map(({ type }) => type)
          .join(",")
      : typeOf(result, generics);
  return { parameters: listed(field(node, "parameters")), returns, async: "no" };
}

function declare(name: string, text: string, extra: Partial<Declaration> = {}): Declaration {
  return { name, text, visibility: name.split(".").every(isExported) ? "public" : "private", ...extra };
}

function describeType(spec: Node): Declaration[] {
  const [name, type, generics] = [nameOf(spec), field(spec, "type"), genericsOf(spec)];
  const isStruct = type?.type === "struct_type";
  if (!isStruct && type?.type !== "interface_type") {
    const isAlias = spec.type === "type_alias";
    return [
      declare(name, `type ${headOf(spec, null)}`, {
        type: typeOf(type, generics),
        isAlias,
        ...(isAlias ? {} : { bases: [] }),
      }),
    ];
  }
  const bases: string[] = [];
  const members = childrenOf(isStruct ? childrenOf(type)[0] : type).flatMap((member) => {
    if (member.type === "method_elem")
      return [declare(`${name}.${nameOf(member)}`, `${name}.${headOf(member, null)}`, { call: callOf(member) })];
    const [names, held] = [fields(member, "name"), field(member, "type")];
    if (names.length === 0) bases.push(descendants(member, "type_identifier")[0]?.text ?? "");
    const shown = held?.type === "struct_type" ? "struct" : (held?.text ?? "");
    return names.map(({ text }) =>
      declare(`${name}.${text}`, tidy(`${name}.${text} ${shown}`), {
        type: held?.type === "struct_type" ? "struct" : typeOf(held, generics),
      }),
    );
  });
  return [declare(name, `type ${headOf(spec, type)} ${isStruct ? "struct" : "interface"}`, { bases }), ...members];
}

function describe(node: Node): Declaration[] {
  if (node.type === "type_declaration") return childrenOf(node).flatMap(describeType);
  if (node.type === "function_declaration" || node.type === "method_declaration") {
    const receiver = descendants(field(node, "receiver"), "type_identifier")[0];
    const name = receiver ? `${receiver.text}.${nameOf(node)}` : nameOf(node);
    return [declare(name, headOf(node, field(node, "body")), { call: callOf(node) })];
  }
  if (node.type !== "var_declaration" && node.type !== "const_declaration") return [];
  const specs = childrenOf(node).flatMap((child) => (child.type === "var_spec_list" ? childrenOf(child) : [child]));
  return specs.flatMap((spec) =>
    fields(spec, "name").map(({ text }) => {
      const type = field(spec, "type");
      return declare(text, tidy(`${node.firstChild?.text} ${text} ${type?.text ?? ""}`), { type: typeOf(type) });
    }),
  );
}

function outline(root: Node): Outline {
  const links = descendants(root, "import_spec").map((spec) => {
    const from = unquoted(field(spec, "path"));
    return { name: nameOf(spec), from, original: "*", visibility: "private" as const };
  });
  const packageName = descendants(root, "package_identifier")[0]?.text ?? "";
  return { declarations: childrenOf(root).flatMap(describe), links, packageName, dynamic: [] };
}

/** The import path of a folder's package. Undefined outside any module. */
export async function packageIn(files: Snapshot, folder: string): Promise<string | undefined> {
  for (const above of foldersAbove(inFolder(folder, "go.mod"))) {
    const module = /^module\s+"?([^\s"]+)/m.exec((await files.read(inFolder(above, "go.mod"))) ?? "")?.[1];
    if (module) return posix.join(module, folder.slice(above.length));
  }
  return undefined;
}

/** A build constraint that no importer's build meets. */
const FOR_TOOLS_ONLY = /^\/\/(go:build| ?\+build) (\S+ && )*(ignore|(go)?fuzz|tools|mage|generate)( && .*|,\S*)?\r?$/m;

export const symbols: Symbols = {
  files: /\.go$/,
  grammar: () => "go",
  typing: "exact",
  outline,
  moduleId: folderOf,
  async entryPoints(project, paths) {
    const entryPoints = new Map<string, string[]>();
    for (const path of paths) {
      const name = (await project.outline(symbols, path))?.packageName;
      if (!name || name === "main" || /(^|\/)internal\//.test(path)) continue;
      if (!FOR_TOOLS_ONLY.test((await project.snapshot.read(path)) ?? "")) entryPoints.set(path, [path]);
    }
    return entryPoints;
  },
  async spellings(project, user, declarer, name) {
    const [from, to] = await Promise.all([project.outline(symbols, user), project.outline(symbols, declarer)]);
    if (folderOf(user) === folderOf(declarer)) {
      // A twin for another platform declares the name itself.
      return from?.declarations.some((item) => item.name === name) ? [] : [name];
    }
    const folder = folderOf(declarer);
    const path =
      (await project.once(`package ${folder}`, () => packageIn(project.snapshot, folder))) ?? (folder || ".");
    const imports = from?.links.filter((link) => link.from === path) ?? [];
    return imports.map((link) => (link.name === "." ? name : `${link.name || to?.packageName}.${name}`));
  },
};
