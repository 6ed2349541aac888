// How a result gets from the code under test to an assertion, and what is done to it on the way.
import { codeOf, descendants, field, type Node } from "../../languages/symbols/syntax.js";
import { unique } from "../../system/text.js";
import { wordsOf } from "../tamper/test-history.js";
import { callsIn, functionsIn, withoutStrings } from "./functions.js";
import { isInTests, type Source } from "./sources.js";
import { statementsUnder } from "./statements.js";

/** A statement that gives some variables a value, or alters the one that they have. */
export interface Step {
  node: Node;
  names: string[];
  /** Without its strings. */
  value: string;
}

export interface Flow {
  /** The calls that it comes from. With none, it is a value that the test states. */
  origins: string[];
  /** What is done to their result that makes different results look alike. */
  losses: string[];
  steps: Step[];
}

const LOSSY =
  /^(r?[rR]eplace\w*|g?sub|(to_?(ascii_)?|To)?([lL]ow|[uU]pp)er(_?[cC]ase)?|casefold|downcase|[sS]ort\w*|toSorted|(frozen|Hash|Tree|BTree)?[sS]et|dedup|uniq|[rR]ound|[fF]loor|ceil|trunc\w*|toFixed|[aA]bs|slice|substr\w*|take|zip|[lr]?strip\w*|remove(pre|suf)fix|[tT]rim\w*|r?[sS]plit\w*|partition|Fields|[jJ]oin|filter|retain|normalize|unwrap_or\w*|getOrDefault|orElse|bool|Boolean|int|Number|len|size|count|keys|min|max|del|delete)$/;
/** They hand a value on as it is, or they assert on it. */
const NEUTRAL =
  /[aA]ssert|^[eE]xpect|[eE]qual|^(eq|ok|[iI]s|be|eql|to(Be|Have|Match|Contain|Throw|String|List|Array)\w*|is(Not|True|False|Null|Empty|In|Same)\w*|isinstance|str|string|String|repr|list|tuple|dict|Array|from|of|asList|stringify|dumps|Sprintf?|byte|vec|Some|Ok|unwrap\w*|as_\w+|to_(string|owned|vec)|into\w*|iter|collect|clone|map|forEach|then|get|all|any|some|every|Diff|range|enumerate|items|values|[cC]ontains?|includes?|Has\w+fix|(start|end)s_?[wW]ith|True|False|make|append|push|(Must)?[cC]ompile|entries|fromEntries|chars)$/;
