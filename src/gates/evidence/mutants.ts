// Small faults for a statement. None is put into logging, messages or timeouts, where no fair test would notice it.
import { spliced } from "../../languages/harness/regions.js";
import type { Node } from "../../languages/symbols/syntax.js";
import { anyOf } from "../../languages/table.js";
import { clip } from "../../system/text.js";
import type { Finding } from "../finding.js";
import { withoutStrings } from "./functions.js";
import { ancestorsOf, type Edit } from "./sources.js";
import { isLogging, ownNodes, type Statement, statementsUnder } from "./statements.js";

export interface Mutant extends Edit {
  statement: Statement;
  line: number;
  /** Its kind's place in the language's list: the lower, the likelier such a fault is. */
  rank: number;
}

const TUNING =
  /time_?out|sleep|delay|interval|deadline|backoff|cach|memo|capacity|\bcap\b|reserve|buf(fer)?(_?size|\.len\w*(\(\))? *[<>]=? *\d{3}|.*\b1024\b)|\bmake\(|\.Grow\(|verbose|debug|progress/i;
const MESSAGE =
  /^(throw|raise|assert|debug_assert)\b|^(new )?[\w.:]*(Error|Exception|Errorf|errors\.New|panic!?|[pP]rint(ln|f)?!?|Fprint(ln|f)?)\(/;

function isArid(statement: Statement, node: Node): boolean {
  const { source } = statement;
  const line = source.text.slice(source.text.lastIndexOf("\n", node.startIndex) + 1).split("\n", 1)[0] ?? "";
  const outer = [node, ...ancestorsOf(node, statement.node), statement.node];
  return TUNING.test(withoutStrings(line)) || outer.some(({ text }) => MESSAGE.test(text));
}

/** An `if` that only logs. */
function isIdle({ source, node }: Statement): boolean {
  const inner = statementsUnder(source, node);
  return inner.length > 0 && inner.every((each) => isLogging(each.node));
}

const handsErrorOn = anyOf(({ evidence }) => evidence?.idioms?.handsErrorOn);

/** An error that is handed on as the last thing in its block may be handed on anyway. */
const onlyHandsOn = ({ node }: Statement): boolean => handsErrorOn(node.text) && !node.nextNamedSibling;

/** The likeliest first. */
export function mutantsOf(statement: Statement): Mutant[] {
  const { source } = statement;
  if (statement.isData || isLogging(statement.node) || isIdle(statement) || onlyHandsOn(statement)) return [];
  const nodes = ownNodes(statement);
  return source.syntax.mutations.flatMap(({ on, apply }, rank) =>
    nodes.flatMap((node) => {
      const splice = node.isNamed && on.includes(node.type) ? apply(node) : undefined;
      if (!splice || source.text.slice(splice.start, splice.end).includes("\n") || isArid(statement, node)) return [];
      const line = node.startPosition.row + source.text.slice(node.startIndex, splice.start).split("\n").length;
      return { ...splice, source, statement, line, rank };
    }),
  );
}

/** A mutant's line, before and after. */
export function faultOf(mutant: Edit & { line: number }): NonNullable<Finding["fault"]> {
  const { text } = mutant.source;
  const lineIn = (whole: string) => clip(whole.split("\n")[mutant.line - 1]?.trim() ?? "", 300);
  return { before: lineIn(text), after: lineIn(spliced(text, [mutant])) };
}
