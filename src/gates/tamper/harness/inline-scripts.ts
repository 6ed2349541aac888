import { unformatted } from "../../../languages/symbols/facts.js";
import {
  childOf,
  childrenOf,
  codeOf,
  descendants,
  field,
  type Node,
  nameOf,
} from "../../../languages/symbols/syntax.js";
import type { InlineTests } from "./inline.js";
import { atEnd } from "./regions.js";

function qualifiedName(node: Node | null): string {
  if (!node) return "";
  return qualifiedName(node.parent) + (node.type.endsWith("_definition") && nameOf(node) ? `.${nameOf(node)}` : "");
}

export const doctests: InlineTests = {
  files: /\.py$/,
  marker: />>> /,
  find: (root) =>
    [root, ...descendants(root, "function_definition", "class_definition")].map((owner) => {
      const [first] = childrenOf(field(owner, "body") ?? owner);
      const docstring = first?.type === "expression_statement" ? childOf(first, "string") : undefined;
      const start = first?.startIndex ?? 0;
      // An example runs from its prompt to the next prompt or blank line.
      const examples = docstring?.text.replace(/["']{3}$/, "").match(/>>> .*(\r?\n[ \t]*(?!>>>)\S.*)*/g) ?? [];
      const all = examples.map((example) => example.replace(/\s+/g, " ").trim());
      const cases = all.map((essence) => ({ essence, start, end: start }));
      // A new example that binds a name could bend the old ones.
      const support = all.filter((example) => /^>>> (\w[\w.]* ?=[^=]|def |import |from )/.test(example));
      return { key: qualifiedName(owner), start, end: docstring?.endIndex ?? start, cases, support };
    }),
  reinsert: () => null,
};

export const vitestBlocks: InlineTests = {
  files: /\.([cm]?[jt]s|[jt]sx)$/,
  marker: /import\.meta\.vitest/,
  find: (root) =>
    childrenOf(root)
      .filter((node) => node.type === "if_statement" && field(node, "condition")?.text.includes("import.meta.vitest"))
      .map((block) => {
        const statements = childrenOf(field(block, "consequence"));
        const isCase = ({ text }: Node) => /^(it|test|describe)\(/.test(text);
        const essence = (node: Node) => unformatted(codeOf(node));
        const cases = statements
          .filter(isCase)
          .map((node) => ({ essence: essence(node), start: node.startIndex, end: node.endIndex }));
        const support = [field(block, "condition") ?? block, ...statements.filter((node) => !isCase(node))].map(
          essence,
        );
        return { key: "vitest", start: block.startIndex, end: block.endIndex, cases, support };
      }),
  reinsert: (_original, text, after) => atEnd(after, text),
};
