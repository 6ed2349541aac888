// What the text of a migration that is a program says, whether or not it can be run.

import { withSyntax } from "../../../languages/symbols/parse.js";
import { childrenOf, descendants, field, type Node } from "../../../languages/symbols/syntax.js";
import { atLine, type Effect } from "../effects.js";
import type { Layout } from "../migrations.js";
import { type Call, callOf, callsIn, type Reading, type Step, sqlIn, stringsIn, textOf } from "./calls.js";
import { DjangoApp } from "./django.js";
import { readEffects } from "./postgres.js";

const SURROUNDINGS = /^(process\.env|environ|getenv|as_sql)$/;

function ancestorsOf(node: Node): Node[] {
  return node.parent ? [node.parent, ...ancestorsOf(node.parent)] : [];
}

/** The calls of a chain such as `table.text("a").notNullable()`, from this one back to the first. */
function chainOf(call: Call): Call[] {
  const before = field(field(call.node, "function"), "object");
  return before?.type === "call_expression" ? [call, ...chainOf(callOf(before))] : [call];
}

function knexStep(call: Call): Step[] {
  const { name, args, node } = call;
  const around = ancestorsOf(node)
    .filter(({ type }) => type === "call_expression")
    .map(callOf);
  const table = textOf(
    around.find(
      (outer) =>
        /^(table|alterTable|createTable\w*)$/.test(outer.name) &&
        outer.args.length > 1 &&
        outer.args.some((arg) => arg.startIndex <= node.startIndex),
    )?.args[0],
  );
  const chain = chainOf(around.findLast((outer) => outer.node.startIndex === node.startIndex) ?? call);
  const has = (pattern: RegExp) => chain.some((link) => pattern.test(link.name));
  const subject = textOf(chain.findLast((link) => link.args.length > 0)?.args[0]);
  if (name === "createTable") return [{ kind: "create", table: textOf(args[0]) }];
  if (/^dropTable(IfExists)?$/.test(name)) return [{ kind: "drop", table: textOf(args[0]) }];
  if (/^dropColumns?$/.test(name)) return args.flatMap(stringsIn).map((column) => ({ kind: "drop", table, column }));
  if (name === "renameTable") return [{ kind: "rename", table: textOf(args[0]), to: textOf(args[1]) }];
  if (name === "renameColumn") return [{ kind: "rename", table, column: textOf(args[0]), to: textOf(args[1]) }];
  if (name === "dropNullable") return [{ kind: "require", table, column: subject }];
  if (/^(del|delete|truncate)$/.test(name) && chain.length > 1)
    return [{ kind: "delete", table: subject, all: !has(/^where/) }];
  if (name === "raw") return table === "" && around.every((outer) => outer.name !== "update") ? sqlIn(args[0]) : [];
  const isColumn = table !== "" && chain.at(-1)?.node.id === node.id && args[0]?.type === "string";
  if (!isColumn || /^(drop|index|unique|foreign|primary|check|comment|set)/.test(name)) return [];
  if (has(/^alter$/)) return [{ kind: has(/^notNull/) ? "require" : "retype", table, column: subject }];
  return [{ kind: "add", table, column: subject, notNull: has(/^notNull/), filled: has(/^defaultTo$|ncrements$/) }];
}

function alembicStep({ name, args, named, node }: Call): Step[] {
  // In a batch, the table is the batch's, and each operation's arguments begin one earlier.
  const batch = ancestorsOf(node)
    .flatMap((outer) => (outer.type === "with_statement" ? callsIn(childrenOf(outer)[0]) : []))
    .find((outer) => outer.name === "batch_alter_table");
  const [first, second] = batch ? [batch.args[0], args[0]] : args;
  const [table, column] = [textOf(first ?? named.get("table_name")), textOf(second ?? named.get("column_name"))];
  if (name === "create_table") return [{ kind: "create", table }];
  if (name === "drop_table") return [{ kind: "drop", table }];
  if (name === "drop_column") return [{ kind: "drop", table, column }];
  if (name === "rename_table") return [{ kind: "rename", table, to: column }];
  if (name === "execute") return sqlIn(args[0]);
  if (name === "add_column") {
    const options = callsIn(second ?? named.get("column"))[0]?.named;
    const filled = (options?.get("server_default")?.text ?? "None") !== "None";
    return [{ kind: "add", table, column, notNull: options?.get("nullable")?.text === "False", filled }];
  }
  if (name !== "alter_column") return [];
  const steps: (Step | false)[] = [
    named.get("nullable")?.text === "False" && { kind: "require", table, column },
    named.has("type_") && { kind: "retype", table, column },
    named.has("new_column_name") && { kind: "rename", table, column, to: textOf(named.get("new_column_name")) },
  ];
  return steps.filter((step) => step !== false);
}

/** In the order in which they run: a chain's first call ends first, and a callback's calls follow its owner. */
const stepsIn = (node: Node | undefined, read: (call: Call) => Step[]): Step[] =>
  callsIn(node)
    .map((call) => ({ call, at: field(call.node, "arguments") ?? call.node }))
    .sort((a, b) => a.at.startIndex - b.at.startIndex)
    .flatMap(({ call, at }) => read(call).map((step) => ({ ...step, line: at.startPosition.row + 1 })));

function functionNamed(root: Node, name: string): Node | undefined {
  const kinds = [
    "function_declaration",
    "function_definition",
    "method_definition",
    "variable_declarator",
    "pair",
    "assignment_expression",
  ];
  return descendants(root, ...kinds).find(
    (node) => (field(node, "name") ?? field(node, "key") ?? field(node, "left"))?.text.split(".").at(-1) === name,
  );
}

function readFunctions(
  root: Node,
  [upName, downName]: [string, string],
  read: (call: Call) => Step[],
): Reading<Step> | null {
  const [up, down] = [functionNamed(root, upName), functionNamed(root, downName)];
  if (!up) return null;
  const acts = (node?: Node) =>
    callsIn(node).some(({ name }) => !/^(resolve|reject|log|warn|print|\w*(Error|Exception))$/.test(name));
  const irreversible = acts(up) && !acts(down) ? `${downName}() ${down ? "does nothing" : "is missing"}` : null;
  const asking = descendants(root, "member_expression", "attribute", "identifier").find(({ text }) =>
    SURROUNDINGS.test(text),
  );
  const asksAt = asking && asking.startPosition.row + 1;
  return { up: stepsIn(up, read), down: stepsIn(down, read), irreversible, asksAt, acts: acts(up) };
}

async function effectsOf(steps: readonly Step[]): Promise<Effect[]> {
  const effects: Effect[] = [];
  for (const step of steps)
    effects.push(...(step.kind === "sql" ? atLine(await readEffects(step.sql), step.line ?? 1) : [step]));
  return effects;
}

/** Null where the file does not parse, or defines no migration. `earlier` are the texts of a Django app's migrations. */
export async function readCode(
  layout: Layout,
  file: string,
  text: string,
  earlier: readonly string[],
): Promise<Reading<Effect> | null> {
  const app = new DjangoApp();
  for (const each of earlier) await withSyntax(file, each, (root) => app.read(root));
  const reading = await withSyntax(file, text, (root) => {
    if (root.hasError) return null;
    if (layout === "Django") return app.read(root);
    return layout === "Knex"
      ? readFunctions(root, ["up", "down"], knexStep)
      : readFunctions(root, ["upgrade", "downgrade"], alembicStep);
  });
  return reading && { ...reading, up: await effectsOf(reading.up), down: await effectsOf(reading.down) };
}
