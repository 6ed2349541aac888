import { oneLine } from "../../system/text.js";
import { changedFacts, type Fact, type FileVersions, unformatted } from "./facts.js";
import { withSyntax } from "./parse.js";
import { namesAuth, wordsOf } from "./sensitivity.js";
import { COMMENTS, childrenOf, descendants, field, type Node, nameOf, textWithout } from "./syntax.js";

const FUNCTIONS = [
  "function_declaration",
  "function_definition",
  "function_item",
  "method_definition",
  "method_declaration",
  "arrow_function",
  "function_expression",
];
const NAMES = ["identifier", "property_identifier", "field_identifier", "shorthand_property_identifier"];
const GUARD =
  /\b((require[sd]?|ensure|check|verify|validate|has|is|assert) (auth|authenticated|authori[sz]ed|admin|superuser|staff|roles?|any role|authority|perms?|permissions?|login|logged in|password|credentials|jwt|access token|api key)|(login|auth|admin|permission|jwt|staff member) required|authenticate[d]?|authori[sz]e|auth (guard|middleware)|jwt (verify|decode)|bcrypt compare|permission classes|roles allowed|permit all|secured)\b/;
const WORTH_PARSING =
  /auth|admin|superuser|staff|role|perm|log(ged)?_?in|password|credential|jwt|bcrypt|secured|access_?token|api_?key/i;
const LOGGING =
  /^(console|log|logger|logging|slog|warnings|(self|this)\._?log(ger)?|LOG(GER)?|tracing)(\.|::)|^(print|debug|println!|(debug|info|warn|trace)!)\(/;
const STRINGS = ["string", "template_string", "string_literal", "interpreted_string_literal"];

const isGuard = (text: string): boolean => GUARD.test(wordsOf(text.slice(0, 300)).join(" "));

function functionName(node: Node): string {
  const { parent } = node;
  return nameOf(node) || nameOf(parent) || (field(parent, "left") ?? field(parent, "key"))?.text || "";
}

/** What code does: without comments, types, logging, messages and markup, and with its own variables numbered. */
function logicOf(body: Node, scope: Node): string {
  const noise = [
    ...descendants(body, ...COMMENTS, "type_annotation", "type_arguments", "type", "jsx_element"),
    ...descendants(body, "expression_statement").filter(({ text }) => LOGGING.test(text) || /^[rf]?["']/.test(text)),
    ...descendants(body, ...STRINGS).filter(({ text }) => /\w \w+ \w|\w{3} [a-z]{3}/.test(text)),
  ];
  const binders = descendants(
    scope,
    "variable_declarator",
    "assignment",
    "short_var_declaration",
    "let_declaration",
  ).map((node) => (field(node, "name") ?? field(node, "left") ?? field(node, "pattern"))?.text ?? "");
  const parameters = childrenOf(field(scope, "parameters")).map((node) => descendants(node, "identifier")[0]?.text);
  const locals = [...new Set([...parameters, ...binders])];
  const code = textWithout(body, noise).replace(/(?<![.\w"'])[A-Za-z_]\w*/g, (word) => {
    if (/^(const|let|var|final)$/.test(word)) return "";
    return locals.includes(word) ? `#${locals.indexOf(word)}` : word;
  });
  return unformatted(code).replace(/[{}()]|^\{?return/g, "");
}

function authFacts(root: Node, path: string): Fact[] {
  const isAuthFile = namesAuth(path) && !/\.[jt]sx$/.test(path);
  const facts: Fact[] = [];
  let covered = 0;
  for (const node of descendants(root, ...FUNCTIONS)) {
    const [name, body] = [functionName(node), field(node, "body")];
    if (!body || node.startIndex < covered) continue;
    const decides = /\b(if|throw|raise|match|switch)\b|[=!]=|&&|\|\||\b(and|or|not|in)\b|verify|compare|includes/i;
    const isFlow = isGuard(name) || /^(log_?(in|out)|sign_?in)$/i.test(name);
    if (!isFlow && !(isAuthFile && (decides.test(body.text) || namesAuth(name)))) continue;
    covered = node.endIndex;
    facts.push({ key: logicOf(body, node), label: `the logic of ${name || "a handler"}` });
  }
  if (isAuthFile) {
    for (const node of descendants(root, "variable_declarator", "assignment", "const_spec", "const_item")) {
      const name = (field(node, "name") ?? field(node, "left"))?.text ?? "";
      const value = field(node, "value") ?? field(node, "right");
      const isPolicy = /\b(ttl|expir\w+|lifetime|max|min|rounds|algorithms?|roles?|scopes?|public|allowed)\b/;
      if (value && /^[A-Z\d_]+$/.test(name) && isPolicy.test(wordsOf(name).join(" "))) {
        facts.push({ key: logicOf(value, node), label: name });
      }
    }
  }
  return [...facts, ...guardsUsed(root)];
}

/** Each place where a guard is put to use, with the condition that it is part of. */
function guardsUsed(root: Node): Fact[] {
  const uses = descendants(root, ...NAMES).filter(({ text }) => WORTH_PARSING.test(text) && isGuard(text));
  return uses.flatMap((name) => {
    for (let node: Node | null = name; node?.parent; node = node.parent) {
      const { type } = node.parent;
      if (/import|use_declaration|export_clause|parameters$|jsx/.test(type) || /^require\(/.test(node.parent.text))
        break;
      const isCondition = field(node.parent, "condition")?.id === node.id;
      if (isCondition || /^(decorator|(marker_)?annotation)$/.test(type)) {
        const use = isCondition ? node : node.parent;
        return [{ key: logicOf(use, use), label: `the check ${oneLine(use.text, 80)}` }];
      }
      if (/^(arguments|argument_list|expression_statement)$/.test(type) && !/assignment/.test(node.type)) {
        return [{ key: logicOf(node, node), label: `the check ${oneLine(node.text, 80)}` }];
      }
      if (/block|body|declaration|definition|statement/.test(type)) break;
    }
    return [];
  });
}

/** For each file that changes or drops authentication or authorization logic, which. New logic is no change. */
export async function authChange(
  versions: readonly FileVersions[],
  makeWay: () => Promise<void>,
): Promise<[file: string, what: string][]> {
  if (versions.every(({ before }) => before === "")) return [];
  const factsOf = async (path: string, text: string): Promise<Fact[] | null> =>
    namesAuth(path) || WORTH_PARSING.test(text) ? withSyntax(path, text, (root) => authFacts(root, path)) : [];
  const changes = await changedFacts(versions, factsOf, makeWay);
  return changes.flatMap(({ path, lost: [lost] }) => (lost ? [[path, `changes ${lost.label}`]] : []));
}
