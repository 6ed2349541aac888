import type { TestSyntax } from "../language.js";
import { descendants, nameOf } from "../symbols/syntax.js";

export const tests: TestSyntax = {
  cases: (root) => descendants(root, "method_declaration").map((node) => ({ name: nameOf(node), node })),
  calls: ["method_invocation", "assert_statement", "throw_statement"],
  assertion: /^(assert|throw)\b|^(\w+\.)?(assert\w*|fail|verify\w*|check\w*|expect\w*)\(|\.andExpect\(/,
};
