import { isRecord } from "../../system/json.js";

type Schema = Record<string, unknown>;

// Providers refuse keywords that they don't know. gaffer validates the answer against the whole schema itself.
const KEPT = ["type", "description", "enum", "minItems", "maxItems"];

class Inexpressible extends Error {}

/**
 * The schema in the form that OpenAI's strict mode takes: every property required, the optional ones nullable, and
 * no others. Undefined if it allows something that the form cannot, such as a free map or a value of any type.
 */
export function strictSchema(schema: Schema): Schema | undefined {
  try {
    return schema.type === "object" ? strict(schema) : undefined;
  } catch (error) {
    if (error instanceof Inexpressible) return undefined;
    throw error;
  }
}

function strict(schema: unknown): Schema {
  if (!isRecord(schema) || schema.allOf || schema.prefixItems) throw new Inexpressible();
  if (typeof schema.$ref === "string") return { $ref: schema.$ref };
  const result: Schema = Object.fromEntries(KEPT.filter((key) => key in schema).map((key) => [key, schema[key]]));
  if ("const" in schema) result.enum = [schema.const];
  for (const key of ["$defs", "definitions"]) {
    if (isRecord(schema[key])) result[key] = mapValues(schema[key], strict);
  }
  const choices = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(choices)) return { ...result, anyOf: choices.map(strict) };
  const types = [schema.type ?? []].flat();
  if (types.length === 0) throw new Inexpressible();
  if (types.includes("array")) result.items = strict(schema.items);
  return types.includes("object") ? { ...result, ...closedObject(schema) } : result;
}

function closedObject(schema: Schema): Schema {
  const required = Array.isArray(schema.required) ? schema.required : [];
  const properties = mapValues(propertiesOf(schema), (property, name) =>
    required.includes(name) ? strict(property) : { anyOf: [strict(property), { type: "null" }] },
  );
  return { properties, required: Object.keys(properties), additionalProperties: false };
}

function propertiesOf({ properties, propertyNames, additionalProperties }: Schema): Schema {
  if (isRecord(properties)) return properties;
  if (!isRecord(propertyNames) || !Array.isArray(propertyNames.enum)) throw new Inexpressible();
  return Object.fromEntries(propertyNames.enum.map((name) => [name, additionalProperties]));
}

const mapValues = (record: Schema, change: (value: unknown, key: string) => Schema): Schema =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));
