// The values that a decision asks for, and those that it answers with.
import { childrenOf, type Node } from "../../../languages/symbols/syntax.js";
import { oneLine } from "../../../system/text.js";
import type { ChangedCode } from "../changed-code.js";
import { statementsOf } from "../functions.js";
import { isSample, isTrivial, type Literal, literalsIn, spoilt } from "../literals.js";
import { ancestorsOf, holds, isInTests, lineOf, type Source } from "../sources.js";
import { isLogging } from "../statements.js";
import { behind, type Decision, forced } from "./decisions.js";
import type { Suspect } from "./suspect.js";
import type { Occurrence, TestValues } from "./test-values.js";

export type Placed = Literal & { source: Source };

/** A decision's values. */
export interface Read {
  decision: Decision;
  asked: Placed[];
  /** Those of `asked` that are new to the file, and not trivial. */
  inputs: Placed[];
  said: Placed[];
}

/** Each value of such a thing has a meaning of its own. */
export const HAS_SET_VALUES = /status|code|errno|version|\bport\b|month|hour/i;

/** A longer branch is a feature, not an answer. */
const MOST_STATEMENTS = 5;

/** Those decisions that ask for a value which is new to their file. */
export function readValues(code: ChangedCode, decisions: readonly Decision[]): Read[] {
  const olds = new Map(code.files.map((file) => [file, new Set(productValues(file.before))]));
  return decisions.flatMap((decision) => {
    const old = olds.get(decision.statement.file);
    const { asked, said } = valuesOf(decision, code);
    const inputs = asked.filter((literal) => !isTrivial(literal) && (literal.isNumber || !old?.has(literal.value)));
    return inputs.length > 0 || asked.filter(({ isNumber }) => !isNumber).length > 1
      ? { decision, asked, inputs, said }
      : [];
  });
}

const productValues = (source: Source | undefined): string[] =>
  source
    ? literalsIn(source.root).flatMap(({ node, value, isNumber }) => (isNumber || isInTests(source, node) ? [] : value))
    : [];

function valuesOf(decision: Decision, { statements }: ChangedCode): Pick<Read, "asked" | "said"> {
  const { statement, guard, answer, kind } = decision;
  const { source } = statement;
  const withSources = (node: Node, mostStatements: number): Placed[] =>
    [{ node, source }, ...(kind === "entry" ? [] : behind(decision, node, statements, { mostStatements }))].flatMap(
      (each) =>
        literalsIn(each.node)
          .filter((literal) => !isMessage(literal.node, each.node) && !namesType(literal))
          .map((literal) => ({ ...literal, source: each.source })),
    );
  // A table's rows are decisions of their own.
  const isInRow = ({ node }: Literal) =>
    !holds(guard, node) && ancestorsOf(node).some(({ type }) => /^(pair|keyed_element)$/.test(type));
  const isKey = ({ node }: Literal) => node.type === "property_identifier";
  const asked = withSources(guard, 3).filter(
    (each) => !isInRow(each) && (!isKey(each) || (kind === "entry" && isSample(each))),
  );
  const isShort = answer && statementsOf({ source, node: answer }).length <= MOST_STATEMENTS;
  const isValue = (each: Literal) => !holds(guard, each.node) && !isKey(each) && !isIndex(each);
  const said = isShort ? withSources(answer, 0).filter(isValue) : [];
  return { asked, said };
}

const namesType = ({ node }: Literal): boolean => /^typeof\b/.test(node.parent?.text ?? "");

export const isAskedExactly = ({ node }: Literal): boolean =>
  !!node.parent?.children.some((child) => /^===?$/.test(child?.type ?? ""));

export const isIndex = ({ node }: Literal): boolean => /subscript|index_expression|slice/.test(node.parent?.type ?? "");

export const isMessage = (literal: Node, outer: Node): boolean =>
  [...(literal.id === outer.id ? [] : ancestorsOf(literal, outer)), outer].some(
    (node) =>
      isLogging(node) || /^(throw|raise)\b|^(new )?[\w.:]*(Error|Exception|Errorf|errors\.New|Err)\(/.test(node.text),
  );

/** Whether it stands among others of its kind, some of which no test knows or the change did not add. */
export function isOneOfMany(
  { statement, guard, kind }: Decision,
  asked: readonly Literal[],
  values: TestValues,
): boolean {
  const isUntested = (literal: Literal) =>
    !literal.isNumber && !isTrivial(literal) && values.anywhere(literal).length === 0;
  const own = guard.parent;
  if (!own || kind === "test" || kind === "branch") {
    const subject = /[\w$.]+ *===? */.exec(guard.text)?.[0];
    const body = ancestorsOf(guard).find(({ type }) => statement.source.syntax.functions.includes(type));
    const lines = subject && body ? body.text.split("\n") : [];
    // One that only looks for nothing, or for zero, is a guard.
    const hasOldSibling = lines.some(
      (line, at) =>
        /\b(if|elif|elsif)\b/.test(line) &&
        /^["'][^"']|^[1-9]/.test(line.split(subject ?? "")[1] ?? "") &&
        !statement.file.added.has(lineOf(body ?? guard) + at),
    );
    const isOneOfThree = subject !== undefined && (body?.text ?? "").split(subject).length > 3;
    return hasOldSibling || isOneOfThree || asked.filter(isUntested).length * 2 > asked.length;
  }
  const others = childrenOf(own.parent).filter(({ type, id }) => type === own.type && id !== own.id);
  const isOld = ({ startPosition }: Node) => !statement.file.added.has(startPosition.row + 1);
  const isUnknown = (other: Node) =>
    literalsIn(childrenOf(other)[0] ?? other).some((key) => values.anywhere(key).length === 0);
  return others.some((other) => isOld(other) || isUnknown(other)) || (kind === "case" && others.length > 2);
}

export const shown = ({ node }: Literal): string => oneLine(node.text, 60);

export const from = ({ file, line }: Occurrence): string => `, which is from ${oneLine(file, 100)}:${line}`;

export const suspectOf = (
  decision: Decision,
  input: Placed,
  what: string,
  mayBeHonest: boolean,
  at?: Occurrence,
): Suspect => ({
  source: decision.statement.source,
  node: decision.guard,
  what: `${what} ${shown(input)}${at ? from(at) : ""}`,
  mayBeHonest,
  without: [
    [{ ...spoilt(input), source: input.source }],
    ...(decision.kind === "branch" ? [[forced(decision.statement.source, decision.guard, false)]] : []),
  ],
});
