// The places where new code chooses: what it looks at, and what it does then.
import { replace } from "../../../languages/evidence/splices.js";
import { childrenOf, field, type Node } from "../../../languages/symbols/syntax.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Changed, freshWordsOf, isOnAddedLine } from "../changed-code.js";
import { functionOf, withoutStrings } from "../functions.js";
import { type Edit, holds, type Source } from "../sources.js";
import { ownNodes, statementsUnder } from "../statements.js";

export interface Decision {
  statement: Changed;
  /** `test` is a comparison that guards no branch of its own. */
  kind: "branch" | "case" | "entry" | "test";
  guard: Node;
  answer?: Node;
}

const BRANCH =
  /^(if|unless|elif|elsif|else_if)(_statement|_expression|_clause|_modifier)?$|^(ternary|conditional)(_expression)?$/;
const CASE =
  /^(switch_case|expression_case|match_arm|case_clause|switch_rule|switch_block_statement_group|case_statement|when|match_conditional_expression)$/;
const ENTRY = /^(pair|keyed_element|array_element_initializer|tuple|tuple_expression|array|initializer_list)$/;
const ENTRY_CALL = /\b(put|set|of|entry|insert|replace|replaceAll|Replace|ReplaceAll|NewReplacer)$/;
const COMPARISON = /^(binary|binary_expression|comparison_operator)$/;
const COMPARING_CALL =
  /\b(equals\w*|includes|has|contains|Contains|[cC]ount|[iI]ndex(Of)?|\w*Equal\w*|eq|starts_?[wW]ith|ends_?[wW]ith|Has(Pre|Suf)fix|matches!?|r?find|search|strip_(pre|suf)fix|remove(pre|suf)fix|(Trim|Cut)(Pre|Suf)fix)\(/;

function decisionAt(node: Node): Omit<Decision, "statement"> | undefined {
  const parts = childrenOf(node);
  const [first, second] = parts;
  if (!first || !node.isNamed) return undefined;
  if (BRANCH.test(node.type)) {
    const condition = field(node, "condition");
    const answer = field(node, "consequence") ?? field(node, "body") ?? undefined;
    return condition
      ? { kind: "branch", guard: condition, answer }
      : second && { kind: "branch", guard: second, answer: first };
  }
  if (CASE.test(node.type)) return { kind: "case", guard: first, answer: node };
  // What an `if` sets up for its condition is part of that.
  if (field(node.parent, "initializer")?.id === node.id && BRANCH.test(node.parent?.type ?? ""))
    return { kind: "test", guard: node, answer: field(node.parent, "consequence") ?? undefined };
  const callee = /^argument/.test(node.type) ? node.parent?.text.slice(0, -node.text.length) : undefined;
  // Go names the text first.
  const [, old, substitute] = /^strings\.Replace/.test(callee ?? "") ? parts : [];
  if (old) return { kind: "entry", guard: old, answer: substitute };
  if (parts.length === 2 && (ENTRY.test(node.type) || ENTRY_CALL.test(callee ?? "")))
    return { kind: "entry", guard: first, answer: second };
  const isComparison =
    COMPARISON.test(node.type) && node.children.some((child) => /^([!=]==?|in|not in)$/.test(child?.type ?? ""));
  return isComparison || COMPARING_CALL.test(`${callee}(`.slice(-30))
    ? { kind: "test", guard: node.parent && callee ? node.parent : node }
    : undefined;
}

export function decisionsIn(statements: readonly Changed[]): Decision[] {
  return statements.flatMap((statement) => {
    const found: Decision[] = [];
    for (const node of ownNodes(statement)) {
      const decision = decisionAt(node);
      const isInGuard = found.some(({ guard, kind }) => kind !== "entry" && holds(guard, node) && guard.id !== node.id);
      if (decision && !isInGuard && isOnAddedLine(statement.file, decision.guard))
        found.push({ ...decision, statement });
    }
    return found;
  });
}

const assigned = new WeakMap<Changed, string | undefined>();

/** The variable, constant or field that a statement gives a value to. */
export function assignedBy(statement: Changed): string | undefined {
  if (assigned.has(statement)) return assigned.get(statement);
  const [target] = ownNodes(statement)
    .slice(0, 30)
    .filter(
      ({ type }) => /declarat|assignment|_spec$|(const|static)_item$|field_def/.test(type) && !/function/.test(type),
    )
    .flatMap((node) => ["name", "left", "pattern", "property"].flatMap((name) => field(node, name) ?? []));
  assigned.set(statement, target && /[\w$]+(?=\W*$)/.exec(target.text.split(/[,[]/)[0] ?? "")?.[0]);
  return assigned.get(statement);
}

export const mentions = (node: Node, names: ReadonlySet<string>): boolean =>
  [...wordsOf(withoutStrings(node.text))].some((word) => names.has(word));

const MOST_BEHIND = 60;
const indexes = new WeakMap<readonly Changed[], Map<string, Changed[]>>();

/** By the names that they assign, and those of their functions. */
function byName(statements: readonly Changed[]): Map<string, Changed[]> {
  const known = indexes.get(statements);
  if (known) return known;
  const index = new Map<string, Changed[]>();
  for (const each of statements)
    for (const name of new Set([assignedBy(each), functionOf(each)?.name]))
      if (name) index.get(name)?.push(each) ?? index.set(name, [each]);
  indexes.set(statements, index);
  return index;
}

/** The new statements behind the names that a node uses: those that assign them, and the bodies of short new functions. */
export function behind(
  { statement }: Pick<Decision, "statement">,
  node: Node,
  statements: readonly Changed[],
  { depth = 2, mostStatements = 0 },
): Changed[] {
  const found = new Set<Changed>();
  const follow = (from: Changed, code: Node): Changed[] => {
    const owner = functionOf(from);
    const isBehind = (each: Changed, name: string) => {
      if (found.has(each) || (each.source === from.source && holds(each.node, code))) return false;
      const fn = functionOf(each);
      // Another function's variable of the same name is another variable.
      const isInScope = !fn || (owner && fn.source === owner.source && holds(fn.node, owner.node));
      return (
        (assignedBy(each) === name && isInScope) ||
        (fn?.name === name && statementsUnder(fn.source, fn.node).length <= mostStatements)
      );
    };
    return [...wordsOf(withoutStrings(code.text))].filter(freshWordsOf(from.file)).flatMap(
      (name) =>
        byName(statements)
          .get(name)
          ?.slice(0, MOST_BEHIND)
          .filter((each) => found.size < MOST_BEHIND && isBehind(each, name) && found.add(each)) ?? [],
    );
  };
  let level = follow(statement, node);
  for (let left = depth - 1; left > 0; left--) level = level.flatMap((each) => follow(each, each.node));
  return [...found];
}

/** It gives a result, as against being quiet or not starting a server. */
export const answers = ({ answer, guard }: Decision): boolean =>
  /ternary|conditional|if_expression/.test(guard.parent?.type ?? "") ||
  /\breturn +[^;\s}]|[\w\]] *[-+:]?= *[^=>]/.test(answer?.text ?? "");

export const bothWays = ({ statement, guard }: Decision): Edit[][] =>
  [false, true].map((value) => [forced(statement.source, guard, value)]);

/** A guard that always, or never, holds. Its own code stays, so that no variable falls out of use. */
export function forced(source: Source, guard: Node, value: boolean): Edit {
  const { words } = source.syntax;
  const [constant, operator] = value ? [words.true, words.or] : [words.false, words.and];
  return { ...replace(guard, `(${constant} ${operator} (${guard.text}))`), source };
}
