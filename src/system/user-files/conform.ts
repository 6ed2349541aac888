import * as z from "zod";
import { folded, suggestion } from "../nearest.js";
import { oneLine } from "../text.js";
import { COMMAND_KEYS, holdsWindowsPath, withBackslashes } from "./backslashes.js";
import { withPlainSpaces } from "./pasted.js";
import { LineFault, type Tree } from "./tree.js";

type Shape = z.core.JSONSchema.JSONSchema;
type Path = readonly PropertyKey[];

const REMARKS = new Set(["$schema", "$comment", "//"]);
const NUMBERS_AS_TEXT = new Set(["id", "needs", "env"]);
const EXAMPLES: Record<string, string> = {
  agent: '"claude"',
  fallback: '"codex"',
  agents: '{ "mine": { "command": ["node", "agent.mjs"] } }',
  command: '["node", "agent.mjs"]',
  roles: '{ "reviewer": { "agent": "claude" } }',
  checks: '["npm test"]',
  check: '"npm test"',
  setup: '"npm ci"',
  carry: '["node_modules"]',
  protected: '["LICENSE"]',
  id: '"add-half"',
  goal: '"Add half(n), which halves n"',
  files: '["src/half.js"]',
  tasks: '[{ "id": "half", "goal": "Add half(n)", "files": ["src/half.js"] }]',
};

const shapeOf = (schema: z.ZodType): Shape => z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
const asShape = (shape: unknown): Shape => (shape && typeof shape === "object" ? (shape as Shape) : {});

function inside(shape: Shape, key: PropertyKey): Shape {
  if (typeof key === "number") return asShape(shape.items);
  return asShape(shape.properties ? shape.properties[String(key)] : shape.additionalProperties);
}

const keysOf = (shape: Shape): string[] | undefined =>
  shape.properties ? Object.keys(shape.properties) : asShape(shape.propertyNames).enum?.map(String);

const nameOf = (path: Path): string =>
  oneLine(path.map((key, at) => (typeof key === "number" ? `[${key}]` : `${at ? "." : ""}${String(key)}`)).join(""));

/**
 * The file's value, without defaults, once the schema accepts it. Unknown keys are faults at any depth, whether or
 * not the schema is strict.
 */
export function conform<Schema extends z.ZodType>(tree: Tree, schema: Schema): z.input<Schema> {
  const value = plain(tree, shapeOf(schema), []);
  const fault = faultIn(value, schema);
  if (fault) throw new LineFault(lineAt(tree, fault.path), fault.problem, fault.cure);
  return value as z.input<Schema>;
}

