import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, type Node, parseDocument, type YAMLMap } from "yaml";
import { oneLine } from "../../system/text.js";
import { withBackslashes } from "../../system/user-files/backslashes.js";
import { withPlainIndents } from "../../system/user-files/pasted.js";
import { givenTwice, LineFault, MAX_DEPTH, MAX_ENTRIES, type Tree, tooDeep } from "../../system/user-files/tree.js";
import { countYamlTokens } from "./size.js";

const QUOTE_IT = 'Indent with spaces, and put text in single quotes if it holds ": " or starts with * ! & [ { ` or @.';
const WEIGHT_OF_A_VALUE = 32;
/** Enough for every task of the largest plan to share a few lines. */
const MOST_ALIASED = 2 * MAX_ENTRIES * WEIGHT_OF_A_VALUE;

/** YAML in which every scalar is text as typed, so that `id: 1.10` and `checks: [true]` mean what they say. */
export function parseYaml(source: string): Tree {
  const text = withPlainIndents(source);
  countYamlTokens(text);
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => Math.max(1, lineCounter.linePos(offset).line);
  const document = parseDocument(text, {
    schema: "failsafe",
    customTags: ["null"],
    uniqueKeys: false,
    prettyErrors: false,
    lineCounter,
  });
  const error = document.errors.find(({ code }) => code !== "BAD_DQ_ESCAPE");
  if (error?.code === "MULTIPLE_DOCS") {
    throw new LineFault(lineAt(error.pos[0]), "A second YAML document starts here.", "Keep one plan to a file.");
  }
  if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep(lineAt(error.pos[0]));
  if (error) throw new LineFault(lineAt(error.pos[0]), `This is not valid YAML: ${oneLine(error.message)}.`, QUOTE_IT);

  const badEscapes = new Set(document.errors.map(({ pos }) => lineAt(pos[0])));
  const anchors = new Map<string, { tree: Tree; weight: number }>();
  let aliased = 0;
  let weight = 0;

  function convert(node: unknown, depth: number): Tree {
    if (!isNode(node)) return { line: 1, value: null };
    const line = lineAt(node.range?.[0]);
    if (depth > MAX_DEPTH) throw tooDeep(line);
    if (isAlias(node)) return follow(node.source, line);
    // YAML would drop the ! of `! grep TODO`, and turn the check around.
    if (node.tag && node.tag !== "tag:yaml.org,2002:str") {
      throw new LineFault(line, `YAML reads "${oneLine(node.tag)}" as a tag.`, "Put the whole value in single quotes.");
    }
    const before = weight;
    weight += WEIGHT_OF_A_VALUE;
    let tree: Tree;
    if (isMap(node)) tree = { line, value: entriesOf(node, depth) };
    else if (isSeq(node)) tree = { line, value: node.items.map((item) => convert(item, depth + 1)) };
    else tree = scalar(node, line);
    if (node.anchor) anchors.set(node.anchor, { tree, weight: weight - before });
    return tree;
  }

  function follow(name: string, line: number): Tree {
    const anchor = anchors.get(name);
    if (!anchor) throw new LineFault(line, `YAML reads *${oneLine(name)} as an alias of nothing.`, QUOTE_IT);
    weight += anchor.weight;
    aliased += anchor.weight;
    if (aliased <= MOST_ALIASED) return anchor.tree;
    throw new LineFault(line, "The aliases expand to more than a plan file may hold.", "Use fewer nested aliases.");
  }

  function scalar(node: Node, line: number): Tree {
    const value = isScalar(node) && node.value !== null ? String(node.value) : null;
    weight += value?.length ?? 0;
    const [start = 0, end = 0] = node.range ?? [];
    const typed = text[start] === '"' ? text.slice(start + 1, end - 1) : "";
    if (!typed.includes("\\") || typed.includes("\n")) return { line, value };
    return { line, typed, value: badEscapes.has(line) ? withBackslashes(typed) : value };
  }

  function entriesOf(map: YAMLMap, depth: number): Map<string, Tree> {
    const entries = new Map<string, Tree>();
    for (const pair of map.items) {
      const { value: key, line } = convert(pair.key, depth + 1);
      const name = typeof key === "string" ? key : "";
      const first = entries.get(name);
      if (first) throw givenTwice(`The key "${oneLine(name)}"`, line, first.line);
      entries.set(name, { ...convert(pair.value, depth + 1), line });
    }
    const merge = entries.get("<<");
    const sources = merge ? (Array.isArray(merge.value) ? merge.value : [merge]) : [];
    for (const { value, line } of sources) {
      if (!(value instanceof Map)) throw new LineFault(line, "Only keys can be merged with <<.", "Write <<: *anchor.");
      for (const [name, tree] of value) if (!entries.has(name)) entries.set(name, tree);
    }
    entries.delete("<<");
    return entries;
  }

  return convert(document.contents, 0);
}
