import type { TestSyntax } from "../language.js";
import { descendants, nameOf } from "../symbols/syntax.js";

export const tests: TestSyntax = {
  cases: (root) => descendants(root, "function_item").map((node) => ({ name: nameOf(node), node })),
  inlineStart: "#[cfg(test)]",
  calls: ["macro_invocation", "call_expression", "try_expression"],
  assertion:
    /^(\w+::)*((prop_|debug_)?assert\w*|panic|unreachable|check\w*|verify\w*)[!(]|(\.(unwrap(_err)?\(\)|assert\(\))|\?)$/,
};
