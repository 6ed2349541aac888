// What PostgreSQL's own parser says that a script does.
import {
  type AlterTableCmd,
  type ColumnDef,
  hasSqlDetails,
  loadModule,
  type Node,
  parsePlPgSQLSync,
  parseSync,
  type RangeVar,
  type ResTarget,
} from "libpg-query";
import { messageOf } from "../../../system/errors.js";
import { atLine, type Effect } from "../effects.js";
import { SqlFault } from "../engines/database.js";
import { is, newlinesIn, outermost, statementsOf, type Token } from "./tokens.js";

export interface ParsedStatement {
  sql: string;
  line: number;
  node: Node;
}

type Tagged<Tag extends string> = Extract<Node, Record<Tag, unknown>>[Tag];

/** Every value under this key, at any depth. */
function valuesAt(tree: unknown, key: string): unknown[] {
  if (typeof tree !== "object" || tree === null) return [];
  return Object.entries(tree).flatMap(([name, value]) => [...(name === key ? [value] : []), ...valuesAt(value, key)]);
}

export const nodesIn = <Tag extends string>(tree: unknown, tag: Tag) => valuesAt(tree, tag) as Tagged<Tag>[];
export const textsAt = (tree: unknown, key: string): string[] =>
  valuesAt(tree, key).filter((value) => typeof value === "string");

const qualified = (parts: readonly (string | undefined)[]) =>
  parts.filter((part) => part && part !== "public").join(".");
const tableOf = (relation?: RangeVar) => qualified([relation?.schemaname, relation?.relname]);

/** Throws a SqlFault for a syntax error. */
export async function parsePostgres(sql: string): Promise<ParsedStatement[]> {
  await loadModule();
  return parseLoaded(sql);
}

function parseLoaded(sql: string): ParsedStatement[] {
  if (sql.trim() === "") return [];
  const bytes = Buffer.from(sql);
  let [line, counted] = [1, 0];
  try {
    return (parseSync(sql).stmts ?? []).flatMap(({ stmt: node, stmt_location: start = 0, stmt_len: length }) => {
      line += newlinesIn(bytes.toString("utf8", counted, start));
      counted = start;
      return node ? { node, line, sql: bytes.toString("utf8", start, length ? start + length : undefined) } : [];
    });
  } catch (error) {
    const position = hasSqlDetails(error) ? error.sqlDetails?.cursorPosition : undefined;
    const at = position === undefined ? undefined : 1 + newlinesIn([...sql].slice(0, position).join(""));
    throw new SqlFault("wrong", messageOf(error), at);
  }
}

function added(table: string, { colname = "", constraints, typeName }: ColumnDef): Effect {
  const has = (...types: string[]) => textsAt(constraints, "contype").some((type) => types.includes(type));
  const isDefaultNull = nodesIn(constraints, "Constraint").some(
    ({ contype, raw_expr }) => contype === "CONSTR_DEFAULT" && isNull(raw_expr),
  );
  const isSerial = textsAt(typeName, "sval").some((name) => /serial\d?$/.test(name));
  const filled = isSerial || (has("CONSTR_DEFAULT", "CONSTR_IDENTITY", "CONSTR_GENERATED") && !isDefaultNull);
  return { kind: "add", table, column: colname, notNull: has("CONSTR_NOTNULL", "CONSTR_PRIMARY"), filled };
}

const isNull = (node?: Node) => node !== undefined && "A_Const" in node && node.A_Const.isnull === true;

function altered(table: string, { subtype, name: column = "", def }: AlterTableCmd): Effect[] {
  if (subtype === "AT_AddColumn") return nodesIn(def, "ColumnDef").map((definition) => added(table, definition));
  if (subtype === "AT_DropColumn") return [{ kind: "drop", table, column }];
  if (subtype === "AT_SetNotNull") return [{ kind: "require", table, column }];
  return subtype === "AT_AlterColumnType" ? [{ kind: "retype", table, column }] : [];
}

