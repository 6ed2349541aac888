import type { TestSyntax } from "../language.js";
import { childrenOf, descendants, field, unquoted } from "../symbols/syntax.js";

export const tests: TestSyntax = {
  cases: (root) =>
    descendants(root, "call_expression").flatMap((node) => {
      const [title, ...rest] = childrenOf(field(node, "arguments"));
      const hasBody = rest.some(({ type }) => /function/.test(type));
      return hasBody && /^(template_)?string$/.test(title?.type ?? "")
        ? { name: unquoted(title).replace(/\\(['"`\\])/g, "$1"), node }
        : [];
    }),
  calls: ["call_expression", "member_expression"],
  assertion:
    /^(\w+\.)?(assert|expect|verify|check)\w*[.(<]|^t\.(?!(plan|end|skip|todo|log|comment|diagnostic|test|context|mock|teardown|after|before|pass|timeout)\b)\w+\(|^\(?[\w$.()[\]]+\.should\b|^(ok|fail|throws|rejects|match|(not)?(deep)?(strict)?equals?)\(/i,
};
