import { misspelt, suggestion } from "../../system/nearest.js";
import { oneLine } from "../../system/text.js";
import { givenTwice, LineFault } from "../../system/user-files/tree.js";
import { type Field, inlineField, type Kind, named, saysNone, splitLabel, startsField } from "./layout.js";
import type { Block, Item, Text } from "./outline.js";

export type Values = Record<string, unknown>;

const textOf = (block: Text): string => block.lines.join(block.kind === "paragraph" ? " " : "\n");

const paragraph = (line: number, text: string): Text[] => (text ? [{ kind: "paragraph", line, lines: [text] }] : []);

export const notUnderstood = (block: Block, cure: string): LineFault =>
  new LineFault(block.line, `gaffer does not understand "${oneLine(readText([block]), 60)}" here.`, cure);

/** Prose, in which bullets are just more text. */
export function readText(blocks: readonly Block[]): string {
  const parts = blocks.map((block, index) => {
    const gap = index === 0 ? "" : block.kind === "item" ? "\n" : "\n\n";
    if (block.kind !== "item") return gap + textOf(block);
    return gap + `${block.mark} ${readText(block.blocks).replaceAll("\n", "\n  ")}`.trimStart();
  });
  return parts.join("");
}

/** The bullets of a list. Text with no bullet is an item too, unless it says that there is none. */
export function itemsOf(blocks: readonly Block[]): Item[] {
  const [only] = blocks;
  if (blocks.length === 1 && only?.kind === "paragraph" && saysNone(textOf(only))) return [];
  return blocks
    .map(
      (block): Item => (block.kind === "item" ? block : { kind: "item", line: block.line, mark: "", blocks: [block] }),
    )
    .filter((item) => item.blocks.length > 0);
}

/** The code span that starts the text, and what follows it. */
export function leadingSpan(text: string): { code: string; rest: string } | undefined {
  const ticks = /^`+/.exec(text)?.[0];
  if (!ticks) return undefined;
  for (const run of text.matchAll(/`+/g)) {
    if (run.index === 0 || run[0] !== ticks) continue;
    return { code: text.slice(ticks.length, run.index).trim(), rest: text.slice(run.index + ticks.length) };
  }
  return undefined;
}

/** Several paths with no backticks are told from one path with spaces by their endings. */
function bareNames(text: string): string[] {
  const words = text.split(/\s+/).filter((word) => word !== "and");
  return words.every((word) => /(\.\w+|[*/])$/.test(word)) ? words : [text];
}

