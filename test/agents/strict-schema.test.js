import { expect, test } from "vitest";
import * as z from "zod";
import { strictSchema } from "../../src/agents/codex/strict-schema.js";
import { planSchema } from "../../src/plan/schema.js";

const strictOf = (schema) => strictSchema(z.toJSONSchema(schema, { io: "input" }));
const orNull = (schema) => ({ anyOf: [schema, { type: "null" }] });
const closed = (properties) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  additionalProperties: false,
});

test("optional fields become required and nullable, at every depth", () => {
  const schema = z.object({
    default: z.string().min(1).describe("A field with a keyword's name"),
    items: z.array(z.object({ line: z.number().optional() })).default([]),
    by: z.record(z.enum(["unit", "e2e"]), z.string()),
    pick: z.discriminatedUnion("k", [z.object({ k: z.literal("a") }), z.object({ k: z.literal("b") })]),
  });
  expect(strictOf(schema)).toEqual(
    closed({
      default: { type: "string", description: "A field with a keyword's name" },
      items: orNull({ type: "array", items: closed({ line: orNull({ type: "number" }) }) }),
      by: closed({ unit: { type: "string" }, e2e: { type: "string" } }),
      pick: { anyOf: ["a", "b"].map((k) => closed({ k: { type: "string", enum: [k] } })) },
    }),
  );
});

test("a plan has a strict form", () => {
  expect(strictOf(z.object({ plan: planSchema })).properties.plan.required).toContain("tasks");
});

test.each([
  ["a free map", z.record(z.string(), z.string())],
  ["any value", z.unknown()],
])("%s has no strict form", (_what, field) => expect(strictOf(z.object({ field }))).toBeUndefined());
