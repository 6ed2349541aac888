// The unit that is changed, executed or broken.
import { COMMENTS, childrenOf, descendants, field, type Node } from "../../languages/symbols/syntax.js";
import { ancestorsOf, type Edit, type Source } from "./sources.js";

export interface Statement {
  source: Source;
  node: Node;
  isBare: boolean;
  /** A constant or a table, in front of which no code can be put. */
  isData: boolean;
}

const known = new WeakMap<Source, Map<number, Statement>>();

/** By the ids of their nodes, in the order of the text. */
export function statementsIn(source: Source): Map<number, Statement> {
  const statements = known.get(source) ?? findStatements(source);
  known.set(source, statements);
  return statements;
}

function findStatements(source: Source): Map<number, Statement> {
  const { blocks, statements, bodies = {}, data = [] } = source.syntax;
  const found = new Map<number, Statement>();
  const add = (node: Node, kind: Partial<Statement>) =>
    found.set(node.id, { source, node, isBare: false, isData: false, ...kind });
  for (const node of descendants(source.root, ...data)) add(node, { isData: true });
  for (const block of descendants(source.root, ...blocks))
    for (const node of childrenOf(block)) if (statements.test(node.type)) add(node, {});
  for (const holder of descendants(source.root, ...Object.keys(bodies))) {
    for (const name of bodies[holder.type] ?? []) {
      const node = name ? field(holder, name) : childrenOf(holder).at(-1);
      if (node && !blocks.includes(node.type)) add(node, { isBare: true });
    }
  }
  return new Map([...found].sort(([, a], [, b]) => a.node.startIndex - b.node.startIndex));
}

const inOrder = new WeakMap<Source, { statement: Statement; start: number; end: number }[]>();

/** Those that a node holds, without itself. */
export function statementsUnder(source: Source, { id, startIndex, endIndex }: Node): Statement[] {
  // Asking a node where it ends is a call into the parser, and this is asked of every statement.
  const all =
    inOrder.get(source) ??
    [...statementsIn(source).values()].map((statement) => ({
      statement,
      start: statement.node.startIndex,
      end: statement.node.endIndex,
    }));
  inOrder.set(source, all);
  return all
    .filter(({ statement, start, end }) => start >= startIndex && end <= endIndex && statement.node.id !== id)
    .map(({ statement }) => statement);
}

const walked = new WeakMap<Node, Node[]>();

/** A statement's nodes, without the statements that it holds. */
export function ownNodes({ source, node }: Statement): Node[] {
  const kept = walked.get(node);
  if (kept) return kept;
  const statements = statementsIn(source);
  const found: Node[] = [];
  for (const pending = [node]; pending.length > 0; ) {
    const next = pending.pop() as Node;
    found.push(next);
    for (const child of next.children.toReversed())
      if (child && !statements.has(child.id) && !COMMENTS.includes(child.type)) pending.push(child);
  }
  walked.set(node, found);
  return found;
}

/** The innermost that holds a node, or is it. */
export function statementOf(source: Source, node: Node): Statement | undefined {
  const statements = statementsIn(source);
  return statements.get([node, ...ancestorsOf(node)].find(({ id }) => statements.has(id))?.id ?? -1);
}

/** Has some code run in front of each statement. */
export function prefixed(all: readonly (readonly [statement: Statement, code: string])[]): Edit[] {
  // Where two end together, the inner one's bracket must close first.
  return all
    .toSorted(([a], [b]) => b.node.startIndex - a.node.startIndex)
    .flatMap(([{ source, node, isBare }, code]) => {
      const indent = source.text.slice(node.startIndex - node.startPosition.column, node.startIndex);
      return source.syntax.prefix(node, code, { isBare, indent }).map((splice) => ({ ...splice, source }));
    });
}

export const faultsAt = (statements: readonly Statement[]): Edit[] =>
  prefixed(statements.map((statement) => [statement, statement.source.syntax.fault]));

const LOGGING =
  /^[^(\n=]*?\b_?(console|log|logger|logging|LOG|LOGGER|Log|[sk]log|warnings|tracing)(\(\))?(\.|::|->|f?!?\()|^[^(\n=]*?\b_?(debug|dbg|trace|info|warn)f?!?\(/;

export const isLogging = (node: Node): boolean =>
  !/^(if|for|while|return|switch|match)\b/.test(node.text) &&
  LOGGING.test(node.text.slice(0, 200).replace(/\b[mM]ath\./, "math"));
