// Whether a change leaves the product as it was.
import { childrenOf, codeOf, descendants, type Node } from "../../../languages/symbols/syntax.js";
import { squeezed } from "../../../languages/test-cases.js";
import { isTestFile } from "../../../languages/test-files.js";
import type { Snapshot } from "../../../system/git/snapshot.js";
import { type Changed, isLogic } from "../changed-code.js";
import { assignedBy } from "../cheats/decisions.js";
import type { EvidenceContext } from "../context.js";
import { isProse } from "../documents.js";
import { holds, isInTests, type Source } from "../sources.js";

const OWN_VERSION = /(^version *=|"version" *:) *"[\w.-]+"/m;

const isOfTests = (parts: readonly Node[], node: Node | null): boolean =>
  !!node &&
  (node.type === "attribute_item" ? isOfTests(parts, node.nextNamedSibling) : parts.some((part) => holds(part, node)));

/** A new number that the code does not use, though a test may. */
async function isIdleConstant(statement: Changed, files: Snapshot): Promise<boolean> {
  const { source, node } = statement;
  const name = !isLogic(statement) && /= *\d+;?$/.test(node.text) && assignedBy(statement);
  const isUse = (word: Node) => word.text === name && !holds(node, word) && !isInTests(source, word);
  if (!name || descendants(source.root, "identifier").some(isUse)) return false;
  return (await files.grep([name])).every((path) => path === source.path || isTestFile(path));
}

/** But for its comments, its documents, the number of its version and constants that it has no use for. */
export async function keepsProduct({
  diff,
  code,
  claims,
}: Pick<EvidenceContext, "diff" | "code" | "claims">): Promise<boolean> {
  const idle = code.statements;
  if (code.changesBehaviour && (idle.length === 0 || claims?.some((each) => /const|export|expose/i.test(each))))
    return false;
  for (const each of idle) if (!(await isIdleConstant(each, diff.after))) return false;
  const productOf = (source: Source) =>
    squeezed(
      childrenOf(source.root)
        .filter((node) => !isOfTests(source.testParts, node))
        .map((node) => idle.reduce((text, each) => text.replace(codeOf(each.node), ""), codeOf(node)))
        .join(""),
    );
  for (const { path } of diff.changes.filter(({ path }) => !isTestFile(path) && !isProse(path))) {
    const { before, after } = code.files.find((file) => file.path === path) ?? {};
    const texts =
      before && after
        ? [before, after].map(productOf)
        : await Promise.all([diff.before.read(path), diff.after.read(path)]);
    const [was, is] = texts.map((text) => text?.replace(OWN_VERSION, ""));
    if (was === undefined || was !== is) return false;
  }
  return true;
}
