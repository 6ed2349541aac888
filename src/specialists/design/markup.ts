// Components as the plain HTML that an audit can read, line for line. What only the running code knows is taken to be fine.

import { withSyntax } from "../../languages/symbols/parse.js";
import { childrenOf, field, type Node } from "../../languages/symbols/syntax.js";

/** Stands for a value or for content that is computed. */
export const COMPUTED = "computed";
/** Marks an element that may get any attribute. */
export const SPREAD = "data-spread";

const VOID = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const RENAMED: Record<string, string> = { classname: "class", htmlfor: "for" };
const breaksIn = (text: string) => text.replace(/[^\n]/g, "");

function jsxAttribute(node: Node): string {
  if (node.type !== "jsx_attribute") return SPREAD;
  const [key, value] = childrenOf(node);
  const name = key?.text.toLowerCase() ?? "";
  if (name === "dangerouslysetinnerhtml" || name === "children") return SPREAD;
  const literal =
    value?.type === "string" ? value.text.slice(1, -1) : /^\{(-?\d+|true|false)\}$/.exec(value?.text ?? "{true}")?.[1];
  return `${RENAMED[name] ?? name}="${(literal ?? COMPUTED).replace(/["\n]/g, " ")}"`;
}

function fromJsx(root: Node): string {
  let html = "";
  let row = 0;
  const put = (node: Node, text: string) => {
    html += "\n".repeat(Math.max(0, node.startPosition.row - row)) + text;
    row = Math.max(row, node.startPosition.row);
  };
  function visit(node: Node): void {
    const isElement = node.type === "jsx_element" || node.type === "jsx_self_closing_element";
    if (node.type === "jsx_text" && node.text.trim()) html += COMPUTED;
    if (node.type === "jsx_expression" && childrenOf(node).length > 0) html += COMPUTED;
    if (!isElement) {
      for (const child of childrenOf(node)) visit(child);
      return;
    }
    const opening = field(node, "open_tag") ?? node;
    const name = field(opening, "name")?.text ?? "";
    const isNative = /^[a-z][a-z\d-]*$/.test(name);
    const attributes = childrenOf(opening).filter(({ type }) => type === "jsx_attribute" || type === "jsx_expression");
    if (isNative) put(node, `<${[name, ...attributes.map(jsxAttribute)].join(" ")}>`);
    else if (name && !/Icon$|^Icon/.test(name)) html += COMPUTED;
    for (const child of isNative ? [] : attributes) visit(child);
    for (const child of opening === node ? [] : childrenOf(node).slice(1, -1)) visit(child);
    if (isNative && !VOID.test(name)) html += `</${name}>`;
  }
  visit(root);
  return html;
}

/** Vue, Svelte, Angular, Thymeleaf and the template languages that put their code in braces. */
function fromTemplate(text: string, isSvelte: boolean): string {
  const computed = (whole: string) => COMPUTED + breaksIn(whole);
  let html = text
    .replace(/<(script|style)\b[\s\S]*?<\/\1>/gi, breaksIn)
    .replace(/\{%[\s\S]*?%\}|\{#[\s\S]*?#\}|<%[^=][\s\S]*?%>/g, (whole) => (isSvelte ? whole : breaksIn(whole)))
    .replace(/\{\{[\s\S]*?\}\}\}?|<%=[\s\S]*?%>/g, computed);
  if (isSvelte) {
    html = html.replace(/(?<=<\w[^<>]*\s)\{(\.\.\.)?(\w+)\}/g, (_, dots, name) =>
      dots ? SPREAD : `${name}=${COMPUTED}`,
    );
    for (let depth = 0; depth < 4; depth++) html = html.replace(/\{[^{}]*\}/g, computed);
  }
  return html
    .replace(
      /\s(?:v-bind|v-html|v-text|\[innerHTML\]|th:(?:replace|insert|u?text|attr))="[^"]*"/g,
      (whole) => ` ${SPREAD}${breaksIn(whole)}`,
    )
    .replace(
      /(?<=\s)(?:(?:v-bind)?:([\w-]+)|\[(?:attr\.)?([\w-]+)\])="[^"]*"/g,
      (whole, vue, angular) => `${vue ?? angular}="${COMPUTED}"${breaksIn(whole)}`,
    )
    .replace(
      /(?<=\s)th:([\w-]+)="[^"]*"/g,
      (whole, name) => `${name === "field" ? "id" : name}="${COMPUTED}"${breaksIn(whole)}`,
    )
    .replace(/<\/?template\b[^>]*>/g, breaksIn)
    .replace(/<\/?(?:[A-Z](?=\w*[a-z])|slot\b|\w+:)(?:"[^"]*"|[^>"])*>/g, computed);
}

export const isMarkup = (path: string): boolean => /\.(html?|vue|svelte|hbs|ejs|njk|[jt]sx|js)$/.test(path);

/** Null where a script does not parse. Empty where it has no markup. */
export async function htmlOf(path: string, text: string): Promise<string | null> {
  if (!/\.([jt]sx|js)$/.test(path)) return fromTemplate(text, path.endsWith(".svelte"));
  if (!/<\/[a-zA-Z>]|\/>/.test(text)) return "";
  const html = await withSyntax(path, text, fromJsx);
  return html === null || html.includes("<") ? html : "";
}
