import { fenced } from "../../system/template.js";
import { oneLine, printable } from "../../system/text.js";
import type { Plan, Task } from "../schema.js";
import {
  type Field,
  inlineField,
  NOTES_END,
  NOTES_HEADING,
  SECTIONS,
  type Section,
  STEP_FIELDS,
  saysNone,
  startsField,
  VERIFICATION,
} from "./layout.js";
import { BULLET } from "./outline.js";
import type { Values } from "./read-values.js";

/** A section that gaffer generates, such as the roster. It is not read back. */
export interface PlanNote {
  title: string;
  body: string;
}

const UNSAVABLE = /[\p{Cs}\u2028\u2029\ufeff]/u;

/** The plan as Markdown, from which `readPlanFile` gets the same plan. */
export function renderPlan(plan: Plan, notes: readonly PlanNote[] = [], title = "Plan"): string {
  const parts = [`# ${title}`];
  for (const section of SECTIONS) {
    const values: Values = (section.deliberation ? plan.deliberation : plan) ?? {};
    const value = values[section.key];
    if (value !== undefined || section.kind === "verification") {
      parts.push(`## ${section.labels[0]}`, renderSection(section, value) || "None.");
    }
  }
  if (notes.length > 0) {
    const generated = notes.flatMap(({ title, body }) => [`### ${oneLine(title)}`, savable(body).trim()]);
    parts.push(`## ${NOTES_HEADING}`, ...generated, NOTES_END);
  }
  return `${parts.join("\n\n")}\n`;
}

// The layout names the keys of the plan's schema, so each value has the type that its kind says.
function renderSection(section: Section, value: unknown): string {
  switch (section.kind) {
    case "text":
      return prose(value as string);
    case "texts":
      return (value as string[]).map((text) => bullet(prose(text))).join("\n");
    case "steps":
      return (value as Task[]).map(renderStep).join("\n\n");
    case "verification":
      return VERIFICATION;
    case "fields":
      return renderFields(value as Values, section.fields).join("\n");
    case "records": {
      const inline = inlineField(section.fields);
      const records = (value as Values[]).map((record) => {
        const text = record[section.head] as string;
        const head = inline.test(text) ? quoted(text) : prose(text);
        return bullet([head, ...renderFields(record, section.fields)].join("\n"));
      });
      return records.join("\n");
    }
  }
}

function renderStep({ id, goal, ...rest }: Task, index: number): string {
  const heading = `### Step ${index + 1}${fitsSpan(id) ? `: ${code(id)}` : ""}`;
  const fields = renderFields(fitsSpan(id) ? rest : { id, ...rest }, STEP_FIELDS);
  return [heading, prose(goal), fields.join("\n")].join("\n\n");
}

function renderFields(values: Values, fields: readonly Field[]): string[] {
  return fields.flatMap(({ key, kind, labels }) => {
    const value = values[key] as string | string[] | undefined;
    if (value === undefined) return [];
    const [write, fitsLine] = kind === "text" || kind === "texts" ? [prose, isPlain] : [code, fitsSpan];
    const items = [value].flat();
    const label = `**${labels[0]}:**`;
    if (items.length === 0) return bullet(`${label} none`);
    const inline = items.every(fitsLine) && (items.length === 1 || kind === "names");
    if (inline) return bullet(`${label} ${items.map(write).join(", ")}`);
    const below = Array.isArray(value) ? value.map((item) => bullet(write(item))) : [write(value)];
    return bullet([label, ...below].join("\n"));
  });
}

const bullet = (text: string): string => `- ${text.replace(/\n(?!\n)/g, "\n  ")}`;

const savable = (text: string): string => printable(text).replace(new RegExp(UNSAVABLE, "gu"), "");
const isSavable = (text: string): boolean => printable(text) === text && !UNSAVABLE.test(text);
const isOneLine = (text: string): boolean => text !== "" && text === text.trim() && !text.includes("\n");
const fitsSpan = (text: string): boolean => isOneLine(text) && isSavable(text) && !text.includes("``");

const isPlain = (text: string): boolean =>
  isOneLine(text) &&
  isSavable(text) &&
  !/^(?:[-#>=<[*_]|~~~|```)/.test(text) &&
  !BULLET.test(text) &&
  !startsField(text) &&
  !saysNone(text);

const prose = (text: string): string => (text.split("\n\n").every(isPlain) ? text : quoted(text));

function quoted(text: string): string {
  if (!isSavable(text)) return escaped(text);
  return text
    .split("\n")
    .map((line) => (line ? `> ${line}` : ">"))
    .join("\n");
}

function code(text: string): string {
  if (fitsSpan(text)) return text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``;
  return isSavable(text) ? fenced(text) : escaped(text);
}

/** For text that a file or an editor would not keep as it is. */
function escaped(text: string): string {
  const json = JSON.stringify(text).replace(/[^ -~]/gu, (char) =>
    isSavable(char) ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
  return fenced(json, "escaped");
}
