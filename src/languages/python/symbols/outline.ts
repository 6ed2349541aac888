import {
  type Declaration,
  firstOf,
  type ImportBinding,
  type Outline,
  type Parameter,
  parameter,
  type Visibility,
} from "../../symbols/outline.js";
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
  unquoted,
} from "../../symbols/syntax.js";

const INHERITED =
  /^__(repr|str|eq|ne|hash|del|new|reduce|[gs]etstate|init_subclass|post_init|getattr|setattr|dir|format|unicode|nonzero)__$/;
const isPrivate = (name: string): boolean => name.startsWith("_") && !/^__\w+__$/.test(name);

const typeOf = (node: Node | null): string | null =>
  typeText(node)
    ?.replaceAll("'", '"')
    .replace(/^"(.*)"$/, "$1")
    .replace(/\b(\w+\.)+(?=\w)/g, "")
    .replace(/(?<![\w"])_?([A-Z]|\w+[a-z]T|T_\w+)(?![\w"])/g, "Any") // Type variables.
    .replace(/\b(List|Dict|Set|Tuple|Type|FrozenSet)\b/g, (name) => name.toLowerCase()) ?? null;

/** A block's statements, with those under `if` and `try`. */
function statementsOf(block: Node | null): Node[] {
  return childrenOf(block).flatMap((node) => {
    if (node.type === "if_statement" && field(node, "condition")?.text.includes("__name__")) return [];
    return /^((if|try|with)_statement|(else|elif|except|finally)_clause|block)$/.test(node.type)
      ? statementsOf(node)
      : [node];
  });
}

function parametersOf(definition: Node): { text: string; parameter?: Parameter }[] {
  const nodes = childrenOf(field(definition, "parameters"));
  const slash = nodes.findIndex(({ type }) => type === "positional_separator");
  const star = nodes.findIndex(({ text }) => text.startsWith("*"));
  return nodes.map((node, index) => {
    if (node.type.endsWith("_separator")) return { text: node.text };
    const value = field(node, "value");
    const [, stars = "", name = ""] = /^(\**)\s*([^\s:=]*)/.exec(node.text) ?? [];
    const byName = stars === "**" || (star >= 0 && index > star);
    const passed = byName ? "name" : stars || index < slash ? "position" : "either";
    return {
      text: headOf(node, value) + (value ? "=..." : ""),
      parameter: parameter(name, typeOf(field(node, "type")), { optional: value !== null, rest: stars !== "", passed }),
    };
  });
}

