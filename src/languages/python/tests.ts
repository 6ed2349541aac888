import type { TestSyntax } from "../language.js";
import { descendants, nameOf } from "../symbols/syntax.js";

export const tests: TestSyntax = {
  cases: (root) => descendants(root, "function_definition").map((node) => ({ name: nameOf(node), node })),
  calls: ["call", "assert_statement", "raise_statement"],
  assertion: /^(assert|raise)\b|^([\w.]+\.)?_?(assert\w*|fail|raises|warns|deprecated_call|check\w*|verify\w*)\(/,
};
