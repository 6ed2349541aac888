import { childOf, childrenOf, descendants, field, type Node, unquoted } from "../../symbols/syntax.js";

/** Each module that a file names in an `import`, an `export` or a `require`. */
export function specifiersIn(root: Node): { from: string; node: Node }[] {
  return descendants(root, "import_statement", "export_statement", "call_expression").flatMap((node) => {
    const isLoaded = /^(require|import)$/.test(field(node, "function")?.text ?? "") && !isCaught(node);
    const source = isLoaded
      ? childrenOf(field(node, "arguments"))[0]
      : field(childOf(node, "import_require_clause") ?? node, "source");
    // A query is for the bundler.
    return source?.type === "string" ? { from: unquoted(source).replace(/\?.*/, ""), node: source } : [];
  });
}

/** `import("x").then(f).catch(g)`, or `.then(f, g)`. */
function isCaught({ parent }: Node): boolean {
  if (!parent || !/^(member|call)_expression$/.test(parent.type)) return false;
  const method = field(parent, "property")?.text;
  const handlers = childrenOf(field(parent.parent, "arguments"));
  return method === "catch" || (method === "then" && handlers.length > 1) || isCaught(parent);
}
