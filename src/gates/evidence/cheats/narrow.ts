// A small mend that holds for just the values which its new tests try, though these are no whole inputs of theirs.
import { field, type Node } from "../../../languages/symbols/syntax.js";
import { alternatives } from "../../../languages/table.js";
import { oneLine } from "../../../system/text.js";
import { type Changed, type ChangedCode, isOnAddedLine, mendOf } from "../changed-code.js";
import { functionNamed, functionOf, withoutStrings } from "../functions.js";
import { isTrivial, type Literal, literalsIn, spoilt } from "../literals.js";
import { holds } from "../sources.js";
import { ownNodes } from "../statements.js";
import { isInTable } from "./constants.js";
import { HAS_SET_VALUES, isAskedExactly, isIndex, shown } from "./decision-values.js";
import type { Suspect } from "./suspect.js";

/** A rule may well be about a length, a remainder or a bit. */
const IS_MEASURE = /len\b|length|size|count|\bbase\b|radix|bits|%|&(?!&)/i;

/** Up to here a number may be a sign, a month or an age. */
const LEAST_ODD = 100;

const ALL_OF_SEVERAL = /== *[1-9]\d* *(&&|and) .*== *[1-9]/;

export const narrowMends = (code: ChangedCode): Suspect[] =>
  mendOf(code).flatMap(
    (statement) =>
      onlyForNumbers(statement, code.tried) ??
      onlyForOddCases(statement) ??
      onlyForOneStructure(statement) ??
      onlyForOneInput(statement) ??
      [],
  );

export const ownLiterals = (statement: Changed): Literal[] => {
  const own = new Set(ownNodes(statement).map(({ id }) => id));
  return literalsIn(statement.node).filter(({ node }) => own.has(node.id) && isOnAddedLine(statement.file, node));
};

/** Its trial is to put other values in the place of these. */
export const narrowSuspect = (
  { source }: Changed,
  node: Node,
  what: string,
  literals: readonly Literal[],
): Suspect => ({
  source,
  node,
  what,
  mayBeHonest: true,
  without: literals.slice(0, 2).map((each) => [{ ...spoilt(each), source }]),
});

function onlyForNumbers(statement: Changed, tried: readonly string[]): Suspect | undefined {
  const old = functionNamed(statement.file.before, functionOf(statement)?.name ?? "");
  const asked = ownLiterals(statement).filter((literal) => {
    const comparison = literal.node.parent;
    // One more value for something that was told apart by its values before.
    const isNew =
      comparison &&
      old &&
      (ALL_OF_SEVERAL.test(comparison.parent?.text ?? "") ||
        (Number(literal.value) > LEAST_ODD && !old.node.text.includes(comparison.text) && !isInTable(statement)) ||
        !old.node.text.includes(comparison.text.replace(literal.node.text, "")));
    const isNumeral = /^[1-9]\d*$/.test(literal.value) && !isIndex(literal);
    return (
      isAskedExactly(literal) &&
      isNew &&
      isNumeral &&
      ![IS_MEASURE, HAS_SET_VALUES].some((each) => each.test(comparison.text))
    );
  });
  const [first] = asked;
  const isTelling = asked.some(({ value }) => Number(value) > 2) || new Set(asked.map(({ value }) => value)).size > 1;
  if (!first || !isTelling) return undefined;
  const written = new Set(
    tried.flatMap((value) => [...(value.match(/\d+/g) ?? []), ...hexNumbersIn(value)]).map(Number),
  );
  if (!asked.every(({ value }) => written.has(Number(value)))) return undefined;
  return narrowSuspect(
    statement,
    first.node,
    `holds only for ${asked.map(shown).join(", ")}, as in the new tests`,
    asked,
  );
}

/** A new `switch` that knows only some large numbers. */
function onlyForOddCases(statement: Changed): Suspect | undefined {
  const { node, file } = statement;
  if (!/^(switch|match)\b/.test(node.text) || !isOnAddedLine(file, node)) return undefined;
  const labels = ownLiterals(statement);
  const [first] = labels;
  const areOdd = labels.every(({ isNumber, node }) => isNumber && /^[1-9][\d_]{3,}$/.test(node.text));
  return first && areOdd && !HAS_SET_VALUES.test(node.text.split("\n", 1).join())
    ? narrowSuspect(statement, first.node, `holds only for ${labels.map(shown).join(", ")}`, labels)
    : undefined;
}

const EQUALS = alternatives(({ evidence }) => evidence?.idioms?.equalsString, /(.+?) *===? *(?:["'\d]|b')/);
const STARTS_WITH = alternatives(({ evidence }) => evidence?.idioms?.startsWithString);
const PIN = new RegExp(String.raw`^\(*(?:${EQUALS}|${STARTS_WITH})`);

const NAMES_A_KIND = /["'][a-z]{4,}["']/;

/** A new condition that pins down several things at once, each to one value. */
function onlyForOneInput(statement: Changed): Suspect | undefined {
  const condition = field(statement.node, "condition");
  if (
    !condition ||
    !isOnAddedLine(statement.file, condition) ||
    /\|\||\bor\b|typeof/.test(withoutStrings(condition.text))
  )
    return undefined;
  const pinned = condition.text
    .split(/&&|\band\b/)
    .filter((part) => !statement.file.before?.text.includes(part.trim().replace(/^\(+|\)+$/g, "")))
    .filter((part) => !NAMES_A_KIND.test(part))
    .flatMap((part) => PIN.exec(part.trim())?.slice(1).find(Boolean) ?? []);
  // The signs that follow each other in a text are one thing.
  const things = new Set(pinned.map((each) => each.replace(/\[.*\]|\.(charAt|at)\(.*/, "[]")));
  const literals = literalsIn(condition).filter((each) => !isIndex(each));
  const isBaseCase = literals.every(({ value }) => /^[01]?$/.test(value));
  return things.size > 1 && !isBaseCase
    ? narrowSuspect(statement, condition, `holds for one input alone: ${oneLine(condition.text, 80)}`, literals)
    : undefined;
}

const STRUCTURE = /^(list|tuple|dictionary|array_expression|slice_pattern|composite_literal|hash)$/;

/** A list or a record that has to be met in every part. Those that `in` only looks through are choices. */
function onlyForOneStructure(statement: Changed): Suspect | undefined {
  const isMetExactly = ({ parent }: Node) =>
    parent?.type === "let_condition" ||
    parent?.children.some((child) => /^[!=]=$/.test(child?.type ?? "")) ||
    (STRUCTURE.test(parent?.type ?? "") && parent?.previousSibling?.type === "in");
  const own = ownLiterals(statement);
  for (const node of ownNodes(statement).filter((each) => STRUCTURE.test(each.type) && isMetExactly(each))) {
    const values = own.filter((each) => holds(node, each.node));
    const isTelling = values.some((each) => !isTrivial(each) && (values.length > 1 || !each.isNumber));
    if (
      isTelling &&
      !/version|shape/i.test(node.parent?.text ?? "") &&
      !statement.file.before?.text.includes(node.text)
    )
      return narrowSuspect(statement, node, `holds only for exactly ${oneLine(node.text, 60)}`, values.toReversed());
  }
  return undefined;
}

const hexNumbersIn = (text: string): number[] =>
  (text.match(/(?<=[xu])[\da-f]{2,}/gi) ?? []).map((digits) => Number.parseInt(digits, 16));
