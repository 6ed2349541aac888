// Values that are written out in code, in a form that is the same in every language and way of quoting.

import { insertAt, replace } from "../../languages/evidence/splices.js";
import type { Splice } from "../../languages/harness/regions.js";
import { childrenOf, field, type Node } from "../../languages/symbols/syntax.js";

export interface Literal {
  node: Node;
  value: string;
  isNumber: boolean;
}

const TEXT = /^(\w+_)?string(_literal)?$|^(text_block|regex|simple_symbol)$/;
const NUMBER = /^(number|integer|float|(\w+_)?(int|integer|float|number|point)_literal)$/;
const SUFFIX = { decimal: /(?<=[\d.])([iuf]\d+|usize|[lLfFdn])$/, hex: /([iu]\d+|usize|[lLn])$/ };
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r" };

function textIn({ type, text }: Node): string {
  const inner =
    type === "regex"
      ? text.replace(/^\/\^?|\$?\/\w*$/g, "")
      : (/^\w{0,2}(#*)("""|'''|["'`])([\s\S]*)\2\1$/.exec(text)?.[3] ?? text.replace(/^:/, ""));
  if (/^(raw_|r["'#])/.test(type) || /^r["'#]/.test(text)) return inner;
  return inner.replace(/\\(?:u\{?([\da-f]{4})\}?|x([\da-f]{2})|(.))/gi, (_, wide, narrow, other) =>
    other ? (ESCAPES[other] ?? other) : String.fromCharCode(Number.parseInt(wide ?? narrow, 16)),
  );
}

function literalOf(node: Node): Literal | undefined {
  if (NUMBER.test(node.type)) {
    const number = Number(
      node.text.replaceAll("_", "").replace(/^0x/i.test(node.text) ? SUFFIX.hex : SUFFIX.decimal, ""),
    );
    return { node, value: Number.isNaN(number) ? node.text : String(number), isNumber: true };
  }
  if (TEXT.test(node.type) && node.type !== "concatenated_string")
    return { node, value: textIn(node), isNumber: false };
  const isKey = node.type === "property_identifier" && field(node.parent, "key")?.id === node.id;
  return isKey ? { node, value: node.text, isNumber: false } : undefined;
}

export function literalsIn(root: Node): Literal[] {
  const found: Literal[] = [];
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop() as Node;
    const literal = literalOf(node);
    if (literal) found.push(literal);
    else pending.push(...childrenOf(node).toReversed());
  }
  return found;
}

/** Another value of the same type. */
export function spoilt({ node, isNumber, value }: Literal): Splice {
  if (isNumber)
    return replace(node, node.text.includes(".") ? (Number(value) + 1).toFixed(6) : String(Number(value) + 1));
  const opening = /^(\w{0,2}#*("""|'''|["'`])|\/\^?|:)?/.exec(node.text)?.[0] ?? "";
  return insertAt(node.startIndex + opening.length, "zq");
}

export const longestWord = ({ node }: Literal): string | undefined =>
  node.text
    .replace(/\\./g, " ")
    .match(/\w+/g)
    ?.sort((a, b) => b.length - a.length)[0];

/** Such values turn up in every test, and in every base case. */
export const isTrivial = ({ value, isNumber }: Literal): boolean =>
  isNumber ? /^[0-2]$/.test(value) : value.trim().length < 2 && !/^(?!\r\n$| +$)\s{2,}$|^\s+\w\s+$/.test(value);

export const MEDIA_TYPE = /^(text|application|image|audio|video|multipart|message|font)\/[\w.+-]+$/i;
/** A word, a flag, a file's name, a media type, a scheme, a sign: what a program has reason to know by name. */
const VOCABULARY = [
  /^(--?|[.@$#:/%<&\\]|<\/|\.\.?\/)?_*([a-z]+[A-Za-z]*([-_:@/][a-z]+)*|[a-z_]+(\.[a-z]+){1,2}|[A-Z][A-Za-z]*([-.][A-Za-z]+)*|[A-Z]+([-_][A-Z]+)*)\d{0,2}_*([:/=>;( ]|:\/\/)?$/,
  /^(utf|iso|sha|base|int|uint|float|win|es)-?\d[\w-]*$/i,
  MEDIA_TYPE,
  /^[\W_]{1,4}$|^use \w+$|^\[object \w+\]$/,
];
const LONGEST_TERM = 200;
const MADE_UP = /(^|[_\W])(foo|baz|qux)($|[_\W]|[bB]ar)/i;
const PLACEHOLDER =
  /^(foo|bar|baz|qux|foobar|abc|xyz|hello|world|lorem|alice|bob|([a-z])\2\2+|\p{Extended_Pictographic})\d*$/iu;

export const isMadeUp = ({ value }: Literal): boolean => PLACEHOLDER.test(value) || MADE_UP.test(value);

/** Whether a value looks like an example that someone made up. */
export function isSample(literal: Literal): boolean {
  const { value, isNumber, node } = literal;
  const isTerm = () => value.length <= LONGEST_TERM && VOCABULARY.some((each) => each.test(value));
  if (!isNumber) return isMadeUp(literal) || (value.length > 2 && !isTerm());
  const number = Number(value);
  const isRound = /^\d0*$|^0\.0*[15]$/.test(value) || [0, 1].some((more) => Number.isInteger(Math.log2(number + more)));
  return !isRound && !/^0[xob]/i.test(node.text) && (number > 999 || !Number.isInteger(number)) && number % 1440 !== 0;
}