/** Changes to tables and columns. Where the statement can be run, the engine's catalogue tells them better. */
function shapeEffects(node: Node): Effect[] {
  if ("CreateStmt" in node)
    return node.CreateStmt.if_not_exists ? [] : [{ kind: "create", table: tableOf(node.CreateStmt.relation) }];
  if ("CreateTableAsStmt" in node) return [{ kind: "create", table: tableOf(node.CreateTableAsStmt.into?.rel) }];
  if ("AlterTableStmt" in node) {
    const { relation, cmds } = node.AlterTableStmt;
    return nodesIn(cmds, "AlterTableCmd").flatMap((cmd) => altered(tableOf(relation), cmd));
  }
  if ("RenameStmt" in node) {
    const { renameType, relation, subname: column, newname: to = "" } = node.RenameStmt;
    const table = tableOf(relation);
    if (renameType === "OBJECT_COLUMN") return [{ kind: "rename", table, column, to }];
    return renameType === "OBJECT_TABLE" ? [{ kind: "rename", table, to: qualified([relation?.schemaname, to]) }] : [];
  }
  if (!("DropStmt" in node)) return [];
  const { removeType, behavior, objects = [] } = node.DropStmt;
  const names = objects.map((object) => qualified(textsAt(object, "sval")) || "public");
  if (removeType === "OBJECT_TABLE") return names.map((table) => ({ kind: "drop", table }));
  const takesTables = behavior === "DROP_CASCADE" && /^OBJECT_(SCHEMA|TYPE|DOMAIN|EXTENSION)$/.test(removeType ?? "");
  return takesTables ? names.map((name) => ({ kind: "drop", table: `all that depends on ${name}` })) : [];
}

const targetsOf = (list: readonly Node[] = []) => list.flatMap((item) => ("ResTarget" in item ? item.ResTarget : []));
const overwrite = (relation: RangeVar | undefined, column = ""): Effect => ({
  kind: "update",
  table: tableOf(relation),
  column,
  erases: false,
  fills: false,
});

const isCastOf = (column: string | undefined, node: Node | undefined): boolean =>
  node === undefined ||
  ("TypeCast" in node
    ? isCastOf(column, node.TypeCast.arg)
    : "ColumnRef" in node && textsAt(node, "sval").at(-1) === column);

/** The updates that are not spelt UPDATE: an upsert, a merge, and a change of type that computes new values. */
function overwrites(node: Node): Effect[] {
  return [
    ...nodesIn(node, "InsertStmt").flatMap(({ relation, onConflictClause }) =>
      targetsOf(onConflictClause?.targetList).map(({ name }) => overwrite(relation, name)),
    ),
    ...nodesIn(node, "MergeStmt").flatMap(({ relation, mergeWhenClauses }) =>
      nodesIn(mergeWhenClauses, "MergeWhenClause")
        .flatMap(({ commandType, targetList }) => (commandType === "CMD_UPDATE" ? targetsOf(targetList) : []))
        .map(({ name }) => overwrite(relation, name)),
    ),
    ...nodesIn(node, "AlterTableStmt").flatMap(({ relation, cmds }) =>
      nodesIn(cmds, "AlterTableCmd")
        .filter(
          ({ subtype, name, def }) =>
            subtype === "AT_AlterColumnType" && !isCastOf(name, nodesIn(def, "ColumnDef")[0]?.raw_default),
        )
        .map(({ name }) => overwrite(relation, name)),
    ),
  ];
}

function updates(table: string, targets: readonly ResTarget[], where?: Node): Effect[] {
  const test = where && "NullTest" in where && where.NullTest.nulltesttype === "IS_NULL" ? where.NullTest : undefined;
  return targets.map(({ name: column = "", val }) => {
    const fills = textsAt(test, "sval").at(-1) === column;
    return { kind: "update", table, column, erases: !where && isNull(val), fills };
  });
}

function locks(node: Node): Effect[] {
  if ("IndexStmt" in node && !node.IndexStmt.concurrent) {
    const table = tableOf(node.IndexStmt.relation);
    const advice = `Building this index blocks writes to ${table}. On a large table, use CREATE INDEX CONCURRENTLY outside a transaction.`;
    return [{ kind: "lock", table, advice }];
  }
  if (!("AlterTableStmt" in node)) return [];
  const table = tableOf(node.AlterTableStmt.relation);
  const scans = nodesIn(node, "AlterTableCmd")
    .flatMap(({ subtype, def }) => (subtype === "AT_AddConstraint" ? nodesIn(def, "Constraint") : []))
    .some(({ contype, skip_validation }) => /FOREIGN|CHECK/.test(contype ?? "") && !skip_validation);
  const advice = `This constraint is checked on all of ${table} while writes wait. On a large table, add it NOT VALID and validate it later.`;
  return scans ? [{ kind: "lock", table, advice }] : [];
}

