import { type Callable, type Declaration, parameter } from "../../symbols/outline.js";
import {
  childOf,
  childrenOf,
  descendants,
  field,
  headOf,
  type Node,
  nameOf,
  tidy,
  typeText,
  unquoted,
} from "../../symbols/syntax.js";

const FUNCTION = /^((generator_)?function(_declaration|_expression|_signature)?|arrow_function|method_definition)$/;
const CLASS = /^(abstract_)?class(_declaration)?$/;

export const isFunctionOrClass = (node: Node): boolean => FUNCTION.test(node.type) || CLASS.test(node.type);

const genericsOf = (node: Node | null): string[] => childrenOf(field(node, "type_parameters")).map(nameOf);
const typeOf = (node: Node | null, generics: string[] = []) =>
  typeText(node, generics)?.replaceAll("'", '"').replace(/^\|/, "") ?? null;

/** Looks through parentheses, casts and `Object.freeze`. */
export function bare(node: Node): Node {
  const isFrozen = node.type === "call_expression" && field(node, "function")?.text === "Object.freeze";
  const isWrapped = /^(parenthesized|as|satisfies|await)_expression$/.test(node.type);
  const [inner] = isFrozen ? childrenOf(field(node, "arguments")) : isWrapped ? childrenOf(node) : [];
  return inner ? bare(inner) : node;
}

function parametersOf(node: Node) {
  const single = field(node, "parameter");
  return (single ? [single] : childrenOf(field(node, "parameters"))).flatMap((item) => {
    const pattern = field(item, "pattern") ?? field(item, "left") ?? item;
    if (pattern.type === "this") return [];
    const optional = item.type === "optional_parameter" || Boolean(field(item, "value") ?? field(item, "right"));
    const keys = childrenOf(pattern).map((part) => (field(part, "key") ?? field(part, "left") ?? part).text);
    const shown = pattern.type === "object_pattern" ? `{ ${keys.join(", ")} }` : pattern.text;
    const type = field(item, "type");
    const text = `${shown}${optional ? "?" : ""}${type ? headOf(type, null) : ""}`;
    const name = pattern.type === "identifier" ? pattern.text : "";
    const rest = pattern.type === "rest_pattern";
    return [{ item, text, parameter: parameter(name, typeOf(type, genericsOf(node)), { optional, rest }) }];
  });
}

/** The function whose `arguments` these are. An arrow function has none of its own. */
const ownerOf = ({ parent }: Node): Node | null =>
  !parent || /^((generator_)?function(_expression|_declaration)?|method_definition)$/.test(parent.type)
    ? parent
    : ownerOf(parent);

