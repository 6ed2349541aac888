// The kinds of small fault, from which each language makes its own list. They are chosen to be seldom harmless.
import { childrenOf, field, type Node } from "../symbols/syntax.js";
import { replace } from "./splices.js";
import type { Mutation } from "./types.js";

type Types = readonly string[];
type Swaps = Readonly<Record<string, string>>;

const operatorOf = (node: Node): Node | undefined =>
  field(node, "operator") ?? node.children.find((child) => child?.isNamed === false) ?? undefined;

const swapped = (swaps: Swaps, node: Node | null | undefined) => {
  const other = node && Object.hasOwn(swaps, node.text) && swaps[node.text];
  return node && other ? replace(node, other) : undefined;
};

export const bothWays = (swaps: Swaps): Swaps => ({
  ...swaps,
  ...Object.fromEntries(Object.entries(swaps).map(([one, other]) => [other, one])),
});

/** It asks what the platform has, or stands in for what that lacks. On any one platform it always goes one way. */
const FOR_PLATFORM =
  /\btypeof (exports|module|define|process|window|self|global\w*|Symbol|Buffer|require)\b|\|\| *(function|self|this|window|global\w*)\b/;

export const swapOperator = (on: Types, swaps: Swaps): Mutation => ({
  on,
  apply: (node) => (FOR_PLATFORM.test(node.text) ? undefined : swapped(swaps, operatorOf(node))),
});

const LIMIT = /^([1-9][\d_.]*|(\w+(\.|::))*[A-Z][A-Z\d_]+)$/;

/** The `if`, or the other statement, that a condition is a part of. */
const branchOf = (node: Node): Node =>
  node.parent && !/if_|ternary|conditional|statement|^if$/.test(node.type) ? branchOf(node.parent) : node;

/** `>=` for `>`, at a stated limit. Not where the code under it goes on to use that limit, as clamping does. */
export const boundary = (on: Types): Mutation => ({
  on,
  apply(node) {
    const limit = childrenOf(node).find(({ text }) => LIMIT.test(text));
    const statement = branchOf(node);
    const uses = statement.text.split(/[^\w.:]+/).filter((word) => word.replace(/:$/, "") === limit?.text);
    const isPlain = uses.length === 1 || /^(while|for)/.test(statement.type);
    return limit && isPlain ? swapped(bothWays({ "<": "<=", ">": ">=" }), operatorOf(node)) : undefined;
  },
});

/** The code under it works on the very text that it looks for, and so may do nothing where that is missing. */
function isShortCut(operand: Node, condition: Node): boolean {
  const text = /["'`]([^"'`]{2,})["'`]/.exec(operand.text)?.[1] ?? "";
  return branchOf(condition).text.replace(condition.text, "").includes(text);
}

/**
 * One of the conditions that must all hold, left out. Tests that catch that also catch `or` for `and`, but not the
 * other way round. It is tried on those that look for a text, since a guard against a missing value is often only caution.
 */
export const dropCondition = (on: Types, side: "left" | "right", always = "true"): Mutation => ({
  on,
  apply(node) {
    const isAnd = (each: Node) => on.includes(each.type) && /^(&&|and)$/.test(operatorOf(each)?.text ?? "");
    const operand = field(node, side);
    const looksForText = /["'`][^"'`]{2,}["'`]/.test(operand?.text ?? "") && !/\btypeof\b|hasattr/.test(node.text);
    const isDroppable = operand && isAnd(node) && !isAnd(operand) && looksForText && !isShortCut(operand, node);
    return isDroppable ? replace(operand, always) : undefined;
  },
});

export const COMPARISONS = bothWays({ "==": "!=", "===": "!==", "<": ">=", ">": "<=" });

/** The call that is given this value. */
const calleeOver = ({ parent }: Node): string =>
  (parent && /^argument/.test(parent.type) && parent.parent?.text.slice(0, -parent.text.length)) || "";

/** A search that starts a little earlier mostly finds the same. */
const isStartOfSearch = (node: Node): boolean =>
  node.previousNamedSibling !== null && /(\.(indexOf|r?find|index)|\bfind_\w+)$/.test(calleeOver(node));

