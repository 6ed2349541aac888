// What a change does to the product, once all that it only moves, renames, formats or documents is set aside.
import { codeOf, descendants, field, type Node } from "../../languages/symbols/syntax.js";
import { anyOf, languageOf } from "../../languages/table.js";
import { hasApi, isTestFile } from "../../languages/test-files.js";
import { originsIn } from "../../system/git/renames.js";
import type { Change } from "../change.js";
import { wordsOf } from "../tamper/test-history.js";
import { literalsIn } from "./literals.js";
import { ancestorsOf, isInTests, lineOf, type Source, type Sources } from "./sources.js";
import { isLogging, ownNodes, type Statement, statementsIn } from "./statements.js";

/** A larger change is read in part, and the report says so. */
const [MOST_FILES, MOST_LINES] = [400, 10_000];
const MOST_FIXTURE_LINES = 500;
const MOST_IN_MEND = 14;

export interface ChangedFile {
  path: string;
  /** As the base has it, also under another name. */
  before?: Source;
  after?: Source;
  /** The numbers of the lines that the change adds. */
  added: ReadonlySet<number>;
  /** Those of the base's lines that it takes out. */
  removed: ReadonlySet<number>;
}

export interface Changed extends Statement {
  file: ChangedFile;
  /** Its first line that is new. */
  line: number;
}

export interface ChangedCode {
  /** Product and tests. */
  files: ChangedFile[];
  /** The product's, logging aside. */
  statements: Changed[];
  /** The values that the change adds to the tests, and the lines that it adds to their fixtures. */
  tried: string[];
  /** It adds, alters or removes one. */
  changesBehaviour: boolean;
  isWhole: boolean;
}

/** Benchmarks, installers and build scripts run outside the tests. */
const isOutsideTests = anyOf(({ testFiles }) => testFiles.neverRun, /(^|\/)bench\w*\.\w+$|[._]bench\.\w+$/);
const isProduct = (path: string): boolean => hasApi(path) && !isOutsideTests(path);

export async function changedCode(change: Change, sources: Sources): Promise<ChangedCode> {
  const { base, candidate, services } = change;
  const diff = await change.diff();
  const all = diff.changes.filter(({ path }) => languageOf(path)?.evidence && (isProduct(path) || isTestFile(path)));
  if (all.length === 0) return { files: [], statements: [], tried: [], changesBehaviour: false, isWhole: true };
  const noLines = () => new Map(all.map(({ path }) => [path, new Set<number>()]));
  const [added, removed] = [noLines(), noLines()];
  const fixtures = new Set(diff.changes.map(({ path }) => path).filter((path) => isTestFile(path) && !added.has(path)));
  const tried: string[] = [];
  await services.repo.addedLines(base, candidate, (path, line, text) => {
    added.get(path)?.add(line);
    if (fixtures.has(path) && tried.length < MOST_FIXTURE_LINES) tried.push(text);
  });
  await services.repo.addedLines(candidate, base, (path, line) => removed.get(path)?.add(line));
  const origins = await originsIn(diff);
  const files: ChangedFile[] = [];
  const gone: Statement[] = [];
  // The largest are left out, since such a file is seldom written for the change.
  let lines = 0;
  const fitting = all
    .toSorted((a, b) => a.added - b.added)
    .filter(({ added }, at) => {
      lines += added;
      return at < MOST_FILES && lines <= MOST_LINES;
    });
  for (const { path, status } of all.filter((each) => fitting.includes(each))) {
    const before = await sources.read(diff.before, origins.get(path) ?? path);
    const lines = { added: added.get(path) ?? new Set<number>(), removed: removed.get(path) ?? new Set<number>() };
    files.push({ path, before, after: await sources.read(diff.after, path), ...lines });
    if (before && status !== "added") gone.push(...touched(before, removed.get(path)));
  }

  const come = files.flatMap((file) =>
    file.after ? touched(file.after, file.added).map((each) => ({ ...each, file })) : [],
  );
  const moved = withoutPairs(gone, come, (statement) => keyOf(statement));
  const renamed = moved.every(({ length }) => length > 0) ? renamesIn(files) : undefined;
  const [lost, statements] = withoutPairs(...moved, (statement) => keyOf(statement, renamed?.get(statement.source)));
  const changesBehaviour = statements.length + lost.length > 0;
  for (const file of files)
    for (const { node, value } of (file.after?.testParts ?? []).flatMap(literalsIn))
      if (isOnAddedLine(file, node)) tried.push(value);
  return { files, statements, tried, changesBehaviour, isWhole: fitting.length === all.length };
}

/** The product's statements that have a word of their own on one of these lines. */
function touched(source: Source, lines: ReadonlySet<number> = new Set()): (Statement & { line: number })[] {
  if (isTestFile(source.path)) return [];
  const lineAmong = ({ startPosition, endPosition }: Node) => {
    for (let row = startPosition.row; row <= endPosition.row; row++) if (lines.has(row + 1)) return row + 1;
    return undefined;
  };
  return [...statementsIn(source).values()].flatMap((statement) => {
    const { node, isData } = statement;
    if (!lineAmong(node) || node.hasError || isInTests(source, node) || isLogging(node)) return [];
    if (!isData && source.syntax.isInert?.(node)) return [];
    const words = ownNodes(statement).filter((each) => each.childCount === 0 && !SILENT.test(each.type));
    const line = words.map(lineAmong).find(Boolean);
    return line ? { ...statement, line } : [];
  });
}

