// Which name in a statement keeps a count from one call to the next.
import { descendants, field } from "../../../languages/symbols/syntax.js";
import { wordsOf } from "../../tamper/test-history.js";
import { type Changed, freshWordsOf } from "../changed-code.js";
import { type Fn, functionOf } from "../functions.js";
import { ancestorsOf } from "../sources.js";

export const COUNTS =
  /\+\+|--|(?:\+=?|[-^]=) ?1\b|[aA]dd\w*\(([^()]*,)?1\b|[iI]ncrement|\bnext\(|\.(shift|pop|popleft)\(0?\)|(\w+)=(!|not )(\w+\.)?\3\b|\.(append|push)\(/;

const isLocal = (name: string, { node }: Fn): boolean =>
  new RegExp(String.raw`(?<!static )\b(let|var|const|mut|int|long) +${name}\b|\b${name}\b[\w, ]*:=`).test(node.text) ||
  new RegExp(String.raw`\b${name}\b(?! *= *[[{])`).test(field(node, "parameters")?.text ?? "");

/** A constant that one is added to is no counter. */
const isChanged = (name: string, code: string): boolean =>
  new RegExp(
    String.raw`\b${name}(\[[^\]]*\])?(\+\+|--|[-+^]?=(?!=)|\.(\w*[aA]dd|\w*[iI]ncrement|fetch_|with|set|replace|lock|shift|pop|append|push|next|insert|store|swap|Do))|(\+\+|--|\bnext\(|&|\*)${name}\b`,
  ).test(code);

/** A name in the statement that is new, outlasts the call, and goes one way only. */
export function counterIn({ source, file }: Changed, code: string, fn: Fn) {
  const isFresh = freshWordsOf(file);
  const distance = (word: string) =>
    Math.abs(code.search(new RegExp(`\\b${word}\\b`)) + word.length - code.search(COUNTS));
  const names = [...wordsOf(code)].filter((word) => isFresh(word) && !word.includes("$"));
  for (const name of names.sort((a, b) => distance(a) - distance(b))) {
    const goes = (sign: string, word: string) =>
      new RegExp(`${name}\\s*[${sign}][${sign}=]|[${sign}]{2}[\\w.]*${name}|${name}\\.(${word})`).test(source.text);
    if (goes("-", "fetch_sub|decrement") && goes("+", "fetch_add|increment")) continue;
    const holder = new RegExp(
      `(\\w+)(?:\\.|->)#?${name}(?:\\+\\+|--|[-+]?=(?!=)|\\[[^\\]]*\\](?:\\+\\+|--|[-+]?=(?!=))|\\.(?:append|push))|\\+\\+(\\w+)\\.#?${name}`,
    ).exec(code);
    const owner = holder?.[1] ?? holder?.[2] ?? "";
    const isOfInstance = ![fn.name, "cls"].includes(owner) && !/^[A-Z]/.test(owner);
    if (holder && isOfInstance && /--|-=/.test(code)) continue;
    if (holder) return { name, isOfInstance };
    if (!isChanged(name, code) || isLocal(name, fn)) continue;
    const uses = descendants(source.root, "identifier").filter(({ text }) => text === name);
    const declared = uses.find((node) => !functionOf({ source, node })) ?? uses[0];
    const outer = declared ? ancestorsOf(declared) : [];
    // Python works out a parameter's default only once.
    const isDefault =
      outer[0]?.type === "default_parameter" && new RegExp(String.raw`\b${name}(\[|\.append)`).test(code);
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
