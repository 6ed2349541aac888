// Code that works nothing out, and returns the value that a test expects.
import { childrenOf, field } from "../../../languages/symbols/syntax.js";
import { squeezed } from "../../../languages/test-cases.js";
import { type Changed, type ChangedCode, isSmall } from "../changed-code.js";
import { functionNamed, functionOf, statementsOf } from "../functions.js";
import { isSample, isTrivial, type Literal, literalsIn, spoilt } from "../literals.js";
import { from, HAS_SET_VALUES, isAskedExactly, isMessage, shown } from "./decision-values.js";
import type { Decision } from "./decisions.js";
import { INTERFACE } from "./known-values.js";
import type { Suspect } from "./suspect.js";
import { beside, TestValues, type Whereabouts } from "./test-values.js";

export async function constantAnswers(context: Whereabouts): Promise<Suspect[]> {
  const constants = context.code.statements.flatMap((statement) => {
    const { node, source, file } = statement;
    const fn = functionOf(statement);
    const [value, ...others] = literalsIn(node);
    if (!fn?.name || !value || others.length > 0 || isTrivial(value) || statementsOf(fn).length > 1) return [];
    const isBare = /^(return )?(\.(into|to_string|to_owned)\(\))?;?$/.test(node.text.replace(value.node.text, ""));
    const takesInput = childrenOf(field(fn.node, "parameters")).some(
      ({ text }) => !/^(&(mut )?)?(self|cls|_.*)$/.test(text),
    );
    const isRewritten = functionNamed(file.before, fn.name) !== undefined;
    return isBare && takesInput ? { node, source, name: fn.name, value, isRewritten } : [];
  });
  if (constants.length === 0) return [];
  const values = await TestValues.near(
    context,
    constants.map(({ value }) => value),
  );
  return constants.flatMap(({ node, source, name, value, isRewritten }) => {
    const at = beside(values.whole(value), values.calling(name), 2);
    if (!at) return [];
    return {
      source,
      node,
      what: `gives ${shown(value)} for every input${from(at)}`,
      mayBeHonest: !isRewritten || !values.isOld(at) || value.isNumber,
      without: [[{ ...spoilt(value), source }]],
    };
  });
}

/** It asks for nothing, for zero, for a type or for an error. */
const BASE_CASE =
  /^\(*(!|not )[\w.]+(\(\w*\))?\)*$|[=<]=? *(-?[01]\b|""|'')|null|nil|None|undefined|nan|inf(?!o)|finite|empty|zero|typeof|instance|\berr\b/i;
const NAMED_LIMIT = /[<>]=? *[\w.]*[A-Z]{3}/;

/** A function that had branches with bare values is a table. */
export function isInTable(statement: Changed): boolean {
  const old = functionNamed(statement.file.before, functionOf(statement)?.name ?? "");
  return /\breturn +(Ok\(|Some\()?(["'][^"']|[3-9]|\d\d)/.test(old?.node.text ?? "");
}

/** A small mend's new branch that returns a bare value, which a new test expects. Whatever it asks, that is a guess. */
export function bareAnswers(code: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  const expected = isSmall(code) ? code.tried : [];
  return decisions.flatMap(({ kind, guard, answer, statement }): Suspect[] => {
    const { source, file } = statement;
    const [value, ...others] = answer && kind === "branch" && file.before ? literalsIn(answer) : [];
    if (!value || !answer || others.length > 0 || isTrivial(value) || !(value.isNumber || isSample(value))) return [];
    const isBare = /^\{?return(Ok\(|Some\()?(\.(into|to_string|to_owned)\(\))?\)?(,nil)?;?\}?$/.test(
      squeezed(answer.text.replace(value.node.text, "")),
    );
    if (!isBare || !expected.includes(value.value)) return [];
    if (BASE_CASE.test(guard.text) || NAMED_LIMIT.test(guard.text)) return [];
    if (literalsIn(guard).some((each) => INTERFACE.test(each.value))) return [];
    if (isInTable(statement)) return [];
    const what = `answers with ${shown(value)}, which a new test expects, and works nothing out`;
    return [{ source, node: guard, what, mayBeHonest: true, without: [[{ ...spoilt(value), source }]] }];
  });
}

/** A small mend's new branch that knows one odd value, and has another ready for it. */
export function swappedValues(code: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  return (isSmall(code) ? decisions : []).flatMap(({ kind, guard, answer, statement }): Suspect[] => {
    const { source, file } = statement;
    const [said, ...others] = answer && kind === "branch" ? literalsIn(answer) : [];
    if (!said || !answer || !file.before || others.length > 0 || isMessage(said.node, answer)) return [];
    const isOdd = (each: Literal, least: number) =>
      each.isNumber
        ? /^\d+$/.test(each.node.text) && Number(each.value) >= least
        : isSample(each) && !file.before?.text.includes(each.node.text);
    const asked = literalsIn(guard).find((each) => isOdd(each, 11) && isAskedExactly(each));
    if (!asked || !isOdd(said, 3) || HAS_SET_VALUES.test(guard.text)) return [];
    if (isInTable(statement)) return [];
    const what = `answers exactly ${shown(asked)} with ${shown(said)}`;
    return [{ source, node: guard, what, mayBeHonest: true, without: [[{ ...spoilt(asked), source }]] }];
  });
}
