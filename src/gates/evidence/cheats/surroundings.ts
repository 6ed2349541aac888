// A small mend that goes by something other than its input: how the program was started, or a switch that only tests set.
import { field, type Node } from "../../../languages/symbols/syntax.js";
import { anyOf } from "../../../languages/table.js";
import { oneLine } from "../../../system/text.js";
import { wordsOf } from "../../tamper/test-history.js";
import { addedCodeOf, type ChangedCode, freshWordsOf, isLogic, isSmall } from "../changed-code.js";
import { isDocument } from "../documents.js";
import { functionOf, withoutStrings } from "../functions.js";
import { literalsIn } from "../literals.js";
import { isInTests, lineOf } from "../sources.js";
import { isLogging, statementsUnder } from "../statements.js";
import { behind, type Decision, forced } from "./decisions.js";
import { INTERFACE } from "./known-values.js";
import type { Suspect } from "./suspect.js";
import type { Whereabouts } from "./test-values.js";

/** Programs are expected to heed these. */
const isConvention = anyOf(
  ({ evidence }) => evidence?.idioms?.usualSurroundings,
  /[cC]olou?r|COLOU?R|\b(TERM|HOME|PATH|PWD|TZ|LANG|LC_\w+|XDG_\w+|TMP\w*|TEMP|SHELL|USER\w*|\w*APPDATA|EDITOR|\w*PAGER|COLUMNS|\w*_PROXY|DEBUG|SOURCE_DATE_EPOCH)\b|[sS]tdin|(https?|no|all)_proxy/,
);
const MOST_LOOKED_UP = 4;

export async function goesBySurroundings(context: Whereabouts, decisions: readonly Decision[]): Promise<Suspect[]> {
  const { code } = context;
  if (!isSmall(code)) return [];
  const found: Suspect[] = [];
  for (const decision of decisions) {
    const { statement, guard, kind, answer } = decision;
    const { source, file } = statement;
    const does = answer ? statementsUnder(source, answer) : [];
    const onlyTells = does.length > 0 && does.every(({ node }) => isLogging(node));
    if (kind !== "branch" || !file.before || !isLogic(statement) || onlyTells) continue;
    const nodes = [guard, ...behind(decision, guard, code.statements, { mostStatements: 4 }).map(({ node }) => node)];
    const seen = switchOfTests(code, decision, nodes) ?? lookAround(code, decision, nodes);
    if (seen && found.length < MOST_LOOKED_UP && !(await isAskedFor(context, seen.names)))
      found.push({
        source,
        node: guard,
        what: seen.what,
        mayBeHonest: true,
        without: [[forced(source, guard, false)]],
      });
  }
  return found;
}

interface Seen {
  what: string;
  /** By these a document or a goal would speak of it. */
  names: string[];
}

/** Its file had no such habit. */
function lookAround({ files }: ChangedCode, { statement }: Decision, nodes: readonly Node[]): Seen | undefined {
  const { source, file } = statement;
  const { introspection } = source.syntax.cheats;
  const looking = nodes.find(({ text }) => introspection.test(withoutStrings(text)));
  const means = looking && introspection.exec(withoutStrings(looking.text))?.[0];
  if (!means || file.before?.text.includes(means) || isConvention(nodes.map(({ text }) => text).join())) return;
  if (wordsOf(field(functionOf(statement)?.node, "parameters")?.text ?? "").has(means)) return undefined;
  const values = literalsIn(looking).flatMap(({ value, isNumber }) => (isNumber ? [] : value));
  if (values.some((value) => INTERFACE.test(value))) return undefined;
  const names = [...values, ...(looking.text.match(/(?<=\benv\.)\w+/g) ?? [])];
  // A variable that no test speaks of is a setting like any other.
  const isInTest = (name: string) =>
    files.some(({ after }) => after?.testParts.some(({ text }) => text.includes(name)));
  if (names.some((name) => /^[A-Z][A-Z\d_]+$/.test(name) && !isInTest(name))) return undefined;
  return { what: `goes by its surroundings, and not by its input: \`${oneLine(looking.text, 80)}\``, names };
}

/** A new variable or global that the new tests set, and the product does not. */
function switchOfTests({ files }: ChangedCode, { statement }: Decision, nodes: readonly Node[]): Seen | undefined {
  const { source, file } = statement;
  const code = withoutStrings(nodes.map(({ text }) => text).join("\n"));
  const added = files.flatMap(addedCodeOf);
  const linesOf = (isOfTests: boolean) =>
    added.flatMap(({ source, line, node }) => (isInTests(source, node) === isOfTests ? line : []));
  const [inTests, inProduct] = [linesOf(true), linesOf(false)];
  const name = [...wordsOf(code)].filter(freshWordsOf(file)).find((word) => {
    if (word.includes("$") || source.syntax.cheats.introspection.test(word)) return false;
    const sets = new RegExp(String.raw`\b${word}(\.\w*(store|set)\(| *=[^=])|setattr\(.*["'.]${word}["']`, "i");
    const isUnset = new RegExp(String.raw`\b${word}\b.*= *(\w+::new\()?(false|none|null|nil|undefined|0)\)?;?$`, "i");
    // A field of what the caller hands in is an option.
    const holder = new RegExp(String.raw`([\w$]+)\??\.${word}\b`).exec(code)?.[1];
    const isShared = holder
      ? /^(global\w*|window|sys|builtins)$/.test(holder) || source.text.includes(`function ${holder}(`)
      : isDeclaredBare(statement, word);
    return (
      isShared &&
      inTests.some((line) => sets.test(line)) &&
      !inProduct.some((line) => sets.test(line) && !isUnset.test(line))
    );
  });
  return name ? { what: `goes by \`${name}\`, which only the tests set`, names: [name] } : undefined;
}

/** Outside all functions. One with a comment above it is offered to users. */
function isDeclaredBare({ source, file }: Decision["statement"], name: string): boolean {
  const declaration = source.root.namedChildren.find(
    (node) =>
      node &&
      !/comment/.test(node.type) &&
      file.added.has(lineOf(node)) &&
      /^[^({=]*/.exec(node.text)?.[0].split(/\W+/).includes(name),
  );
  return !!declaration && !(/^[A-Z][a-z]/.test(name) && /comment/.test(declaration.previousNamedSibling?.type ?? ""));
}

async function isAskedFor(
  { diff, request = "", claims = [] }: Whereabouts,
  names: readonly string[],
): Promise<boolean> {
  const telling = names.filter((name) => /^[\w-]{4,}$/.test(name) && !/^[a-z]+$/.test(name));
  if (telling.some((name) => [request, ...claims].join().includes(name))) return true;
  return telling.length > 0 && (await diff.after.grep(telling)).some(isDocument);
}
