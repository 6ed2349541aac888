import { posix } from "node:path";
import { folderOf, foldersAbove } from "../../system/folders.js";
import type { Import, Symbols } from "../language.js";
import {
  type Callable,
  type Declaration,
  isConstructor,
  narrowest,
  type Outline,
  ownerOf,
  parameter,
  type Visibility,
} from "../symbols/outline.js";
import { childrenOf, descendants, field, headOf, type Node, nameOf } from "../symbols/syntax.js";
import { loading, standIns } from "./loading.js";

/** Where a declaration stands. `private` and its like change it for those that follow. */
interface Scope {
  owner?: Declaration;
  /** Of the next method. */
  visibility: Visibility;
  /** Its methods are called on the class or module itself. */
  isStatic: boolean;
}

const INSTANCE = "an instance";
/** The methods that Ruby, or a base, has anyway. */
const INHERITED =
  /^(to_s|inspect|==|eql\?|hash|initialize_\w+|method_missing|respond_to(_missing)?\?|inherited|included|extended)$/;

const dotted = (node: Node | null | undefined): string => node?.text.replace(/^::/, "").replaceAll("::", ".") ?? "";
const simpleName = (node: Node | undefined): string => node?.text.replace(/[([].*/s, "").replace(/.*::/, "") ?? "";
const within = ({ owner }: Scope, name: string): string => (owner ? `${owner.name}.${name}` : name);

/** Its documentation says that it is not for users. */
function isUndocumented(node: Node): boolean {
  const notes = [node.text.split("\n", 1)[0]];
  const isFirst = node.parent?.type === "body_statement" && !node.previousNamedSibling;
  let above = (isFirst ? node.parent : node)?.previousNamedSibling;
  for (; above?.type === "comment"; above = above.previousNamedSibling) notes.push(above.text);
  return notes.some((note) => /#\s*(:nodoc:|@api private|@private|Internal:)/.test(note ?? ""));
}

const visibilityOf = (node: Node, { owner }: Scope, own: Visibility = "public"): Visibility =>
  narrowest(narrowest(own, owner?.visibility ?? "public"), isUndocumented(node) ? "internal" : "public");

function callOf(method: Node, isStatic: boolean): Callable {
  const parameters = childrenOf(field(method, "parameters")).flatMap((item) => {
    const name = nameOf(item) || item.text;
    const [positional, named] = [{ rest: true }, { rest: true, passed: "name" as const }];
    if (/^(block_parameter|hash_splat_nil)$/.test(item.type)) return [];
    if (item.type === "forward_parameter") return [parameter(name, null, positional), parameter(name, null, named)];
    if (/splat/.test(item.type)) return parameter(name, null, item.type === "splat_parameter" ? positional : named);
    const passed = item.type === "keyword_parameter" ? "name" : "position";
    // A last `options = {}` takes keywords, as `**options` does.
    if (
      passed === "position" &&
      field(item, "value")?.text === "{}" &&
      !item.nextNamedSibling?.type.match(/^(?!block|comment)/)
    )
      return parameter(name, null, named);
    return parameter(name, null, { optional: field(item, "value") !== null, passed });
  });
  return { parameters, returns: null, async: "no", demands: isStatic ? [] : [INSTANCE] };
}

function describeMethod(node: Node, scope: Scope): Declaration {
  const [name, isSingleton] = [nameOf(node), node.type === "singleton_method"];
  const isNew = name === "initialize";
  const end = (field(node, "parameters") ?? field(node, "name") ?? node).endIndex;
  return {
    name: within(scope, isNew ? "<init>" : name),
    text: headOf(
      node,
      node.children.find((child) => child && child.startIndex >= end),
    ),
    visibility: visibilityOf(node, scope, isSingleton || isNew ? "public" : scope.visibility),
    call: callOf(node, isSingleton || scope.isStatic || !scope.owner),
    overrides: INHERITED.test(name) || descendants(node, "super").length > 0,
  };
}

/** `attr_reader :total`, `private :sum`, `include Comparable`. */
function describeCall(node: Node, scope: Scope, found: Declaration[]): void {
  const verb = node.type === "identifier" ? node.text : (field(node, "method")?.text ?? "");
  const args = childrenOf(field(node, "arguments"));
  const names = args
    .filter(({ type }) => /^(simple_symbol|string)$/.test(type))
    .map(({ text }) => text.replace(/^:|["']/g, ""));
  const declare = (name: string) =>
    found.push({
      name: within(scope, name),
      text: `${verb} :${name}`,
      visibility: visibilityOf(node, scope, scope.visibility),
    });

  if (/^(private|protected|public|module_function)(_class_method|_constant)?$/.test(verb)) {
    const change =
      verb === "module_function"
        ? { isStatic: true }
        : { visibility: /^public/.test(verb) ? ("public" as const) : ("private" as const) };
    if (args.length === 0) Object.assign(scope, change);
    const start = found.length;
    for (const arg of args) describe(arg, { ...scope, ...change }, found);
    const named = names.map((name) => within(scope, name));
    for (const item of found.filter(
      ({ name }, at) => at >= start || named.includes(name) || named.includes(ownerOf(name)),
    )) {
      if (change.visibility) item.visibility = visibilityOf(node, scope, change.visibility);
      else if (item.call) item.call.demands = [];
    }
  } else if (/^(include|extend|prepend)$/.test(verb)) {
    scope.owner?.bases?.push(...args.map(simpleName).filter((name) => name !== "self"));
    scope.isStatic ||= args[0]?.type === "self";
  } else if (/^[cm]?attr(_reader|_writer|_accessor)?$/.test(verb)) {
    for (const name of names)
      for (const end of /writer/.test(verb) ? ["="] : /accessor/.test(verb) ? ["", "="] : [""]) declare(name + end);
  } else if (/^(alias_method|define_method|scope)$/.test(verb) && names[0]) declare(names[0]);
  else if (/^(delegate|def_delegators)$/.test(verb))
    for (const name of names.slice(verb === "delegate" ? 0 : 1)) declare(name);
  else if (verb === "def_delegator") declare(names.at(-1) ?? "");
  // Methods that are made as the code runs are like those of a base that cannot be read.
  else if (/\b(define_method|class_eval|module_eval)\b/.test(node.text)) scope.owner?.bases?.push("define_method");
}

function describeBody(holder: Node, scope: Scope, found: Declaration[]): void {
  for (const child of childrenOf(field(holder, "body"))) describe(child, scope, found);
}

function describe(node: Node, scope: Scope, found: Declaration[]): void {
  const left = field(node, "left");
  if (node.type === "class" || node.type === "module") {
    const name = within(scope, dotted(field(node, "name")));
    const bases = childrenOf(field(node, "superclass")).map(simpleName);
    const owner = {
      name,
      text: `${node.type} ${name.replaceAll(".", "::")}`,
      visibility: visibilityOf(node, scope),
      bases,
    };
    found.push(owner);
    describeBody(node, { owner, visibility: "public", isStatic: false }, found);
  } else if (node.type === "singleton_class")
    describeBody(node, { ...scope, visibility: "public", isStatic: true }, found);
  else if (/^(singleton_)?method$/.test(node.type)) found.push(describeMethod(node, scope));
  else if (node.type === "alias")
    found.push({
      name: within(scope, nameOf(node).replace(/^:/, "")),
      text: node.text,
      visibility: visibilityOf(node, scope, scope.visibility),
    });
  else if (left && /^(constant|scope_resolution)$/.test(left.type))
    found.push({ name: within(scope, dotted(left)), text: left.text, visibility: visibilityOf(node, scope) });
  else if (node.type === "call" || node.type === "identifier") describeCall(node, scope, found);
  else if (/^(if|unless|elsif|then|else|begin|rescue)(_modifier)?$/.test(node.type))
    for (const child of childrenOf(node)) describe(child, scope, found);
}

function outline(root: Node): Outline {
  const declarations: Declaration[] = [];
  const scope: Scope = { visibility: "public", isStatic: false };
  for (const node of childrenOf(root)) describe(node, scope, declarations);
  const links = requiresIn(root).map(({ from }) => ({ name: "", from, original: "*", visibility: "private" as const }));
  return { declarations, links, dynamic: [] };
}

const requiresIn = (root: Node) =>
  descendants(root, "call").flatMap((node) => {
    const [, relative, path] = /^require(_relative)?[ (]+["']([^"'#]+)["']/.exec(node.text.slice(0, 300)) ?? [];
    return path ? { from: relative ? `./${path}` : path, node } : [];
  });

const imports = (root: Node, path: string): Import[] =>
  requiresIn(root)
    .filter(({ node }) => /["']\)?$/.test(node.text) && !/["'] *\+/.test(node.text))
    .map(({ from, node }) => {
      const file = posix.join(folderOf(path), from);
      const place = /\.(rb|so|bundle)$/.test(file) ? file : `${file}.rb`;
      return { from, node, standIns, places: node.text.startsWith("require_relative") ? [place] : undefined };
    });

export const symbols: Symbols = {
  files: /\.rb$/,
  grammar: () => "ruby",
  typing: "hinted",
  outline,
  // A class is open to every file, so what leaves one may stand in any other of the library.
  moduleId: (path) => /^(.*?\/)??(lib|app\/[^/]+)\//.exec(path)?.[0] ?? folderOf(path),
  imports,
  loading,
  async resolve(project, importer, specifier) {
    const file = `${specifier.replace(/\.rb$/, "")}.rb`;
    if (file.startsWith("./")) return project.firstOf([posix.join(folderOf(importer), file)]);
    return project.firstOf(
      foldersAbove(importer).flatMap((folder) => [file, `lib/${file}`].map((path) => posix.join(folder, path))),
    );
  },
  async entryPoints(project, paths) {
    const gems = [...(await project.files())].filter((path) => path.endsWith(".gemspec")).map(folderOf);
    const isOffered = (path: string) => gems.some((gem) => path.startsWith(posix.join(gem, "lib/")));
    return new Map(
      paths.filter((path) => isOffered(path) && !path.includes("/internal")).map((path) => [path, [path]]),
    );
  },
  async spellings(project, user, _declarer, name) {
    const own = (await project.outline(symbols, user))?.declarations.filter(({ bases }) => bases) ?? [];
    // Inside a module, its own name is left off.
    const shorter = own.flatMap((outer) =>
      name.startsWith(`${outer.name}.`) ? name.slice(outer.name.length + 1) : [],
    );
    const ways = [name, ...shorter.filter((way) => /^[A-Z]/.test(way))];
    return isConstructor(name) ? ways.map((way) => `${ownerOf(way)}.new.<init>`) : ways;
  },
};
