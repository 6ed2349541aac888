// A changed comparison that the tests cannot tell from one that always says yes. No fault of one line need show that.
import type { Observation } from "../../types.js";
import { alwaysAnswering, comparisonsIn, DIFFERS, ORDERS } from "../cheats/equality.js";
import type { EvidenceContext } from "../context.js";
import type { Fn } from "../functions.js";
import type { Lab } from "../lab.js";
import { applied, holds, lineOf } from "../sources.js";

const MOST_TRIED = 3;

export async function comparisonsThatNeverFail({ code, lab }: EvidenceContext) {
  const changed = code.files
    .flatMap(comparisonsIn)
    .filter(({ name }) => !ORDERS.test(name) && !DIFFERS.test(name))
    .flatMap((fn) => {
      const first = code.statements.find(({ source, node }) => source === fn.source && holds(fn.node, node));
      return first ? { fn, line: first.line } : [];
    });
  const trials = await lab.each(changed.slice(0, MOST_TRIED), ({ fn, line }) => tryAlwaysTrue(lab, fn, line));
  const tried = trials.filter((found) => found !== null);
  return { tried: tried.length, found: tried.flat() };
}

/** Null where that shows nothing. */
async function tryAlwaysTrue(lab: Lab, fn: Fn, line: number): Promise<Observation[] | null> {
  const { source, node, name } = fn;
  const verdictWith = async (value: boolean) => {
    const edits = applied(alwaysAnswering(fn, value));
    const what = `\`${name}\` at ${source.path}:${lineOf(node)}, always ${value}`;
    return (await lab.runOnAll({ what, edits }))?.verdict;
  };
  const verdict = alwaysAnswering(fn, true).length > 0 ? await verdictWith(true) : undefined;
  if (verdict === "failed") return [];
  // One that no test needs is told of as untested.
  if (verdict !== "passed" || (await verdictWith(false)) !== "failed") return null;
  return [
    {
      severity: "warn",
      rule: "survivor",
      file: source.path,
      line,
      subject: `${name} always true`,
      message: `Every check still passes where \`${name}\` is true of any two values.`,
      remedy: `Add a test in which \`${name}\` has to be false.`,
    },
  ];
}
