import type { Import } from "../../language.js";
import { descendants, field, fields, type Node, nameOf } from "../../symbols/syntax.js";

const isSuppressed = ({ parent }: Node): boolean =>
  parent !== null &&
  ((parent.type === "with_statement" && /^with [\w.]*suppress\(/.test(parent.text)) || isSuppressed(parent));

/** Each module that a file names. `from package import name` may name a module, or something that the package has. */
export function modulesIn(root: Node): Omit<Import, "places">[] {
  const statements = descendants(root, "import_statement", "import_from_statement").filter(
    (node) => !isSuppressed(node),
  );
  return statements.flatMap((node) => {
    const from = field(node, "module_name")?.text;
    const names = fields(node, "name").map((item) => nameOf(item) || item.text);
    if (!from) return names.map((name) => ({ from: name, node }));
    const inner = names.map((name) => ({
      from: from + (from.endsWith(".") ? "" : ".") + name,
      node,
      orIn: { from, says: new RegExp(`\\b${name}\\b|import \\*|__getattr__|globals\\(\\)`) },
    }));
    return from.endsWith(".") ? inner : [{ from, node }, ...inner];
  });
}