function readCodes(block: Block, kind: Kind): string[] {
  if (block.kind === "item") throw notUnderstood(block, "Line it up with the bullets beside it.");
  if (block.kind !== "paragraph") return [textOf(block)];
  const refuse = () => notUnderstood(block, "Put each path or command in backticks, with no remark beside it.");
  // Two bare lines may be one wrapped command or two commands.
  if (kind !== "names" && block.lines.length > 1 && !textOf(block).startsWith("`")) throw refuse();
  const codes: string[] = [];
  for (let rest = textOf(block); rest; ) {
    const span = leadingSpan(rest);
    if (span) {
      codes.push(span.code);
      rest = span.rest.replace(/^[\s,;]*(?:and\s+|\.$)?/, "");
      if (rest && !rest.startsWith("`") && !(kind === "names" && span.rest.startsWith(","))) throw refuse();
      continue;
    }
    const bare = kind === "names" ? (/^(?:[^,;{]+|\{[^{}]*\}|\{)*/.exec(rest)?.[0] ?? rest) : rest;
    if (bare.includes("`") || (kind === "names" && /:\s|\s\([^()]*\)$/.test(bare))) throw refuse();
    if (bare.trim()) codes.push(...(kind === "names" ? bareNames(bare.trim()) : [bare]));
    rest = rest.slice(bare.length + 1).replace(/^\s*(?:and\s+)?/, "");
  }
  return codes;
}

function labelOf(item: Item): { label: string; blocks: Block[] } | undefined {
  const [first, ...others] = item.blocks;
  if (first?.kind !== "paragraph") return undefined;
  const split = splitLabel(first.lines[0] ?? "");
  if (!split) return undefined;
  const lines = [split.rest, ...first.lines.slice(1)].filter(Boolean);
  return { label: split.label, blocks: lines.length > 0 ? [{ ...first, lines }, ...others] : others };
}

export function readValue(blocks: readonly Block[], kind: Kind, siblings: readonly Field[] = []): string | string[] {
  for (const block of blocks) {
    if (block.kind === "item" && named(labelOf(block)?.label ?? "", siblings)) {
      throw notUnderstood(block, "Line it up with the other fields.");
    }
    // As one script, only its last command would decide whether it passes.
    if (block.kind === "fence" && block.lines.length > 1 && (kind === "commands" || kind === "names")) {
      throw notUnderstood(block, "Give each one a bullet of its own. A script of several lines goes inside a bullet.");
    }
  }
  if (kind === "text") return readText(blocks);
  const items = itemsOf(blocks);
  if (kind === "texts") return items.map((item) => readText(item.blocks));
  const codes = items.flatMap((item) => item.blocks.flatMap((block) => readCodes(block, kind)));
  if (kind !== "code") return codes;
  if (blocks[0] && codes.length > 1) throw notUnderstood(blocks[0], "Give only one here. Join commands with &&.");
  return codes[0] ?? "";
}

export function readFields(blocks: readonly Block[], fields: readonly Field[]): Values {
  const labels = fields.map(({ labels }) => labels[0]);
  const values: Values = {};
  const lines = new Map<string, number>();
  for (const item of itemsOf(blocks)) {
    const found = labelOf(item);
    if (!found) throw notUnderstood(item, `Start it with one of: ${labels.map((label) => `${label}:`).join(" ")}`);
    const field = named(found.label, fields);
    if (!field) throw new LineFault(item.line, `Unknown field "${found.label}".`, suggestion(found.label, labels));
    if (found.blocks.length === 0 && !field.required) {
      throw new LineFault(
        item.line,
        `"${found.label}" has no value.`,
        "Indent its value below it, or remove the line.",
      );
    }
    const value = readValue(found.blocks, field.kind, fields);
    const [earlier, first] = [values[field.key], lines.get(field.key)];
    if (first && !Array.isArray(earlier)) throw givenTwice(`"${field.labels[0]}"`, item.line, first);
    values[field.key] = Array.isArray(earlier) ? earlier.concat(value) : value;
    lines.set(field.key, item.line);
  }
  for (const { key, kind, required } of fields) if (required) values[key] ??= readValue([], kind);
  return values;
}

/** A list whose bullets are text with fields under it, such as a risk and its mitigation. */
export function readRecords(blocks: readonly Block[], head: string, fields: readonly Field[]): Values[] {
  const inline = inlineField(fields);
  const labels = fields.flatMap((field) => field.labels);
  const records: { text: Block[]; fields: Block[] }[] = [];
  for (const item of itemsOf(blocks)) {
    const previous = records.at(-1);
    const label = labelOf(item)?.label;
    if (label && startsField(`${label}:`) && (!item.mark || named(label, fields) || misspelt(label, labels))) {
      if (!previous) throw notUnderstood(item, "Put it under the bullet that it belongs to.");
      previous.fields.push(item);
      continue;
    }
    const text = item.blocks.filter((block) => block.kind !== "item");
    const own: Block[] = item.blocks.filter((block) => block.kind === "item");
    const sentence = text[0]?.kind === "paragraph" ? textOf(text[0]) : "";
    const at = sentence.search(inline);
    if (at > 0) {
      text.splice(0, 1, ...paragraph(item.line, sentence.slice(0, at).trim()));
      own.unshift(...paragraph(item.line, sentence.slice(at).trim()));
    }
    records.push({ text, fields: own });
  }
  return records.map((record) => ({ [head]: readText(record.text), ...readFields(record.fields, fields) }));
}
