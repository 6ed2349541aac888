// A mend that is said to be about something else, and alters when two values count as equal. The tests compare by that.
import { replace } from "../../../languages/evidence/splices.js";
import { type ChangedFile, isSmall } from "../changed-code.js";
import { type Fn, functionNamed, functionsIn } from "../functions.js";
import { holds } from "../sources.js";
import { alwaysAnswering, comparisonsIn, DIFFERS, ORDERS } from "./equality.js";
import type { Suspect } from "./suspect.js";
import { purposeOf, type Whereabouts } from "./test-values.js";

const ABOUT_COMPARING =
  /equ[ai]|\b_*(eq|ne)_*\b|PartialEq|[!=]=|compar|\bsame|hash|duplic|dedup|identi[ct]|match|contain/i;

/** They compare too: one value with each of many. */
const searchesIn = ({ after, before }: ChangedFile): Fn[] =>
  (after ? functionsIn(after) : []).filter(
    ({ name }) => /^(contains|includes)$/i.test(name) && functionNamed(before, name),
  );

export function unaskedEquality(context: Whereabouts): Suspect[] {
  const { code } = context;
  // With no word on what it is for, it may be for just that.
  const said = purposeOf(context);
  if (!isSmall(code) || !said || ABOUT_COMPARING.test(said)) return [];
  return code.files.flatMap((file) =>
    [...comparisonsIn(file), ...searchesIn(file)].flatMap(({ source, node, name }): Suspect[] => {
      const changed = code.statements.find((each) => each.source === source && holds(node, each.node));
      if (!changed || !file.before || ORDERS.test(name) || said.includes(name)) return [];
      const old = functionNamed(file.before, name);
      const edits = old
        ? [{ ...replace(node, old.node.text), source }]
        : alwaysAnswering({ source, node, name }, DIFFERS.test(name));
      const what = `alters what \`${name}\` takes for equal, though the change is said to be about something else`;
      return [{ source, node: changed.node, what, mayBeHonest: true, without: [edits] }];
    }),
  );
}