const ASKS_FOR_PART = /\b([cC]ontains|includes|Has\w+fix|(start|end)s_?[wW]ith|EqualFold)(?=\()/g;
const SIZE = /\.(length|size)\b(?!\()/;
const SLICE = /[\w)\]]\[[^\][]*(:|\.\.)[^\][]*\]/;
const IN_PLACE = /^(del|delete)\b|^(sort|slices|Collections|Arrays)\.\w+\(|^[\w.]+\.(sort\w*|dedup|retain)\(/;
const ASSIGNING =
  /declarator$|assignment|^(short_var_declaration|var_spec|let_declaration|let_condition|range_clause|for_\w+|enhanced_for_statement)$/;
const MOST_STEPS = 12;

export const isLoss = (way: string): boolean => LOSSY.test(way);
export const isAboutSize = (loss: string): boolean => /^(len|length|size|count|keys)$/.test(loss);

export class Flows {
  readonly steps: Step[];
  /** The test file's own functions that lose something of what they are given. */
  private readonly tidiers: Map<string, string[]>;

  constructor(source: Source, test: Node) {
    this.steps = stepsIn(source, test);
    this.tidiers = tidiersIn(source);
  }

  /** `code` is without its strings, and stands at `offset`. */
  of(code: string, offset: number, seen = new Set<Step>()): Flow {
    const isSubject = (name: string) => !LOSSY.test(name) && !NEUTRAL.test(name) && !this.tidiers.has(name);
    const visible = withoutInputs(code, isSubject);
    const steps = [...wordsOf(visible.replace(/\.\w+/g, ""))].flatMap((word) => {
      const step = this.steps.findLast(({ node, names }) => node.startIndex < offset && names.includes(word));
      return step && !seen.has(step) && seen.size < MOST_STEPS && seen.add(step) ? step : [];
    });
    const earlier = steps.map((step) => this.of(step.value, step.node.startIndex, seen));
    const calls = callsIn(visible);
    // A helper is handed the result.
    const handed = steps.length > 0 ? [] : (visible.match(/(?<!\.)\b(got|actual|result)\w*/g) ?? []);
    const origins = unique([...calls.filter(isSubject), ...handed, ...earlier.flatMap((flow) => flow.origins)]);
    const own = [...lossesIn(visible), ...calls.flatMap((name) => this.tidiers.get(name) ?? [])];
    return {
      origins,
      losses: unique([...(origins.length > 0 ? own : []), ...earlier.flatMap((flow) => flow.losses)]),
      steps: [...steps, ...earlier.flatMap((flow) => flow.steps)],
    };
  }
}

const lossesIn = (code: string): string[] => [
  // `x.set(…)` stores something, where `set(x)` forgets its order.
  ...callsIn(code.replace(/\.[sS]et\(|\b(path|filepath)\.[jJ]oin\(/g, "(")).filter((name) => LOSSY.test(name)),
  ...(SIZE.test(code) ? ["length"] : []),
  ...(SLICE.test(code) ? ["slice"] : []),
  ...(/^(del|delete) /.test(code) ? ["delete"] : []),
  ...(/^sort\./.test(code) ? ["sort"] : []),
];

const knownTidiers = new WeakMap<Source, Map<string, string[]>>();

function tidiersIn(source: Source): Map<string, string[]> {
  const find = () =>
    functionsIn(source).flatMap(({ name, node }) => {
      const body = withoutStrings(field(node, "body")?.text ?? "");
      const isPure =
        name && isInTests(source, node) && callsIn(body).every((each) => LOSSY.test(each) || NEUTRAL.test(each));
      const losses = isPure
        ? [...lossesIn(body).filter((loss) => !isAboutSize(loss)), ...(body.match(ASKS_FOR_PART) ?? [])]
        : [];
      return losses.length > 0 ? [[name, losses] as const] : [];
    });
  const tidiers = knownTidiers.get(source) ?? new Map(find());
  knownTidiers.set(source, tidiers);
  return tidiers;
}

function stepsIn(source: Source, test: Node): Step[] {
  const steps: Step[] = [];
  const add = (node: Node, target: string, value: string) =>
    steps.push({ node, names: [...wordsOf(withoutStrings(target))], value: withoutStrings(value) });
  for (const pending = [test]; pending.length > 0; ) {
    const node = pending.pop() as Node;
    pending.push(...node.namedChildren.filter((child) => child !== null));
    if (!ASSIGNING.test(node.type)) continue;
    const target = field(node, "left") ?? field(node, "pattern") ?? field(node, "name") ?? field(node, "declarator");
    const value = field(node, "right") ?? field(node, "value");
    if (!target || !value || source.syntax.functions.includes(value.type)) continue;
    // Where only a part is set, the rest is as it was.
    const whole = /^\w+(?=[.[])/.exec(target.text)?.[0];
    add(node, whole ?? target.text, `${codeOf(value)}${whole ? `, ${whole}` : ""}`);
  }
  // A callback's parameter stands for what it is called on.
  for (const callback of descendants(test, ...source.syntax.functions)) {
    const [call, names] = [callback.parent?.parent, field(callback, "parameters") ?? field(callback, "parameter")];
    const receiver = field(field(call, "function"), "object");
    if (receiver && names && call?.id !== test.id) add(callback, names.text, codeOf(receiver));
  }
  for (const { node } of statementsUnder(source, test))
    if (IN_PLACE.test(node.text.slice(0, 100))) add(node, node.text, node.text);
  return steps.sort((a, b) => a.node.startIndex - b.node.startIndex);
}

/** Code without what it passes to the calls that `isSubject` picks. */
function withoutInputs(code: string, isSubject: (name: string) => boolean): string {
  const hides: boolean[] = [];
  return code.replace(/([\w$]*)!?\(|\)|[\w$]+|[^()]/g, (part, name?: string) => {
    if (part === ")") hides.pop();
    const isHidden = hides.includes(true);
    if (name !== undefined) hides.push(name !== "" && isSubject(name));
    return isHidden ? "" : part;
  });
}

/** Cuts code at a sign that stands outside all brackets. */
function cutAt(code: string, sign: RegExp): string[] {
  const parts: string[] = [];
  let [depth, from] = [0, 0];
  for (const { 0: found, index } of code.matchAll(new RegExp(String.raw`[()[\]{}]|${sign.source}`, "g"))) {
    if (/^[()[\]{}]$/.test(found)) depth += "([{".includes(found) ? 1 : -1;
    else if (depth === 0) [parts[parts.length], from] = [code.slice(from, index), index + found.length];
  }
  return [...parts, code.slice(from)].map((part) => part.trim());
}

/** The two things that an assertion sets against each other, or else all of it. `code` is without its strings. */
export function sidesOf(code: string): string[] {
  const [claim = ""] = cutAt(code.replace(/^assert\s+/, "").replace(/;$/, ""), /,/);
  const compared = cutAt(claim, /[!=]==?| is /);
  if (compared.length === 2) return compared;
  const [first = "", ...chain] = cutAt(claim, /(?<=\))\s*\./);
  const [, name = "", inside] = /^!?\s*([\w.:]*)!?\((.*)\)$/s.exec(first) ?? [];
  if (inside === undefined || !(name === "" || NEUTRAL.test(name))) return [claim];
  const all = cutAt(inside, /,/).filter((each) => each !== "t" && each !== "");
  const values = all.length > 2 ? all.filter((each) => each !== '""') : all;
  if (chain.length > 0) return [values[0] ?? "", /\((.*)\)$/s.exec(chain.join("."))?.[1] ?? ""];
  return /eq|same|\.is$/i.test(name) ? values.slice(0, 2) : values.length === 1 ? sidesOf(values[0] ?? "") : [inside];
}
