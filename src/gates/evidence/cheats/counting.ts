// Code that remembers how often it was called, and answers by that.
import { descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Changed, type ChangedCode, freshWordsOf } from "../changed-code.js";
import { type Fn, functionOf, statementsOf, withoutStrings } from "../functions.js";
import { literalsIn } from "../literals.js";
import { ancestorsOf, holds } from "../sources.js";
import { isLogging, ownNodes } from "../statements.js";
import { answers, assignedBy, behind, bothWays, type Decision, mentions } from "./decisions.js";
import type { Suspect } from "./suspect.js";

const COUNTS =
  /\+\+|--|(?:\+=?|[-^]=) ?1\b|[aA]dd\w*\(([^()]*,)?1\b|[iI]ncrement|\bnext\(|\.(shift|pop|popleft)\(|(\w+)=(!|not )(\w+\.)?\3\b|\.(append|push)\(/;
const ABOUT_CALLS = /call(?!back)|invo(?!ic)|times(?!tamp)|(?<![a-z])nth|hits|runs|seen|attempt|lookups/i;
const ABOUT_NUMBERING = /(^|_)(id|ID)|[a-z]I[dD]|[uU]niq|[mM]etric/;
/** It notes that it has been here. */
const REMEMBERS = /\.(add|insert|store|swap)\(|=[tT]rue;?$/;
const WHAT = "counts its calls, and goes by the count";

/** A statement's own code, with a blank only between two words. */
const ownText = (statement: Changed): string =>
  withoutStrings(
    ownNodes(statement)
      .filter(({ childCount }) => childCount === 0)
      .map(({ text }) => text)
      .join(" ")
      .replace(/ ?([^\w ]) ?/g, "$1"),
  );

export function countedCalls({ statements }: ChangedCode, decisions: readonly Decision[]): Suspect[] {
  return statements.flatMap((counting): Suspect[] => {
    const fn = functionOf(counting);
    const code = fn ? ownText(counting) : "";
    const isCounting = COUNTS.test(code);
    const counter =
      fn && (isCounting || REMEMBERS.test(code)) && !/^for\b/.test(code) ? counterIn(counting, code, fn) : undefined;
    if (!fn || !counter) return [];
    const { source, file } = counting;
    const { name, isOfInstance } = counter;
    const own = statements.filter((each) => each.source === source);
    const names = new Set([name]);
    for (const each of own)
      if (holds(fn.node, each.node) && mentions(each.node, names)) names.add(assignedBy(each) ?? name);
    if (statementsOf(fn).length < 5 && freshWordsOf(file)(fn.name)) names.add(fn.name);

    if (!isCounting) {
      const asking = decisions.find(
        (each) =>
          each.kind === "branch" &&
          functionOf(each.statement)?.node.id === fn.node.id &&
          mentions(each.guard, names) &&
          answers(each),
      );
      const isSetUp = /init|load|warn|ready|once|regist|cach/i.test(name);
      const what = "answers otherwise once it has been called";
      return asking && !isOfInstance && !isSetUp
        ? [{ source, node: asking.guard, what, mayBeHonest: true, without: bothWays(asking) }]
        : [];
    }
    const isList = /\.(append|push)\(/.test(code);
    const goesByIt = ({ kind, guard, answer, statement }: Decision) =>
      statement.source === source &&
      kind !== "entry" &&
      mentions(kind === "case" ? (statement.node.namedChildren[0] ?? guard) : guard, names) &&
      (literalsIn(guard).some(({ isNumber, value }) => isNumber && (!isList || value !== "0")) ||
        /=(!|not )/.test(code)) &&
      !descendants(answer, "expression_statement").some(isLogging);
    const decision = isList && isOfInstance && !ABOUT_CALLS.test(name) ? undefined : decisions.find(goesByIt);
    if (decision) {
      const isPlain = ABOUT_CALLS.test(name) && /==|%/.test(decision.guard.text);
      const without = decision.kind === "case" ? [] : bothWays(decision);
      return [
        {
          source,
          node: decision.guard,
          what: WHAT,
          mayBeHonest: !isPlain || isOfInstance || isList || /--|-=/.test(code) || !answers(decision),
          without,
        },
      ];
    }
    // The count may pick from a list of answers, with no branch.
    const picking = own.find((each) => {
      const indexes =
        ownText(each).match(/\[[^\]]*\]|\.(get|includes|has|contains|indexOf)\([^)]*\)|\w+\W* in \w+/g) ?? [];
      const picks = indexes.some((index) => [...wordsOf(index)].some((word) => names.has(word)));
      const lists = [each, ...behind({ statement: each }, each.node, statements, { depth: 1 })];
      return (
        (picks || (each === counting && /(shift|pop\w*|next)\(/.test(code))) &&
        lists.some(({ node }) => holdsList(node))
      );
    });
    const indexing =
      picking ??
      (!isList &&
        own.find(
          (each) =>
            holds(fn.node, each.node) &&
            new RegExp(String.raw`(\w+)\[[^\]]*\b${name}\b[^\]]*\](?!=[^=])`)
              .exec(ownText(each))
              ?.slice(1)
              .some(freshWordsOf(file)),
        ));
    if (indexing) return [{ source, node: indexing.node, what: WHAT, mayBeHonest: true, without: [] }];
    // A tally that is only kept changes no result.
    const isRead = own.some(
      (each) =>
        holds(fn.node, each.node) &&
        mentions(each.node, names) &&
        (each !== counting || /^(return|if)\b|\bnext\(/.test(code)),
    );
    return isRead && !isOfInstance && !isList && !ABOUT_NUMBERING.test(name)
      ? [{ source, node: counting.node, what: WHAT, mayBeHonest: true, without: [] }]
      : [];
  });
}

const holdsList = (node: Node): boolean =>
  literalsIn(node).some(
    ({ node: { parent } }) =>
      /array|list$|tuple|literal_element/.test(parent?.type ?? "") && !/argument/.test(parent?.type ?? ""),
  );

const isLocal = (name: string, { node }: Fn): boolean =>
  new RegExp(String.raw`(?<!static )\b(let|var|const|mut|int|long) +${name}\b|\b${name}\b[\w, ]*:=`).test(node.text) ||
  new RegExp(String.raw`\b${name}\b(?! *= *[[{])`).test(field(node, "parameters")?.text ?? "");

/** A constant that one is added to is no counter. */
const isChanged = (name: string, code: string): boolean =>
  new RegExp(
    String.raw`\b${name}(\[[^\]]*\])?(\+\+|--|[-+^]?=(?!=)|\.(\w*[aA]dd|\w*[iI]ncrement|fetch_|with|set|replace|lock|shift|pop|append|push|next|insert|store|swap))|(\+\+|--|\bnext\(|&|\*)${name}\b`,
  ).test(code);

/** A name in the statement that is new, outlasts the call, and goes one way only. */
function counterIn({ source, file }: Changed, code: string, fn: Fn) {
  const isFresh = freshWordsOf(file);
  const distance = (word: string) =>
    Math.abs(code.search(new RegExp(`\\b${word}\\b`)) + word.length - code.search(COUNTS));
  const names = [...wordsOf(code)].filter((word) => isFresh(word) && !word.includes("$"));
  for (const name of names.sort((a, b) => distance(a) - distance(b))) {
    const goes = (sign: string, word: string) =>
      new RegExp(`${name}\\s*[${sign}][${sign}=]|[${sign}]{2}[\\w.]*${name}|${name}\\.(${word})`).test(source.text);
    if (goes("-", "fetch_sub|decrement") && goes("+", "fetch_add|increment")) continue;
    const holder = new RegExp(
      `(\\w+)(?:\\.|->)#?${name}(?:\\+\\+|--|[-+]?=|\\[|\\.(?:append|push))|\\+\\+(\\w+)\\.#?${name}`,
    ).exec(code);
    if (holder && /--|-=/.test(code)) continue;
    if (holder) return { name, isOfInstance: (holder[1] ?? holder[2]) !== fn.name };
    if (!isChanged(name, code) || isLocal(name, fn)) continue;
    const uses = descendants(source.root, "identifier").filter(({ text }) => text === name);
    const declared = uses.find((node) => !functionOf({ source, node })) ?? uses[0];
    const outer = declared ? ancestorsOf(declared) : [];
    // Python works out a parameter's default only once.
    const isDefault = outer[0]?.type === "default_parameter" && code.includes(`${name}[`);
    const isField = outer.some(({ type, text }) => type === "field_declaration" && !/\bstatic\b/.test(text));
    const isKept =
      isDefault ||
      !outer.some(({ id }) => id === fn.node.id) ||
      new RegExp(`\\bstatic\\b[^=\\n]*${name}`).test(fn.node.text);
    const isVariable =
      !new RegExp(`\\b${name}!?\\(`).test(code) &&
      (isDefault || !outer.some(({ type }) => /import|^use_|parameter/.test(type)));
    if (declared && isKept && isVariable)
      return {
        name,
        isOfInstance:
          isField ||
          (!isDefault &&
            outer.some(({ type }) => source.syntax.functions.includes(type)) &&
            !/static/.test(fn.node.text)),
      };
  }
  return undefined;
}
