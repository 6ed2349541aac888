// The calls and strings in a migration that is a program.
import { childrenOf, descendants, field, type Node, nameOf } from "../../../languages/symbols/syntax.js";
import type { Effect } from "../effects.js";

export interface Call {
  node: Node;
  /** The last part of what is called: `drop_table` of `op.drop_table`. */
  name: string;
  args: Node[];
  named: Map<string, Node | null>;
}

/** An effect, or SQL that is still to be parsed. */
export type Step = Effect | { kind: "sql"; sql: string; line?: number };

export interface Reading<Each> {
  up: Each[];
  down: Each[];
  /** Why it cannot be rolled back. */
  irreversible: string | null;
  /** The first line that asks where it is running. */
  asksAt?: number;
  /** Whether its up half calls anything, which one that only merges two branches does not. */
  acts?: boolean;
}

export function callOf(node: Node): Call {
  const callee = field(node, "function");
  const given = childrenOf(field(node, "arguments"));
  const keywords = given.filter(({ type }) => type === "keyword_argument");
  return {
    node,
    name: (field(callee, "property") ?? field(callee, "attribute") ?? callee)?.text ?? "",
    args: given.filter(({ type }) => type !== "keyword_argument"),
    named: new Map(keywords.map((keyword) => [nameOf(keyword), field(keyword, "value")])),
  };
}

export const callsIn = (node: Node | null | undefined) => descendants(node, "call", "call_expression").map(callOf);
export const stringsIn = (node: Node | null | undefined) =>
  descendants(node, "string", "template_string").map(({ text }) =>
    text
      .replace(/^\w*("""|'''|["'`])([\s\S]*)\1$/, "$2")
      .replace(/\\(["'`\\n])/g, (_, letter: string) => (letter === "n" ? "\n" : letter)),
  );
export const textOf = (node: Node | null | undefined) => stringsIn(node)[0] ?? node?.text ?? "";

export function sqlIn(node: Node | null | undefined): Step[] {
  const texts = stringsIn(node);
  if (texts.length === 0) return [{ kind: "opaque", what: "SQL that is built when it runs" }];
  return [{ kind: "sql", sql: texts.join(node?.type === "list" ? ";\n" : "") }];
}