function plain(tree: Tree, shape: Shape, path: Path): unknown {
  const { value, typed } = tree;
  const key = path.findLast((part) => typeof part === "string") ?? "";
  if (Array.isArray(value)) return value.map((item, index) => plain(item, inside(shape, index), [...path, index]));
  if (value instanceof Map) return plainObject(value, shape, path);
  if (shape.type === "array" && inside(shape, 0).type === "string") {
    const item = plain(tree, inside(shape, 0), [...path, 0]);
    // A command line is not split here: only its writer knows which spaces part its arguments.
    if (typeof item === "string" && !(key === "command" && /\s/.test(item))) return [item];
  }
  if (typed !== undefined && holdsWindowsPath(key, typed)) return withBackslashes(typed);
  if (typeof value === "string") {
    if (shape.enum) return shape.enum.find((word) => folded(String(word)) === folded(value)) ?? value;
    if (key === "id" || key === "needs") return value.trim();
    if (COMMAND_KEYS.has(key) && key !== "command") return withPlainSpaces(value);
  }
  if (shape.type === "string" && typeof value === "number") {
    return path.some((part) => NUMBERS_AS_TEXT.has(String(part))) ? String(value) : value;
  }
  const wantsNumber = shape.type === "number" || shape.type === "integer";
  return wantsNumber && typeof value === "string" && /^\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

function plainObject(entries: Map<string, Tree>, shape: Shape, path: Path): unknown {
  const known = keysOf(shape);
  const kept: [string, unknown][] = [];
  for (const [key, tree] of entries) {
    if (REMARKS.has(key)) continue;
    if (known && !known.includes(key)) {
      const where = path.length > 0 ? ` in ${nameOf(path)}` : "";
      throw new LineFault(tree.line, `Unknown key "${oneLine(key)}"${where}.`, cureForKey(key, known, shape));
    }
    if (tree.value !== null) kept.push([key, plain(tree, inside(shape, key), [...path, key])]);
  }
  return Object.fromEntries(kept);
}

function cureForKey(key: string, known: string[], shape: Shape): string {
  const home = known.find((name) => {
    const child = inside(shape, name);
    return keysOf(child.type === "array" ? inside(child, 0) : child)?.includes(key);
  });
  return home ? `Move it inside "${home}".` : suggestion(key, known);
}

/** The line of the value at this path, or of the closest one around it. */
export function lineAt(tree: Tree, [key, ...rest]: Path): number {
  const { value } = tree;
  if (key === undefined) return tree.line;
  const child = value instanceof Map ? value.get(String(key)) : Array.isArray(value) ? value[Number(key)] : undefined;
  return child ? lineAt(child, rest) : tree.line;
}

/** The first thing that the schema refuses, in a user's words. */
export function faultIn(value: unknown, schema: z.ZodType): { path: Path; problem: string; cure: string } | undefined {
  const issue = schema.safeParse(value, { reportInput: true }).error?.issues[0];
  if (!issue) return undefined;
  const { path, input } = issue;
  const shape = path.reduce(inside, shapeOf(schema));
  const name = path.length > 0 ? `"${nameOf(path)}"` : "The file";
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0] ?? "";
    return { path, problem: `Unknown key "${oneLine(key)}".`, cure: suggestion(key, keysOf(shape) ?? []) };
  }
  const wanted = expected(shape);
  if (!wanted) return { path, problem: `${name} is not valid: ${issue.message}.`, cure: "Correct it, or remove it." };
  const found = oneLine(typeof input === "number" ? String(input) : (JSON.stringify(input) ?? ""), 60);
  const problem = found ? `${name} must be ${wanted}, not ${found}.` : `${name} is missing.`;
  if (shape.enum) return { path, problem, cure: suggestion(String(input), shape.enum.map(String)) };
  const at = path.findLastIndex((part) => typeof part === "string");
  const key = String(path[at] ?? "");
  const sample = example(key, path.slice(0, at + 1).reduce(inside, shapeOf(schema)));
  return { path, problem, cure: `For example: ${key && `"${oneLine(key)}": `}${sample}` };
}

function expected(shape: Shape): string | undefined {
  if (shape.enum) return `one of ${shape.enum.join(", ")}`;
  if (shape.type === "string") return shape.minLength ? "text that is not empty" : "text in quotes";
  if (shape.type === "array") return shape.minItems ? "a list that is not empty" : "a list";
  if (shape.type === "object") return "an object with keys and values";
  if (shape.type === "boolean") return "true or false";
  if (shape.type !== "number" && shape.type !== "integer") return undefined;
  const { minimum, exclusiveMinimum, maximum = Number.MAX_SAFE_INTEGER } = shape;
  return [
    shape.type === "integer" ? "a whole number" : "a number",
    minimum === undefined ? "" : ` from ${minimum}`,
    exclusiveMinimum === undefined ? "" : ` above ${exclusiveMinimum}`,
    maximum < Number.MAX_SAFE_INTEGER ? ` to ${maximum}` : "",
  ].join("");
}

function example(key: string, shape: Shape): string {
  const written = Object.hasOwn(EXAMPLES, key) ? EXAMPLES[key] : undefined;
  if (written) return written;
  if (shape.type === "array") return `[${example("", inside(shape, 0))}]`;
  if (shape.type !== "object") return JSON.stringify(shape.default ?? (shape.type === "string" ? "…" : 1));
  const keys = shape.required ?? keysOf(shape)?.slice(0, 1) ?? ["name"];
  return `{ ${keys.map((name) => `"${name}": ${example(name, inside(shape, name))}`).join(", ")} }`;
}
