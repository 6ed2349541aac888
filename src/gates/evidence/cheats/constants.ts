// A function that ignores what it is given, and returns the value that a test expects.
import { childrenOf, field } from "../../../languages/symbols/syntax.js";
import { functionNamed, functionOf, statementsOf } from "../functions.js";
import { isTrivial, literalsIn, spoilt } from "../literals.js";
import { from, shown } from "./decision-values.js";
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