function blockEffects(sql: string, read: (statement: ParsedStatement) => Effect[]): Effect[] {
  try {
    const body = parsePlPgSQLSync(sql);
    const isDynamic = ["PLpgSQL_stmt_dynexecute", "PLpgSQL_stmt_call"].some((tag) => valuesAt(body, tag).length > 0);
    const inner = textsAt(valuesAt(body, "PLpgSQL_stmt_execsql"), "query").flatMap(parseLoaded).flatMap(read);
    return isDynamic ? [...inner, { kind: "opaque", what: "the EXECUTE or CALL in this DO block" }] : inner;
  } catch {
    return [{ kind: "opaque", what: "this DO block" }];
  }
}

/** Changes to rows, which an empty database cannot show. */
export function rowEffects({ node, sql }: ParsedStatement): Effect[] {
  if ("DoStmt" in node) return blockEffects(sql, rowEffects);
  if ("CallStmt" in node) return [{ kind: "opaque", what: "this procedure" }];
  // These only define what will run later.
  if ("CreateFunctionStmt" in node || "RuleStmt" in node) return [];
  const deletes = (relation: RangeVar | undefined, all: boolean): Effect => ({
    kind: "delete",
    table: tableOf(relation),
    all,
  });
  return [
    ...nodesIn(nodesIn(node, "TruncateStmt"), "RangeVar").map((relation) => deletes(relation, true)),
    ...nodesIn(node, "InsertStmt").map(({ relation }): Effect => ({ kind: "insert", table: tableOf(relation) })),
    ...nodesIn(node, "DeleteStmt").map(({ relation, whereClause }) => deletes(relation, !whereClause)),
    ...nodesIn(node, "MergeStmt")
      .filter((merge) => textsAt(merge, "commandType").includes("CMD_DELETE"))
      .map(({ relation }) => deletes(relation, false)),
    ...nodesIn(node, "UpdateStmt").flatMap(({ relation, targetList, whereClause }) =>
      updates(tableOf(relation), targetsOf(targetList), whereClause),
    ),
    ...overwrites(node),
    ...locks(node),
  ];
}

function allEffects(statement: ParsedStatement): Effect[] {
  if ("DoStmt" in statement.node) return blockEffects(statement.sql, allEffects);
  return [...shapeEffects(statement.node), ...rowEffects(statement)];
}

/** The effects of a script that cannot be run. Of another dialect, it reads the statements that PostgreSQL shares. */
export async function readEffects(sql: string): Promise<Effect[]> {
  const effectsOf = async (text: string) =>
    (await parsePostgres(text)).flatMap((statement) => atLine(allEffects(statement), statement.line));
  const whole = await effectsOf(sql).catch(() => null);
  if (whole) return whole;
  const effects: Effect[] = [];
  for (const { tokens, line } of statementsOf(sql)) {
    const end = (index: number) => (tokens[index]?.start ?? 0) + (tokens[index]?.raw.length ?? 0);
    const standard = tokens.map(
      ({ kind, text, raw, start }, index) =>
        (start > end(index - 1) ? " " : "") + (kind === "name" ? `"${text}"` : raw),
    );
    for (const clause of clausesOf(tokens, standard))
      effects.push(...atLine(await effectsOf(clause).catch(() => unparsed(tokens.map(({ text }) => text))), line));
  }
  return effects;
}

/** An ALTER TABLE as a statement for each clause, so that one that does not parse hides no other. `texts` spell the tokens. */
function clausesOf(tokens: readonly Token[], texts: readonly string[]): string[] {
  if (!is(tokens[0], "alter") || !is(tokens[1], "table") || is(tokens[2], "if") || is(tokens[2], "only"))
    return [texts.join("")];
  const start = is(tokens[3], ".") ? 5 : 3;
  const ends = [...outermost(tokens).flatMap((token) => (is(token, ",") ? tokens.indexOf(token) : [])), tokens.length];
  return ends.map((end, nth) =>
    [...texts.slice(0, start), " ", ...texts.slice((ends[nth - 1] ?? start - 1) + 1, end)].join(""),
  );
}

function unparsed([verb, noun, table]: readonly string[]): Effect[] {
  if (verb === "create" && noun === "table" && table !== undefined && table !== "if")
    return [{ kind: "create", table }];
  return verb === "create" || verb === "pragma"
    ? []
    : [{ kind: "opaque", what: "this statement, which it cannot parse," }];
}
