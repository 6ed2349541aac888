// Functions are known by their names alone, so whatever is concluded from one is put to a trial.
import { descendants, field, type Node } from "../../languages/symbols/syntax.js";
import { languageOf } from "../../languages/table.js";
import { hasApi } from "../../languages/test-files.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { unique } from "../../system/text.js";
import { ancestorsOf, isInTests, type Source, type Sources } from "./sources.js";
import { type Statement, statementsUnder } from "./statements.js";

const MOST_FILES = 40;

export interface Fn {
  source: Source;
  node: Node;
  name: string;
}

const lastWord = (node: Node | null): string =>
  /([\p{L}\p{N}_$]+|==)[?!]?[^\p{L}\p{N}_]*$/u.exec(node?.text ?? "")?.[1] ?? "";

/** Its own, or that of what it is assigned to. Empty for a callback. */
export function nameOfFunction(node: Node): string {
  let declared = node;
  for (let inner = field(node, "declarator"); inner; inner = field(inner, "declarator")) declared = inner;
  const holder = node.parent?.type === "expression_list" ? node.parent.parent : node.parent;
  const given = ["name", "left", "key", "pattern", "property"].map((name) => field(holder, name)).find(Boolean);
  const isValue = /declarat|assignment|pair|field_def|keyword_arg/.test(holder?.type ?? "");
  return lastWord(field(node, "name") ?? (declared !== node ? declared : isValue ? (given ?? null) : null));
}

const functions = new WeakMap<Source, Fn[]>();

export function functionsIn(source: Source): readonly Fn[] {
  const all =
    functions.get(source) ??
    descendants(source.root, ...source.syntax.functions)
      .filter(({ isNamed }) => isNamed)
      .map((node) => ({ source, node, name: nameOfFunction(node) }));
  functions.set(source, all);
  return all;
}

export const functionNamed = (source: Source | undefined, name: string): Fn | undefined =>
  source && functionsIn(source).find((fn) => fn.name === name);

const owners = new WeakMap<Node, Fn | undefined>();

/** The innermost that has a name, or else the outermost. */
export function functionOf({ source, node }: { source: Source; node: Node }): Fn | undefined {
  if (owners.has(node)) return owners.get(node);
  const all = ancestorsOf(node)
    .filter(({ type }) => source.syntax.functions.includes(type))
    .map((each) => ({ source, node: each, name: nameOfFunction(each) }));
  owners.set(node, all.find(({ name }) => name) ?? all.at(-1));
  return owners.get(node);
}

export const statementsOf = ({ source, node }: Pick<Fn, "source" | "node">): Statement[] =>
  statementsUnder(source, node).filter((each) => !each.isData && !source.syntax.isInert?.(each.node));

const NO_CALL = /^(if|for|while|switch|catch|return|function|func|fn|def|async|await|in|not|and|or|assert|with)$/;

/** The names that some code calls. What is in quotes is no code. */
export const callsIn = (code: string): string[] =>
  unique(
    withoutStrings(code).match(/(?<!\b(def|fn|func|function|void) )\b[\w$]+(?=(::<[\w:<>, ]*>|!)?\()/g) ?? [],
  ).filter((name) => !NO_CALL.test(name));

export const withoutStrings = (code: string): string =>
  code.replace(
    /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|(?:(?<![&<\w])|(?<=\b[bfru]{1,2}))'(?:\\.|[^'\\\n])*'|`[^`]*`/g,
    '""',
  );

/** The product's functions of these names, in the language of `like`. */
export async function productFunctions(
  sources: Sources,
  files: Snapshot,
  like: Source,
  names: readonly string[],
): Promise<Fn[]> {
  if (names.length === 0) return [];
  const paths = (await files.grep(names)).filter((path) => hasApi(path) && languageOf(path) === languageOf(like.path));
  return (await sources.readAll(files, paths.slice(0, MOST_FILES)))
    .flatMap(functionsIn)
    .filter(({ source, node, name }) => names.includes(name) && !isInTests(source, node));
}