function callable(node: Node, name: string, label: string): Declaration {
  const parameters = parametersOf(node);
  const returnType = field(node, "return_type");
  const returns = typeOf(returnType, genericsOf(node));
  const body = field(node, "body");
  const isAsync = Boolean(childOf(node, "async"));
  const promises = returns
    ? /^Promise/.test(returns)
    : /\bPromise\b|\.then\(|\b(return |^)fetch\(/.test(body?.text ?? "");
  const call: Callable = {
    parameters: parameters.map((item) => item.parameter),
    returns,
    async: isAsync || /^Promise</.test(returns ?? "") ? "yes" : promises ? "maybe" : "no",
  };
  if (
    !returns &&
    descendants(body, "identifier").some((each) => each.text === "arguments" && ownerOf(each)?.id === node.id)
  ) {
    call.parameters.push(parameter("", null, { rest: true }));
  }
  const list = parameters.map(({ text }) => text).join(", ");
  const generics = field(node, "type_parameters")?.text ?? "";
  const text = `${isAsync ? "async " : ""}${label}${generics}(${list})${returnType ? headOf(returnType, null) : ""}`;
  return { name, text: tidy(text), visibility: "public", call };
}

const isHidden = (member: Node, name: string): boolean =>
  /^[#_[]/.test(name) ||
  childOf(member, "accessibility_modifier")?.text === "private" ||
  (member.previousSibling?.type === "comment" && /@(internal|private)\b/.test(member.previousSibling.text));

function membersOf(body: Node | null, owner: string): Declaration[] {
  return childrenOf(body).flatMap((member): Declaration[] => {
    const key = unquoted(field(member, "name") ?? field(member, "property") ?? field(member, "key"));
    if (!key || isHidden(member, key)) return [];
    const name = `${owner}.${key}`;
    const label = `${childOf(member, "static") ? "static " : ""}${name}`;
    const overrides = Boolean(childOf(member, "override_modifier")) || key === "toString";
    const value = field(member, "value");
    const property = (source: Node, at: string, text: string): Declaration => {
      const type = field(source, "type") ?? field(source, "return_type");
      const shown = `${text}${childOf(source, "?") ? "?" : ""}${type ? headOf(type, null) : ""}`;
      return { name: at, text: tidy(shown), visibility: "public", type: typeOf(type), overrides };
    };
    if (childOf(member, "get", "set")) return [property(member, name, label)];
    if (value && FUNCTION.test(value.type)) return [callable(value, name, label)];
    if (member.type === "property_signature") {
      return [{ ...property(member, name, label), required: !childOf(member, "?") }];
    }
    if (!field(member, "parameters")) return [property(member, name, label)];
    const method = callable(member, name, label);
    if (method.call) method.call.demands = [childOf(member, "static") ? "the class" : "an instance"];
    if (key !== "constructor") return [{ ...method, overrides }];
    const kept = parametersOf(member).filter(
      ({ item, parameter }) => childOf(item, "accessibility_modifier", "readonly") && !isHidden(item, parameter.name),
    );
    const fields = kept.map(({ item, parameter }) =>
      property(item, `${owner}.${parameter.name}`, `${owner}.${parameter.name}`),
    );
    return [{ ...method, overrides: method.call?.parameters.length === 0 }, ...fields];
  });
}

const baseNames = (nodes: Node[]): string[] =>
  nodes.map(({ text }) => text.replace(/<.*/s, "").replace(/^[\w.]*\./, ""));

/** A function, class or other value, under the name by which it is exported. */
export function describeValue(node: Node | null, name: string, keyword = "const"): Declaration[] {
  const value = node && bare(node);
  const label = name === "default" ? `default ${nameOf(value)}`.trim() : name;
  if (value && FUNCTION.test(value.type)) return [callable(value, name, `function ${label}`)];
  if (value && CLASS.test(value.type)) {
    const heritage = childOf(value, "class_heritage");
    const parent = field(childOf(heritage, "extends_clause"), "value") ?? childrenOf(heritage)[0];
    const bases = baseNames(parent && parent.type !== "implements_clause" ? [parent] : []);
    const text = tidy(`class ${label}${field(value, "type_parameters")?.text ?? ""} ${heritage?.text ?? ""}`);
    return [{ name, text, visibility: "public", bases }, ...membersOf(field(value, "body"), name)];
  }
  const self: Declaration = { name, text: `${keyword} ${name}`, visibility: "public" };
  if (value?.type !== "object" || childOf(value, "spread_element")) return [self];
  // An object's functions are its interface; its other keys are data.
  const members = childrenOf(value).flatMap((item) => {
    const key = unquoted(field(item, "key") ?? field(item, "name") ?? item);
    const inner = field(item, "value") ?? item;
    if (/^[_[]/.test(key)) return [];
    if (FUNCTION.test(inner.type)) return [callable(inner, `${name}.${key}`, `${name}.${key}`)];
    return /identifier$/.test(inner.type) ? describeValue(null, `${name}.${key}`) : [];
  });
  return [{ ...self, bases: [] }, ...members];
}

function variables(statement: Node): Declaration[] {
  const keyword = statement.firstChild?.text ?? "const";
  return childrenOf(statement).flatMap((declarator) => {
    const target = field(declarator, "name");
    if (target?.type !== "identifier") {
      const names = descendants(target, "identifier", "shorthand_property_identifier_pattern");
      return names.flatMap(({ text }) => describeValue(null, text, keyword));
    }
    const described = describeValue(field(declarator, "value"), target.text, keyword);
    const [self, ...members] = described;
    const type = field(declarator, "type");
    if (!self || self.call || !type) return described;
    return [{ ...self, text: self.text + headOf(type, null), type: typeOf(type) }, ...members];
  });
}

/** What a statement declares, as if it were exported. */
export function describe(node: Node): Declaration[] {
  const name = nameOf(node);
  const body = field(node, "body");
  const self = (end: Node | null): Declaration => ({ name, text: headOf(node, end), visibility: "public" });
  switch (node.type) {
    case "ambient_declaration":
    case "expression_statement":
      return childrenOf(node).flatMap((child) => (/_expression$|^class$/.test(child.type) ? [] : describe(child)));
    case "lexical_declaration":
    case "variable_declaration":
      return variables(node);
    case "interface_declaration":
      return [
        { ...self(body), bases: baseNames(childrenOf(childOf(node, "extends_type_clause"))) },
        ...membersOf(body, name),
      ];
    case "type_alias_declaration": {
      const value = field(node, "value");
      if (value?.type === "object_type") return [{ ...self(value), bases: [] }, ...membersOf(value, name)];
      return [{ ...self(null), isAlias: true, type: typeOf(value, genericsOf(node)) }];
    }
    case "enum_declaration": {
      const names = childrenOf(body).map((item) => `${name}.${unquoted(field(item, "name") ?? item)}`);
      const whole = self(body);
      return [{ ...whole, bases: [] }, ...names.map((at) => ({ ...whole, name: at, text: at }))];
    }
    case "internal_module": {
      const inner = childrenOf(body).flatMap((item) => field(item, "declaration") ?? []);
      return [
        { ...self(body), bases: [] },
        ...inner.flatMap(describe).map((item) => ({ ...item, name: `${name}.${item.name}` })),
      ];
    }
    default:
      return name && isFunctionOrClass(node) ? describeValue(node, name) : [];
  }
}