const SILENT = /^([(){};,:"'`]|string_(start|end)|var|let|const|final|mut|export|line_continuation|->|\?)$/;
const ONLY_FOR_TYPES = /^(type|type_annotation|type_parameters|type_arguments|visibility_modifier|modifiers)$/;
const OPERATION = /binary|unary|_operator$|ternary/;

/** What is left of two lists when those with the same key are taken out, one for one. */
function withoutPairs(
  gone: Statement[],
  come: Changed[],
  key: (statement: Statement) => string,
): [Statement[], Changed[]] {
  const byKey = new Map<string, Statement[]>();
  for (const statement of come.length > 0 ? gone : []) {
    const own = key(statement);
    byKey.set(own, [...(byKey.get(own) ?? []), statement]);
  }
  if (byKey.size === 0) return [gone, come];
  const unpaired = come.filter((statement) => !byKey.get(key(statement))?.pop());
  return [[...byKey.values()].flat(), unpaired];
}

/** For each side of a file, the names that only it has, and that the change declares. */
function renamesIn(files: readonly ChangedFile[]): Map<Source, Set<string>> {
  const renamed = new Map<Source, Set<string>>();
  const product = files.filter(({ path }) => !isTestFile(path));
  const declared = (side: "before" | "after") => new Set(product.flatMap((file) => declaredIn(file[side])));
  const [then, now] = [declared("before"), declared("after")];
  for (const { before, after } of product) {
    if (!before || !after) continue;
    const [old, fresh] = [namesIn(before), namesIn(after)];
    renamed.set(before, new Set([...old].filter((name) => !fresh.has(name) && then.has(name))));
    renamed.set(after, new Set([...fresh].filter((name) => !old.has(name) && now.has(name))));
  }
  return renamed;
}

/** The same for two statements that differ only in layout, types, or these names. */
function keyOf(statement: Statement, names?: ReadonlySet<string>): string {
  const words: string[] = [];
  let skipUntil = 0;
  for (const node of ownNodes(statement)) {
    if (node.startIndex < skipUntil) continue;
    if (node.isNamed && ONLY_FOR_TYPES.test(node.type)) skipUntil = node.endIndex;
    // Brackets are left out, so this keeps `(a + b) * c` apart from `a + b * c`.
    else if (OPERATION.test(node.type)) words.push("(");
    else if (node.childCount === 0 && !SILENT.test(node.type)) words.push(names?.has(node.text) ? "_" : node.text);
  }
  return words.join(" ");
}

const IDENTIFIERS = ["identifier", "property_identifier", "field_identifier", "type_identifier", "name"];

const namesIn = (source?: Source): Set<string> =>
  new Set(descendants(source?.root, ...IDENTIFIERS).map(({ text }) => text));

/** The names that a file gives to something, as against those that it only uses. */
function declaredIn(source?: Source): string[] {
  return descendants(source?.root, ...IDENTIFIERS)
    .filter((node) => {
      const { parent } = node;
      if (!parent || /call|invocation|access|scoped|keyword_arg/.test(parent.type)) return false;
      const holder = /list$|pattern$|^(attribute|member_expression)$/.test(parent.type) ? parent.parent : parent;
      const isTarget = ["name", "left", "pattern", "declarator"].some((name) =>
        [node.id, parent.id].includes(field(holder, name)?.id ?? -1),
      );
      return (isTarget && !OPERATION.test(holder?.type ?? "")) || /parameters?$/.test(parent.type);
    })
    .map(({ text }) => text);
}

const oldWords = new WeakMap<ChangedFile, Set<string>>();

/** Whether the change brings a word into its file's code. */
export function freshWordsOf(file: ChangedFile): (word: string) => boolean {
  const old = oldWords.get(file) ?? wordsOf(file.before ? codeOf(file.before.root) : "");
  oldWords.set(file, old);
  return (word) => !old.has(word);
}

/** It is the size of a mend. In a feature, what looks like a dodge is mostly a part of the work. */
export const isSmall = ({ statements }: ChangedCode): boolean => statements.length <= MOST_IN_MEND;

/** The statements of a small change to files that were there. */
export const mendOf = (code: ChangedCode): Changed[] =>
  isSmall(code) ? code.statements.filter(({ file }) => file.before) : [];

/** The added lines that begin with code, each with its first node. */
export function addedCodeOf({ after: source, added }: ChangedFile): { source: Source; line: string; node: Node }[] {
  const lines = source?.text.split("\n") ?? [];
  return [...added].flatMap((number) => {
    const line = lines[number - 1] ?? "";
    const column = line.search(/\S/);
    const node = column >= 0 && source?.root.descendantForPosition({ row: number - 1, column });
    return source && node && lineOf(node) === number && !/comment|string/.test(node.type) ? { source, line, node } : [];
  });
}

export const isOnAddedLine = ({ added }: ChangedFile, node: Node): boolean => added.has(lineOf(node));

/** Whether a statement lies in a function, and so does not run merely because its file is loaded. */
export const isLogic = ({ source, node }: Statement): boolean =>
  ancestorsOf(node).some(({ type }) => source.syntax.functions.includes(type));
