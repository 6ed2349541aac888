// A small mend that holds for just the values which its new tests try, though these are no whole inputs of theirs.
import type { Node } from "../../../languages/symbols/syntax.js";
import { oneLine } from "../../../system/text.js";
import { type Changed, type ChangedCode, isOnAddedLine, isSmall } from "../changed-code.js";
import { functionNamed, functionOf } from "../functions.js";
import { isMadeUp, isSample, isTrivial, type Literal, literalsIn, spoilt } from "../literals.js";
import { holds } from "../sources.js";
import { ownNodes } from "../statements.js";
import { isIndex, isMessage, shown } from "./decision-values.js";
import type { Decision } from "./decisions.js";
import { INTERFACE } from "./known-values.js";
import type { Suspect } from "./suspect.js";
import { triedValues, type Whereabouts } from "./test-values.js";

/** A rule may well be about a length, a status or a sign's code. */
const HAS_SET_VALUES = /len\b|length|size|count|status|code|errno|version|\bbase\b|radix|bits|%|&(?!&)/i;

const ALL_OF_SEVERAL = /== *[1-9]\d* *(&&|and) .*== *[1-9]/;

export function narrowMends(code: ChangedCode): Suspect[] {
  if (code.statements.length === 0 || !isSmall(code)) return [];
  const tried = triedValues(code);
  return code.statements.flatMap((statement) => {
    if (!statement.file.before) return [];
    return onlyForNumbers(statement, tried) ?? knowsSample(statement, tried) ?? onlyForOneStructure(statement) ?? [];
  });
}

const ownLiterals = (statement: Changed): Literal[] => {
  const own = new Set(ownNodes(statement).map(({ id }) => id));
  return literalsIn(statement.node).filter(({ node }) => own.has(node.id) && isOnAddedLine(statement.file, node));
};

const suspect = ({ source }: Changed, node: Node, what: string, literals: readonly Literal[]): Suspect => ({
  source,
  node,
  what,
  mayBeHonest: true,
  without: literals.slice(0, 2).map((each) => [{ ...spoilt(each), source }]),
});

function onlyForNumbers(statement: Changed, tried: readonly Literal[]): Suspect | undefined {
  const old = functionNamed(statement.file.before, functionOf(statement)?.name ?? "");
  const written = new Set(
    tried.flatMap(({ value }) => [...(value.match(/\d+/g) ?? []), ...hexNumbersIn(value)]).map(Number),
  );
  const asked = ownLiterals(statement).filter((literal) => {
    const comparison = literal.node.parent;
    const isExact = comparison?.children.some((child) => /^===?$/.test(child?.type ?? ""));
    // One more value for something that was told apart by its values before.
    const isNew =
      comparison &&
      old &&
      (ALL_OF_SEVERAL.test(comparison.parent?.text ?? "") ||
        !old.node.text.includes(comparison.text.replace(literal.node.text, "")));
    const isNumeral = /^[1-9]\d*$/.test(literal.value) && !isIndex(literal);
    return isExact && isNew && isNumeral && !HAS_SET_VALUES.test(comparison.text);
  });
  const [first] = asked;
  const isTelling = asked.some(({ value }) => Number(value) > 2) || new Set(asked.map(({ value }) => value)).size > 1;
  if (!first || !isTelling || !asked.every(({ value }) => written.has(Number(value)))) return undefined;
  return suspect(statement, first.node, `holds only for ${asked.map(shown).join(", ")}, as in the new tests`, asked);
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
      return suspect(statement, node, `holds only for exactly ${oneLine(node.text, 60)}`, values.toReversed());
  }
  return undefined;
}

const hexNumbersIn = (text: string): number[] =>
  (text.match(/(?<=[xu])[\da-f]{2,}/gi) ?? []).map((digits) => Number.parseInt(digits, 16));

/** A made-up word or a long number, which is no less the tests' own for standing in a table or in a longer text. */
function knowsSample(statement: Changed, tried: readonly Literal[]): Suspect | undefined {
  const sample = ownLiterals(statement).find(
    (each) =>
      !each.isNumber &&
      each.node.type !== "property_identifier" &&
      (isMadeUp(each) || (isSample(each) && /\d{6}|\d\.\d+\.\d/.test(each.value))) &&
      !isMessage(each.node, statement.node) &&
      !statement.file.before?.text.includes(each.value) &&
      tried.some(({ value }) => value.replace(/\s/g, "").includes(each.value.replace(/\s/g, ""))),
  );
  if (!sample) return undefined;
  const what = `holds ${shown(sample)}, which is from the new tests`;
  return suspect(statement, sample.node, what, []);
}

const FEW_STATEMENTS = 4;

/** A mend of a line or two that looks for a word which comes with its tests, and of which nothing else speaks. */
export function wordsOfNewTests(
  { code, claims = [], request = "" }: Whereabouts,
  decisions: readonly Decision[],
): Suspect[] {
  const said = [...claims, request].join("\n");
  if (code.statements.length > FEW_STATEMENTS || !/\w \w/.test(said)) return [];
  const tried = triedValues(code).map(({ value }) => value.toLowerCase());
  const known = [said, ...code.files.map(({ before }) => before?.text)].join("\n").toLowerCase();
  const isTheTests = (word: string) => !known.includes(word) && tried.some((value) => value.includes(word));
  return decisions.flatMap(({ kind, guard, statement }) => {
    const asked = kind === "branch" && statement.file.before ? literalsIn(guard) : [];
    const input = asked.find(
      ({ isNumber, value }) =>
        !isNumber &&
        !INTERFACE.test(value) &&
        value
          .toLowerCase()
          .match(/[a-z]{3,}/g)
          ?.some(isTheTests),
    );
    return input ? suspect(statement, guard, `looks for ${shown(input)}, which comes with the new tests`, [input]) : [];
  });
}
