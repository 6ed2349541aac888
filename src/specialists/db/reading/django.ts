import { childrenOf, descendants, field, type Node, nameOf } from "../../../languages/symbols/syntax.js";
import { type Call, callOf, callsIn, type Reading, type Step, sqlIn, textOf } from "./calls.js";

interface Field {
  /** The column's type on PostgreSQL, or else the field's class. */
  type: string;
  isNullable: boolean;
  /** Django has a value for the rows that exist. */
  filled: boolean;
  hasDefault: boolean;
  isUnique: boolean;
  /** Whether it holds data of its own, in a column or a table of links. */
  isStored: boolean;
}

interface Model {
  fields: Map<string, Field>;
  /** Not a proxy, and managed by Django. */
  hasTable: boolean;
}

const TYPES: readonly [RegExp, string][] = [
  [/^(Positive)?Small(Integer|Auto)Field$/, "smallint"],
  [/^(Positive)?(Integer|Auto)Field$/, "integer"],
  [/^(Positive)?Big(Integer|Auto)Field$/, "bigint"],
  [/^TextField$/, "text"],
  [/^FloatField$/, "double precision"],
  [/^DateTimeField$/, "timestamp"],
  [/^DateField$/, "date"],
  [/^TimeField$/, "time"],
  [/^(Null)?BooleanField$/, "boolean"],
  [/^(ForeignKey|OneToOneField)$/, "foreign key"],
];
/** The classes that are stored as `varchar`, with the length that they have unless told. */
const LENGTHS = new Map(Object.entries({ Char: "", Slug: "50", Email: "254", URL: "200", File: "100", Image: "100" }));
const LINKS = "ManyToManyField";

const argumentOf = ({ args, named }: Call, index: number, key: string) => named.get(key) ?? args[index];

function fieldOf(node: Node | null | undefined): Field | undefined {
  const [call] = callsIn(node);
  if (!call) return undefined;
  const { name } = call;
  const given = (key: string) => call.named.get(key)?.text.replace(/^None$/, "") || undefined;
  const isOn = (...keys: string[]) => keys.some((key) => given(key) === "True");
  const length = LENGTHS.get(name.replace(/Field$/, ""));
  const size = given("max_length") ?? length;
  const sized = length !== undefined ? `varchar${size && `(${size})`}` : undefined;
  const decimal = name === "DecimalField" ? `numeric(${given("max_digits")},${given("decimal_places")})` : undefined;
  const hasDefault = ["default", "db_default"].some(given);
  const isText = length !== undefined || /^(Text|Binary)Field$/.test(name);
  const isMade = isOn("auto_now", "auto_now_add") || /(Auto|Generated)Field$/.test(name) || name === LINKS;
  return {
    type: sized ?? decimal ?? TYPES.find(([pattern]) => pattern.test(name))?.[1] ?? name,
    isNullable: isOn("null") || name === "NullBooleanField",
    filled: hasDefault || isMade || (isText && isOn("blank")),
    hasDefault,
    isUnique: isOn("unique", "primary_key") || name === "OneToOneField",
    isStored: name !== "GeneratedField" && !(name === LINKS && given("through")),
  };
}

/** The operations that reach the database, and those that only change what Django believes, in order. */
function operationsIn(node: Node | null | undefined, isReal = true): { call: Call; isReal: boolean }[] {
  if (node?.type !== "call") return childrenOf(node).flatMap((child) => operationsIn(child, isReal));
  const call = callOf(node);
  if (call.name === "SeparateDatabaseAndState") {
    const real = operationsIn(argumentOf(call, 0, "database_operations"), isReal);
    return [...real, ...operationsIn(argumentOf(call, 1, "state_operations"), false)];
  }
  if (!/^[A-Z]/.test(call.name)) return operationsIn(field(node, "arguments"), isReal);
  return [{ call, isReal }, ...operationsIn(call.named.get("state_operations"), false)];
}

/** RunSQL takes a string, or a list of strings and of pairs of a string and its parameters. */
function statementsIn(node: Node | null | undefined): Step[] {
  if (node?.text.endsWith(".noop")) return [];
  if (node?.type !== "list" && node?.type !== "tuple") return sqlIn(node);
  return childrenOf(node)
    .filter(({ type }) => type !== "comment")
    .flatMap((item) => sqlIn(item.type === "tuple" || item.type === "list" ? childrenOf(item)[0] : item))
    .map((step) => (step.kind === "sql" ? { ...step, sql: step.sql.replaceAll("%s", "$$1") } : step));
}

/** Follows one app's models through its migrations. */
export class DjangoApp {
  private readonly models = new Map<string, Model>();

