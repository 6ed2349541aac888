import type { TestSyntax } from "../language.js";
import { descendants, nameOf } from "../symbols/syntax.js";

export const tests: TestSyntax = {
  cases: (root) => descendants(root, "function_declaration").map((node) => ({ name: nameOf(node), node })),
  calls: ["call_expression"],
  assertion:
    /^\w+\.(Error|Fatal)f?\((?!\))|^\w+\.Fail(Now)?\(|^(assert|require|is|qt|c)\.\w+\(|^(assert|check|verify|expect)\w*\(/i,
};
