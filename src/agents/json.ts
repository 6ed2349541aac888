import * as z from "zod";
import { isRecord, parsedJson } from "../system/json.js";

export function parseObject(text: string): Record<string, unknown> | undefined {
  const value = /^\s*\{/.test(text) ? parsedJson(text.trim()) : undefined;
  return isRecord(value) ? value : undefined;
}

/** A field that agents may leave out or reshape between versions, without the rest of the message being lost. */
export const maybe = <T extends z.ZodType>(schema: T) => schema.optional().catch(undefined);

export const fields = z.record(z.string(), z.unknown());

/** The text in a string or in a list of content blocks. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).filter(Boolean).join("\n");
  return isRecord(content) ? textOf(content.text ?? content.content) : "";
}
