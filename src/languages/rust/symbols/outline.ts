import {
  type Callable,
  type Declaration,
  type ImportBinding,
  narrowest,
  type Outline,
  parameter,
  type Visibility,
} from "../../symbols/outline.js";
import {
  COMMENTS,
  childOf,
  childrenOf,
  descendants,
  field,
  headOf,
  type Node,
  nameOf,
  tidy,
  typeText,
} from "../../symbols/syntax.js";

interface Scope {
  prefix: string;
  /** The most that anything in it can be. */
  limit: Visibility;
  /** Its items are as visible as it is: a trait's, an enum's. */
  inherits?: boolean;
  self?: string;
  generics: string[];
}

/** The attributes and comments above an item, the nearest last. */
export function preamble(item: Node): Node[] {
  const nodes: Node[] = [];
  for (let node = item.previousSibling; node; node = node.previousSibling) {
    if (node.type !== "attribute_item" && (!COMMENTS.includes(node.type) || node.text.startsWith("//!"))) break;
    nodes.unshift(node);
  }
  return nodes;
}

export const attributesOf = (item: Node): string =>
  preamble(item)
    .map((node) => (node.type === "attribute_item" ? node.text.replace(/\s+/g, "") : ""))
    .join("");

export const isTestOnly = (item: Node): boolean => /#\[cfg\((all\()?test[,)]/.test(attributesOf(item));

const genericsOf = (node: Node): string[] =>
  childrenOf(field(node, "type_parameters")).flatMap((item) =>
    item.type === "lifetime_parameter" ? [] : nameOf(item),
  );

function typeOf(node: Node | null, { self, generics }: Scope): string | null {
  const text = typeText(node, generics)
    ?.replace(/'\w+[ ,]?/g, "")
    .replace(/<>|\b(\w+::)+|\+(?=$|[>,)])/g, "")
    .replace(/^&Vec<(.*)>$/, "&[$1]");
  return (self ? text?.replace(new RegExp(`\\b${self}\\b(<[$\\d,]*>)?`, "g"), "Self") : text) ?? null;
}

function visibilityOf(node: Node, scope: Scope): Visibility {
  const modifier = childOf(node, "visibility_modifier")?.text;
  const own = scope.inherits || modifier === "pub" ? "public" : modifier ? "internal" : "private";
  return narrowest(narrowest(own, scope.limit), attributesOf(node).includes("#[doc(hidden)]") ? "internal" : "public");
}

function callOf(node: Node, outer: Scope): Callable {
  const scope = { ...outer, generics: [...outer.generics, ...genericsOf(node)] };
  const items = childrenOf(field(node, "parameters")).filter(({ type }) => type !== "attribute_item");
  const parameters = items.map((item) => {
    const type = item.type === "self_parameter" ? "Self" : typeOf(field(item, "type"), scope);
    return parameter("", type?.startsWith("impl ") ? "$9" : (type ?? null));
  });
  const receiver = items[0]?.type === "self_parameter" ? items[0].text : "&";
  const modifiers = childOf(node, "function_modifiers")?.text ?? "";
  const demands = [
    ...(modifiers.includes("unsafe") ? ["unsafe"] : []),
    ...(receiver.startsWith("&") ? (receiver.includes("mut") ? ["exclusive"] : []) : ["exclusive", "ownership"]),
  ];
  return {
    parameters,
    returns: typeOf(field(node, "return_type"), scope),
    async: modifiers.includes("async") ? "yes" : "no",
    demands,
  };
}

function useLinks(node: Node | null, path: string[]): Omit<ImportBinding, "visibility">[] {
  if (!node) return [];
  const segments = (part: Node | null | undefined) => [
    ...path,
    ...(part?.text.split(/\s*::\s*/).filter(Boolean) ?? []),
  ];
  if (node.type === "use_list") return childrenOf(node).flatMap((item) => useLinks(item, path));
  if (node.type === "scoped_use_list") return useLinks(field(node, "list"), segments(field(node, "path")));
  if (node.type === "use_wildcard")
    return [{ name: "*", from: segments(childrenOf(node)[0]).join("::"), original: "*" }];
  const full = segments(node.type === "use_as_clause" ? field(node, "path") : node);
  if (full.at(-1) === "self") full.pop();
  const original = full.at(-1) ?? "";
  const name = field(node, "alias")?.text ?? original;
  return [
    { name, from: full.slice(0, -1).join("::"), original },
    { name, from: full.join("::"), original: "*", isGuess: true },
  ];
}

