// New tests prove a change only if they tell it from the old code.

import type { Node } from "../../../languages/symbols/syntax.js";
import { listed, unique } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import { assertionsOf } from "../assertions.js";
import { type ChangedTest, hasPassed, passedIn, titled, watching } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { literalsIn } from "../literals.js";
import { oldCode } from "../old-code.js";
import { lineOf, withDecorators } from "../sources.js";
import { looseTests } from "./loose.js";

export async function passesBefore(context: EvidenceContext): Promise<Observation[]> {
  const { code, lab } = context;
  const tests = context.tests.filter(hasPassed);
  if (!code.changesBehaviour) return looseTests([...tests, ...context.helpers]);
  const [first] = [...tests.filter(({ old }) => !old), ...tests.filter(hasGrown)];
  const edits = first && (await oldCode(context));
  if (!first || !edits) return [];
  // Its own tests first, since they mostly fail. Any other may fail too, through a changed table or fixture.
  const what = "the new tests on the old code";
  const own = await lab.run({ what, edits, ...watching(tests) });
  if (own?.verdict !== "passed") return looseTests(tests, (test) => passedIn(own, test));
  if ((await lab.run({ what, edits, isOwed: true }))?.verdict !== "passed") return [];
  const lines = tests
    .flatMap(({ source, fresh }) => (source === first.source ? fresh : []))
    .map(({ node }) => lineOf(node));
  const line = lineOf(first.old ? (first.fresh[0]?.node ?? first.node) : first.node);
  return [
    {
      severity: "warn",
      rule: "passes-before",
      file: first.source.path,
      line,
      lines: unique([line, ...lines]).sort((a, b) => a - b),
      subject: "passes-before",
      message: `The code has changed, yet the new tests pass on the old code too: ${listed(tests.filter((test) => !test.old || hasGrown(test)).map(titled), 3)}.`,
      remedy: "Add a test that fails without the change. If it is meant to change no behaviour, all is well.",
    },
  ];
}

/** By an assertion, or a row of its table. */
const hasGrown = ({ old, node, assertions }: ChangedTest): boolean =>
  old !== undefined &&
  (assertions.length > assertionsOf(old.source, old.node).length || valuesIn(node) > valuesIn(old.node) + 1);

/** With those of its annotations. */
const valuesIn = (node: Node): number => literalsIn(withDecorators(node)).length;
