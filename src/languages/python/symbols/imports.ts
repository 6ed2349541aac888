import type { Import } from "../../language.js";
import { descendants, field, fields, type Node, nameOf } from "../../symbols/syntax.js";

const FAILED_IMPORT = /\b(ImportError|ModuleNotFoundError|(Base)?Exception)\b/.source;
export const HANDLER = new RegExp(String.raw`^except\s*:|^except[^:]*${FAILED_IMPORT}`);
const SUPPRESSES = new RegExp(String.raw`^with [\w.]*suppress\([^)]*${FAILED_IMPORT}`);
/** Every module has these. */
const ATTRIBUTE = /^__(name|path|file|doc|package|spec|loader|dict|cached|builtins)__$/;
const MAKES_NAMES = /import \*|__getattr__|(globals|locals|vars)\(\)|sys\.modules|\bexec\(/.source;

const isSuppressed = ({ parent }: Node): boolean =>
  parent !== null && ((parent.type === "with_statement" && SUPPRESSES.test(parent.text)) || isSuppressed(parent));

/** Each module that a file names. `from package import name` may name a module, or something that the package has. */
export function modulesIn(root: Node): Omit<Import, "places">[] {
  const statements = descendants(root, "import_statement", "import_from_statement").filter(
    (node) => !isSuppressed(node),
  );
  return statements.flatMap((node) => {
    const from = field(node, "module_name")?.text;
    const names = fields(node, "name").map((item) => nameOf(item) || item.text);
    if (!from) return names.map((name) => ({ from: name, node }));
    const inner = names
      .filter((name) => !ATTRIBUTE.test(name))
      .map((name) => ({
        from: from + (from.endsWith(".") ? "" : ".") + name,
        node,
        orIn: { from, says: new RegExp(`\\b${name}\\b|${MAKES_NAMES}`), mayBeFile: from.endsWith(".") },
      }));
    return from.endsWith(".") ? inner : [{ from, node }, ...inner];
  });
}
