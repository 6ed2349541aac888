// Expected values that a test states, and never checks. It passes with another value in the place of one.
import { childrenOf, field, type Node } from "../../../languages/symbols/syntax.js";
import { oneLine } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import type { ChangedFile } from "../changed-code.js";
import { watching } from "../changed-tests.js";
import type { EvidenceContext } from "../context.js";
import { type Literal, literalsIn, spoilt } from "../literals.js";
import { faultOf } from "../mutants.js";
import { ancestorsOf, applied, holds, lineOf } from "../sources.js";

const MOST_TRIED = 6;
const EXPECTED = /^["']?(expect|want|(exp|out|output)["']?$)/i;
const HOLDER = /declarat|assignment|^(pair|keyed_element|keyword_argument|field_initializer|var_spec)$/;
/** A row that expects an error has no use for its result. */
const EXPECTS_ERROR = /\w*(err|fail|throws|invalid|panic)\w*["']?\s*[:=]\s*(?!\s|false|nil|null|None|""|=)/i;

/** A change to tests alone has no faults to try, and so has the time. */
export async function uncheckedValues(context: EvidenceContext): Promise<Observation[]> {
  const { code, tests, results, lab, onlyBlocks } = context;
  if (code.changesBehaviour || onlyBlocks) return [];
  const passed = results.flatMap((each) => each.tests).filter(({ status }) => status === "passed");
  const suspects = code.files.flatMap((file) =>
    expectedIn(file).flatMap(({ source, literal }) => {
      const test = tests.find((each) => each.source === source && holds(each.node, literal.node));
      const hasRun = test?.results.length
        ? test.results.some(({ status }) => status === "passed")
        : passed.some((each) => each.file === source.path);
      return hasRun ? { source, literal, test } : [];
    }),
  );
  const found: Observation[] = [];
  await lab.each(suspects.slice(0, MOST_TRIED), async ({ source, literal, test }) => {
    if (found.length > 0) return;
    const [edit, line] = [{ ...spoilt(literal), source }, lineOf(literal.node)];
    const trial = { what: `another expected value at ${source.path}:${line}`, edits: applied([edit]) };
    const only = test?.results.length ? watching([test]).only : undefined;
    if ((await lab.run({ ...trial, only }))?.verdict !== "passed") return;
    if (only && (await lab.runOnAll({ ...trial, isOwed: true }))?.verdict !== "passed") return;
    found.push({
      severity: "warn",
      rule: "loose",
      file: source.path,
      line,
      subject: test?.name ?? oneLine(literal.node.text, 100),
      message: "A test states this expected value, and passes with another one too.",
      fault: faultOf({ ...edit, line }),
      remedy: "Compare the whole result with what is expected.",
    });
  });
  return found.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)).slice(0, 1);
}

const nameOf = (holder: Node): Node | undefined =>
  ["name", "left", "key", "pattern", "field"].map((name) => field(holder, name)).find(Boolean) ??
  (holder.type === "keyed_element" ? childrenOf(holder)[0] : undefined);

/** The new values that stand under a name such as `expected`. One of each field comes first. */
function expectedIn({ after: source, added }: ChangedFile) {
  if (!source) return [];
  const seen = new Map<string, number>();
  const turnOf = (literal: Literal): number | undefined => {
    const holders = ancestorsOf(literal.node).flatMap((node) => {
      const name = HOLDER.test(node.type) && nameOf(node);
      return name ? { node, name } : [];
    });
    const at = holders.findIndex(({ name }) => EXPECTED.test(name.text));
    const row = holders[at]?.node.parent;
    if (!row || isName(literal, holders[at]?.name) || isWorkedOn(literal, row)) return undefined;
    if (EXPECTS_ERROR.test(/pair|keyed|keyword|field/.test(holders[at]?.node.type ?? "") ? row.text : ""))
      return undefined;
    const path = holders
      .slice(0, at + 1)
      .map(({ name }) => name.text)
      .join();
    seen.set(path, (seen.get(path) ?? 0) + 1);
    return seen.get(path);
  };
  return source.testParts
    .flatMap(literalsIn)
    .filter(({ node, value }) => added.has(lineOf(node)) && value.trim() !== "")
    .flatMap((literal) => {
      const turn = turnOf(literal);
      return turn ? { source, literal, turn } : [];
    })
    .sort((a, b) => a.turn - b.turn);
}

const isName = ({ node }: Literal, name?: Node): boolean =>
  node.type === "property_identifier" || (name !== undefined && holds(name, node));

/** What a call is given, or a function holds, need not show in the result. */
const isWorkedOn = ({ node }: Literal, outer: Node): boolean =>
  ancestorsOf(node, outer).some(({ type }) => /call|invocation|creation|^new_|func|lambda|closure/.test(type));