function describeFunction(node: Node, name: string, decorators: string, isMethod: boolean): Declaration[] {
  if (/\.(setter|deleter)\b/.test(decorators)) return [];
  const all = parametersOf(node);
  const returns = field(node, "return_type");
  const isAsync = Boolean(childOf(node, "async"));
  const arrow = returns ? ` -> ${headOf(returns, null)}` : "";
  if (/property\b/.test(decorators))
    return [{ name, text: tidy(`property ${name}${arrow}`), visibility: "public", type: "property" }];
  const text = tidy(`${isAsync ? "async " : ""}def ${name}(${all.map((item) => item.text).join(", ")})${arrow}`);
  // A framework calls these, with arguments of its own making.
  if (/\.(command|group|route|get|post|put|patch|delete|fixture|option|argument)\(/.test(decorators))
    return [{ name, text, visibility: "public" }];
  const parameters = all.flatMap((item) => item.parameter ?? []);
  if (isMethod && !decorators.includes("staticmethod") && !parameters[0]?.rest) parameters.shift();
  const call = { parameters, returns: typeOf(returns), async: isAsync ? ("yes" as const) : ("no" as const) };
  const overrides =
    INHERITED.test(nameOf(node)) ||
    /\boverride\b/.test(decorators) ||
    (nameOf(node) === "__init__" && parameters.length === 0);
  return [{ name, text, visibility: "public", call, overrides }];
}

function describeClass(node: Node, name: string, decorators: string): Declaration[] {
  const body = field(node, "body");
  const bases = childrenOf(field(node, "superclasses"))
    .filter(({ type }) => type !== "keyword_argument")
    .map(({ text }) => text.replace(/\[.*/s, "").replace(/.*\./, ""))
    .filter((base) => !/^(object|Generic|ABC|Protocol)$/.test(base));
  const members = statementsOf(body).flatMap((statement) => describe(statement, `${name}.`));
  const declared = new Set(members.map((member) => member.name));
  const isRecord = /dataclass|define|attr\.s/.test(decorators) || bases.includes("NamedTuple");
  if (isRecord && !declared.has(`${name}.__init__`)) {
    const slots = childrenOf(body).flatMap((statement) => childOf(statement, "assignment") ?? []);
    const parameters = slots
      .filter((slot) => field(slot, "type") && !/ClassVar|init=False/.test(slot.text))
      .map((slot) =>
        parameter(field(slot, "left")?.text ?? "", null, { optional: Boolean(field(slot, "right")), passed: "either" }),
      );
    const text = tidy(`${name}(${parameters.map((item) => item.name + (item.optional ? "=..." : "")).join(", ")})`);
    members.push({
      name: `${name}.__init__`,
      text,
      visibility: "public",
      call: { parameters, returns: null, async: "no" },
    });
  }
  // An attribute that is set on the instance stands in for a property or a class attribute, but is not listed.
  const attributes = [...node.text.matchAll(/\bself\.([a-z]\w*)\s*(?::[^=\n]+)?=(?!=)/gi)]
    .map(([, attribute]) => `${name}.${attribute}`)
    .filter((at) => !declared.has(at) && declared.add(at))
    .map((at): Declaration => ({ name: at, text: at, visibility: "private", overrides: true }));
  return [{ name, text: headOf(node, body), visibility: "public", bases }, ...members, ...attributes];
}

function describe(statement: Node, prefix: string): Declaration[] {
  const node = field(statement, "definition") ?? statement;
  const decorators = childrenOf(statement)
    .map((child) => (child.type === "decorator" ? child.text : ""))
    .join(" ");
  if (prefix && isPrivate(nameOf(node))) return [];
  if (node.type === "function_definition")
    return describeFunction(node, prefix + nameOf(node), decorators, prefix !== "");
  if (node.type === "class_definition") return describeClass(node, prefix + nameOf(node), decorators);
  if (node.type === "type_alias_statement") {
    const name = prefix + (field(node, "left")?.text.replace(/\[.*/s, "") ?? "");
    return [
      { name, text: headOf(node, null), visibility: "public", isAlias: true, type: typeOf(field(node, "right")) },
    ];
  }
  const declarations: Declaration[] = [];
  for (let item = childOf(node, "assignment") ?? null; item?.type === "assignment"; item = field(item, "right")) {
    const [left, type] = [field(item, "left"), field(item, "type")];
    const isHelper = /^(\w+\.)*(TypeVar|ParamSpec|getLogger)\(/.test(field(item, "right")?.text ?? "");
    for (const target of left?.type.includes("pattern") ? childrenOf(left) : left ? [left] : []) {
      if (target.type !== "identifier" || isHelper || target.text.startsWith(prefix ? "_" : "__")) continue;
      const name = prefix + target.text;
      declarations.push({ name, text: tidy(type ? `${name}: ${headOf(type, null)}` : name), visibility: "public" });
    }
  }
  return declarations;
}

function linksOf(statement: Node): Omit<ImportBinding, "visibility">[] {
  const from = field(statement, "module_name")?.text;
  if (from && childOf(statement, "wildcard_import")) return [{ name: "*", from, original: "*" }];
  return fields(statement, "name").flatMap((item) => {
    const original = nameOf(item) || item.text;
    const name = field(item, "alias")?.text ?? original;
    return from ? [{ name, from, original }] : [{ name, from: original, original: "*" }];
  });
}

export function outline(root: Node, path: string): Outline {
  const statements = statementsOf(root);
  const lists = statements.filter(({ text }) => /^__all__\b/.test(text));
  const listed = new Set(lists.flatMap((list) => descendants(list, "string").map(unquoted)));
  const visibility = (name: string, otherwise: Visibility): Visibility => {
    if (listed.has(name)) return "public";
    if (name.startsWith("_")) return "private";
    return lists.length > 0 && otherwise === "public" ? "internal" : otherwise;
  };
  const declarations = statements
    .flatMap((statement) => describe(statement, ""))
    .map((item) =>
      item.visibility === "private" ? item : { ...item, visibility: visibility(firstOf(item.name), "public") },
    );

  const folders = path.split("/").slice(0, -1);
  const isOwn = (from: string) => from.startsWith(".") || folders.includes(firstOf(from));
  const topLevel = new Set(statements.map(({ id }) => id));
  const links = descendants(root, "import_statement", "import_from_statement").flatMap((statement) =>
    linksOf(statement).map((link): ImportBinding => {
      if (!topLevel.has(statement.id)) return { ...link, visibility: "private" };
      const handsOn =
        /(^|\/)__init__\.pyi?$/.test(path) && isOwn(link.from) && statement.type === "import_from_statement";
      if (link.name === "*") return { ...link, visibility: handsOn ? "public" : "private" };
      return { ...link, visibility: visibility(link.name, handsOn ? "public" : "private") };
    }),
  );
  const isDynamic =
    declarations.some(({ name }) => name === "__getattr__") || /\bglobals\(\)(\[|\.update)/.test(root.text);
  const dynamic = isDynamic
    ? descendants(root, "string_content")
        .map(({ text }) => text)
        .filter((text) => /^\w+$/.test(text))
    : [];
  return { declarations, links, dynamic };
}