function collect(node: Node, scope: Scope, found: Outline): void {
  if (isTestOnly(node)) return;
  const name = scope.prefix + nameOf(node);
  const visibility = visibilityOf(node, scope);
  const body = field(node, "body");
  const declare = (end: Node | null, extra: Partial<Declaration> = {}) =>
    found.declarations.push({ name, text: headOf(node, end), visibility, ...extra });
  const enter = (inner: Partial<Scope>) => {
    const generics = [...scope.generics, ...genericsOf(node)];
    for (const child of childrenOf(body))
      collect(child, { prefix: `${name}.`, limit: visibility, generics, ...inner }, found);
  };
  const isTuple = body?.type === "ordered_field_declaration_list";
  switch (node.type) {
    case "function_item":
    case "function_signature_item":
      declare(body, { call: callOf(node, scope) });
      break;
    case "struct_item":
    case "union_item":
    case "enum_item":
    case "trait_item":
      declare(isTuple ? null : body, {
        bases: [],
        type: isTuple && /\bpub\s/.test(body.text) ? typeOf(body, scope) : null,
      });
      enter({ inherits: /^(enum|trait)/.test(node.type), self: nameOf(node) });
      break;
    case "enum_variant":
      declare(null, {
        text: tidy(`${scope.prefix.replace(/\.$/, "::")}${headOf(node, field(node, "value"))}`),
        type: typeOf(body, scope) ?? "unit",
      });
      break;
    case "field_declaration":
    case "const_item":
    case "static_item":
    case "associated_type":
      declare(field(node, "value"), { type: typeOf(field(node, "type"), scope) });
      break;
    case "type_item":
      declare(null, { isAlias: true, type: typeOf(field(node, "type"), { ...scope, generics: genericsOf(node) }) });
      break;
    case "impl_item": {
      const self = typeOf(field(node, "type"), scope)?.replace(/<.*/s, "") ?? "";
      if (!field(node, "trait") && /^\w+$/.test(self))
        enter({ prefix: `${scope.prefix}${self}.`, limit: scope.limit, self });
      break;
    }
    case "mod_item":
      if (body) {
        declare(body, { bases: [] });
        enter({ limit: visibility === "public" ? "public" : "internal" });
      } else found.links.push({ name, from: `self::${name.replaceAll(".", "::")}`, original: "*", visibility });
      break;
    case "use_declaration":
      for (const link of useLinks(field(node, "argument"), [])) {
        if (scope.prefix && link.name === "*")
          found.dynamic.push(...(visibility === "private" ? [] : [scope.prefix.replace(/\..*/, "")]));
        else found.links.push({ ...link, name: scope.prefix + link.name, visibility });
      }
      break;
    case "macro_definition":
      if (attributesOf(node).includes("#[macro_export"))
        declare(null, { text: `macro_rules! ${nameOf(node)}`, visibility: "public" });
      break;
    case "macro_invocation":
    case "expression_statement":
      found.dynamic.push(...descendants(node, "identifier").map(({ text }) => text), ...scope.prefix.split(".", 1));
  }
}

export function outline(root: Node): Outline {
  const found: Outline = { declarations: [], links: [], dynamic: [] };
  for (const node of childrenOf(root)) collect(node, { prefix: "", limit: "public", generics: [] }, found);
  // A method is no more visible than its type.
  const types = new Map(found.declarations.filter(({ bases }) => bases).map((item) => [item.name, item]));
  for (const item of found.declarations) {
    const owner = types.get(item.name.replace(/\.\w+$/, ""));
    if (owner && !/\bmod /.test(owner.text)) item.visibility = narrowest(item.visibility, owner.visibility);
  }
  return found;
}