  /** Applies the next migration, and tells what it does. Null where the file defines none. */
  read(root: Node): Reading<Step> | null {
    const migration = descendants(root, "class_definition").find((node) => nameOf(node) === "Migration");
    if (!migration) return null;
    const operations = operationsIn(field(migration, "body"));
    const lineOf = ({ node }: Call) => node.startPosition.row + 1;
    const oneWay = operations.find(({ call, isReal }) => {
      const reverse = argumentOf(call, 1, call.name === "RunSQL" ? "reverse_sql" : "reverse_code");
      return isReal && /^Run(SQL|Python)$/.test(call.name) && (reverse?.text ?? "None") === "None";
    })?.call;
    const up = operations.flatMap(({ call, isReal }) =>
      this.apply(call).flatMap((step) => (isReal ? { ...step, line: lineOf(call) } : [])),
    );
    const irreversible = oneWay ? `the ${oneWay.name} in line ${lineOf(oneWay)} has no reverse` : null;
    return { up, down: [], irreversible };
  }

  private apply(call: Call): Step[] {
    if (call.name === "RunSQL") return statementsIn(argumentOf(call, 0, "sql"));
    if (call.name === "RunPython")
      return argumentOf(call, 0, "code")?.text.endsWith(".noop") ? [] : [{ kind: "opaque", what: "RunPython" }];
    const subject =
      call.named.get("model_name") ?? call.named.get("old_name") ?? call.args[0] ?? call.named.get("name");
    const table = textOf(subject).toLowerCase();
    const model = this.models.get(table) ?? { fields: new Map(), hasTable: true };
    this.models.set(table, model);
    const steps = call.name.endsWith("Field") ? changeField(call, table, model) : this.changeModel(call, table, model);
    return model.hasTable ? steps : [];
  }

  private changeModel(call: Call, table: string, model: Model): Step[] {
    const options = argumentOf(call, call.name === "CreateModel" ? 2 : 1, "options")?.text ?? "";
    const isUnmanaged = /["']managed["']: *False/.test(options);
    switch (call.name) {
      case "CreateModel":
        model.hasTable = !isUnmanaged && !/["']proxy["']: *True/.test(options);
        for (const [name, definition] of childrenOf(argumentOf(call, 1, "fields")).map(childrenOf)) {
          const made = fieldOf(definition);
          if (made) model.fields.set(textOf(name), made);
        }
        return [{ kind: "create", table }];
      case "AlterModelOptions":
        model.hasTable = !isUnmanaged && (model.hasTable || model.fields.size > 0);
        return [];
      case "DeleteModel":
        this.models.delete(table);
        return [{ kind: "drop", table }];
      case "RenameModel": {
        const to = textOf(argumentOf(call, 1, "new_name")).toLowerCase();
        this.models.delete(table);
        this.models.set(to, model);
        return [{ kind: "rename", table, to }];
      }
      case "AlterModelTable":
        return [
          {
            kind: "hazard",
            table,
            advice: `The table of ${table} is renamed, which breaks code that is still running.`,
          },
        ];
      default:
        return [];
    }
  }
}

function changeField(call: Call, table: string, { fields }: Model): Step[] {
  const column = textOf(argumentOf(call, 1, call.name === "RenameField" ? "old_name" : "name"));
  const [before, now] = [fields.get(column), fieldOf(argumentOf(call, 2, "field"))];
  const hazard = (advice: string): Step => ({ kind: "hazard", table, advice: `${table}.${column} ${advice}` });
  const only = (...steps: (Step | false | undefined)[]) => steps.filter((step): step is Step => Boolean(step));
  if (call.name === "RenameField") {
    const to = textOf(argumentOf(call, 2, "new_name"));
    fields.delete(column);
    if (before) fields.set(to, before);
    return [{ kind: "rename", table, column, to }];
  }
  if (call.name === "RemoveField") {
    fields.delete(column);
    return only(
      before?.isStored !== false && { kind: "drop", table, column },
      before &&
        !before.isNullable &&
        !before.filled &&
        hazard("is NOT NULL with no default, so the rollback fails on a table that has rows. First give it a default."),
    );
  }
  if (!now) return [{ kind: "opaque", what: `this ${call.name}` }];
  // A default that was given for this migration alone is not kept.
  const isKept = argumentOf(call, 3, "preserve_default")?.text !== "False";
  fields.set(column, isKept ? now : { ...now, hasDefault: false, filled: false });
  if (call.name === "AddField") {
    return only(
      { kind: "add", table, column, notNull: !now.isNullable, filled: now.filled },
      now.isUnique &&
        now.hasDefault &&
        hazard("is unique, and Django gives every row the same default, which fails on a table with two rows."),
    );
  }
  return only(
    before?.type !== now.type && { kind: "retype", table, column, from: before?.type, to: now.type },
    before?.isNullable && !now.isNullable && !now.hasDefault && { kind: "require", table, column },
  );
}