/** Not where it joins text. */
export const arithmetic = (on: Types): Mutation => ({
  on,
  apply(node) {
    const swaps = bothWays({ "+": "-", "*": "/", "+=": "-=", "*=": "/=", "<<": ">>" });
    const idle = /^[*/]/.test(operatorOf(node)?.text ?? "") ? /^([01]|\w*[sS]ign)$/ : /^0$/;
    const isIdle = childrenOf(node).some(({ text }) => idle.test(text)) || isStartOfSearch(node);
    return /["'`]/.test(node.text) || isIdle ? undefined : swapped({ ...swaps, "%": "*" }, operatorOf(node));
  },
});

/** The condition of an `if` or the like, the other way round. `not` has `$1` in its place. */
export const negate = (on: Types, not: string, conditionOf = (node: Node) => field(node, "condition")): Mutation => ({
  on,
  apply(node) {
    const outer = conditionOf(node);
    const condition = outer && /^(parenthesized_|condition_clause)/.test(outer.type) ? childrenOf(outer).at(-1) : outer;
    if (!condition || /^let_|^(true|false)$/.test(condition.type)) return undefined;
    const bare = /^(!|not )\s*([\w$.]+(\([^()]*\))?)$/.exec(condition.text)?.[2];
    return replace(condition, bare ?? not.replace("$1", () => condition.text));
  },
});

const isResult = (node: Node): boolean =>
  /^return|^(assignment|variable_declarator|let_declaration|short_var|init_declarator|block$|match_arm|arrow_function)/.test(
    (/_list$/.test(node.parent?.type ?? "") && !/argument/.test(node.parent?.type ?? "")
      ? node.parent?.parent
      : node.parent
    )?.type ?? "",
  );

/** What a value is given to, past the list that it may stand in. */
const holderOf = ({ parent }: Node) => (/_list$/.test(parent?.type ?? "") ? parent?.parent : parent);

/** A local variable's first value is often never read. */
function isBlank(node: Node): boolean {
  const holder = holderOf(node);
  if (!holder || !/^(0|false)$/i.test(node.text) || /^const\b/.test(holder.parent?.text ?? "")) return false;
  if (/declarat|short_var/.test(holder.type)) return true;
  // Where variables are not declared, it is the first word of this one.
  const name = holder.type === "assignment" && /^\w+(?= *=)/.exec(holder.text)?.[0];
  let scope = holder;
  while (scope.parent && !/function|method/.test(scope.type)) scope = scope.parent;
  return (
    !!name &&
    !scope.text
      .slice(0, holder.startIndex - scope.startIndex)
      .split(/\W+/)
      .includes(name)
  );
}

/** Of a map that serves as a set, only the keys are read. */
const isMark = (node: Node): boolean => node.text === "true" && /\] *= *true;?$/.test(holderOf(node)?.text ?? "");

/** `true` for `false`, where it is returned or assigned. */
export const flipTruth = (on: Types, swaps: Swaps = { true: "false" }): Mutation => ({
  on,
  apply: (node) => (isResult(node) && !isBlank(node) && !isMark(node) ? swapped(bothWays(swaps), node) : undefined),
});

/** Beside an error, Go's other results are placeholders. */
const isPlaceholder = (node: Node): boolean => /^return\b.*,.*(err|Err)/s.test(node.parent?.parent?.text ?? "");

/** A whole number that is returned or assigned, and one more. */
export const offByOne = (on: Types): Mutation => ({
  on,
  apply: (node) =>
    /^(0|[1-9]\d{0,2})$/.test(node.text) && isResult(node) && !isPlaceholder(node) && !isBlank(node)
      ? replace(node, String(Number(node.text) + 1))
      : undefined,
});

/** A function for its opposite, where it is called. */
export const swapName = (on: Types, swaps: Swaps): Mutation => ({
  on,
  apply(node) {
    const call = node.tree.rootNode.descendantForIndex(node.endIndex);
    // What parses a text may well take either case.
    const isParsed = /lower|upper/i.test(node.text) && /parse/i.test(calleeOver(call?.parent?.parent ?? node));
    return call?.text === "(" && !isParsed ? swapped(bothWays(swaps), node) : undefined;
  },
});

/** Tidying up, and setting what is set anyway, can be left out unnoticed by any fair test. */
const HOUSEKEEPING =
  /^[^(=]*(close|flush|free|release|dispose|destroy|clean|clear|reset|cancel|stop|lock|sync|unref|super|seek|remove_?(all|file)|assert)|= *(null|undefined|None|nil|0|false|False|""|''|\[\]|\{\});?$/i;

/** A call or an assignment, left out. `nothing` is a statement that does nothing. */
export const omit = (on: Types, does: RegExp, nothing: string): Mutation => ({
  on,
  apply(node) {
    const isSimple = node.startPosition.row === node.endPosition.row && !HOUSEKEEPING.test(node.text);
    return isSimple && does.test(childrenOf(node)[0]?.type ?? "") ? replace(node, nothing) : undefined;
  },
});

/** Nothing is returned in place of a result, in a language that allows that. */
export const returnNothing = (on: Types, nothing: string): Mutation => ({
  on,
  apply(node) {
    const [value] = childrenOf(node);
    const isEmpty = /^(null|undefined|None|nil|false|False|this|self|NotImplemented)$/.test(value?.text ?? "");
    return value && !isEmpty && value.startPosition.row === value.endPosition.row ? replace(value, nothing) : undefined;
  },
});
