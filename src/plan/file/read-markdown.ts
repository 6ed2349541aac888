import { nearest } from "../../system/nearest.js";
import { oneLine, printable, slug } from "../../system/text.js";
import { givenTwice, LineFault } from "../../system/user-files/tree.js";
import { MAX_TASKS, type Plan, planSchema } from "../schema.js";
import {
  CHECK,
  NOTES_HEADING,
  named,
  SECTIONS,
  type Section,
  STEP_FIELDS,
  splitLabel,
  VERIFICATION,
} from "./layout.js";
import { type Item, outline, type Part } from "./outline.js";
import {
  itemsOf,
  leadingSpan,
  notUnderstood,
  readFields,
  readRecords,
  readText,
  readValue,
  type Values,
} from "./read-values.js";
import { tooManyTasks } from "./size.js";

const STEP_EXAMPLE = 'A step is a heading such as "### Step 1: add-half" under "## Steps", its goal, and "- Files: …".';

const sectionNamed = (title: string) => named(title.replace(/^\d+[.)]/, ""), SECTIONS);

export function readMarkdown(text: string): Plan {
  const { title, found, steps } = sortParts(outline(printable(text)));
  const plan: Values = {};
  const deliberation: Values = {};
  for (const [section, part] of found) {
    (section.deliberation ? deliberation : plan)[section.key] = readSection(section, part, steps);
  }
  if (!plan.tasks) throw new LineFault(1, 'The plan has no "## Steps" section.', STEP_EXAMPLE);
  const goal = plan.goal ?? title;
  if (goal === undefined) throw new LineFault(1, "The plan has no goal.", 'Write it under "## Requirements summary".');
  const verification = Array.isArray(plan.verification) ? plan.verification : [];
  if (verification.length > 0) plan.criteria = [plan.criteria ?? [], verification].flat();
  if (Object.keys(deliberation).length > 0) {
    plan.deliberation = { principles: [], drivers: [], options: [], ...deliberation };
  }
  return planSchema.parse({ ...plan, goal });
}

function sortParts(parts: Iterable<Part>): { title: string | undefined; found: Map<Section, Part>; steps: Part[] } {
  const found = new Map<Section, Part>();
  const steps: Part[] = [];
  let title: string | undefined;
  let stepsLevel: number | undefined;
  let index = -1;
  for (const part of parts) {
    index++;
    if (stepsLevel !== undefined && part.level > stepsLevel && part.title !== NOTES_HEADING) {
      if (steps.push(part) > MAX_TASKS) throw tooManyTasks(part.line);
      continue;
    }
    const section = sectionNamed(part.title);
    stepsLevel = section?.kind === "steps" ? part.level : undefined;
    if (section) {
      const first = found.get(section);
      if (first) throw givenTwice(`The section "${section.labels[0]}"`, part.line, first.line);
      found.set(section, part);
      continue;
    }
    if (index === 1 && part.level === 1) title = part.title.replace(/^plan\s*(?:[:–—-]\s+|$)/i, "") || undefined;
    else if (index > 0 && part.title !== NOTES_HEADING) throw unknownSection(part);
    const [stray] = part.blocks;
    if (stray)
      throw notUnderstood(stray, 'Move it into a section, such as "## Background", or into a <!-- comment -->.');
  }
  return { title, found, steps };
}

function unknownSection({ line, title }: Part): LineFault {
  const labels = SECTIONS.map(({ labels }) => labels[0]);
  const meant = nearest(title, labels);
  const cure =
    meant && !/\d/.test(title) ? `Did you mean "${meant}"?` : `Use one of: ${labels.join(", ")}. ${STEP_EXAMPLE}`;
  return new LineFault(line, `Unknown section "${oneLine(title, 60)}".`, cure);
}

function readSection(section: Section, { blocks }: Part, steps: Part[]): unknown {
  switch (section.kind) {
    case "steps": {
      const listed = itemsOf(blocks).map((item): Part => {
        const [first, ...rest] = item.blocks;
        if (!item.mark || first?.kind !== "paragraph") throw notUnderstood(item, STEP_EXAMPLE);
        return { line: item.line, level: 3, title: readText([first]), blocks: rest };
      });
      const all = [...listed, ...steps];
      const extra = all[MAX_TASKS];
      if (extra) throw tooManyTasks(extra.line);
      return all.map(readStep);
    }
    case "verification":
      return itemsOf(blocks.filter((block) => readText([block]) !== VERIFICATION)).flatMap(readVerification);
    case "records":
      return readRecords(blocks, section.head, section.fields);
    case "fields":
      return readFields(blocks, section.fields);
    default:
      return readValue(blocks, section.kind);
  }
}

/** What a user adds under Verification is a criterion, and a command there is its check. */
function readVerification(item: Item): Values[] {
  const text = readText(item.blocks);
  const command = leadingSpan(text.replace(/^run:? /i, ""));
  if (command && /^\.?$/.test(command.rest)) return [{ text, check: command.code }];
  const isCommands = item.blocks[0]?.kind === "fence" || named(splitLabel(text)?.label ?? "", [CHECK]);
  if (!isCommands) return readRecords([item], "text", [CHECK]);
  const checks =
    item.blocks[0]?.kind === "fence"
      ? readValue(item.mark ? [item] : item.blocks, "commands")
      : readFields([item], STEP_FIELDS).checks;
  return [checks].flat().map((check) => ({ text: `\`${check}\``, check }));
}

function readStep({ line, title, blocks }: Part): Values {
  const heading = readStepHeading(title);
  const prose = blocks.filter((block) => block.kind !== "item");
  const firstField = blocks.find((block) => block.kind === "item")?.line ?? Number.POSITIVE_INFINITY;
  const stray = prose.find(
    (block) => block.line > firstField && (block.kind === "fence" || block.lines[0]?.[0] === "`"),
  );
  if (stray) throw notUnderstood(stray, "Indent it under the field that it belongs to, or move it up to the goal.");
  const fields = readFields(
    blocks.filter((block) => block.kind === "item"),
    STEP_FIELDS,
  );
  const goals = [heading.goal, prose.length > 0 ? readText(prose) : undefined, fields.goal].filter(
    (goal) => goal !== undefined,
  );
  const name = `The step "${oneLine(title, 60)}"`;
  if (goals.length === 0) throw new LineFault(line, `${name} has no goal.`, "Say what it does, under its heading.");
  if (!fields.files) throw new LineFault(line, `${name} names no files.`, 'Add a line such as "- Files: src/half.js".');
  return { id: heading.id, ...fields, goal: goals.join("\n\n") };
}

/** "Step 2: `half`", "half: Add half(n)" or "2. Add half(n)". The number is only for the reader. */
function readStepHeading(title: string): { id: string; goal?: string } {
  const numbered = /^(?:(?:step|task) +(\d+)(?:\s*[.:)–—-]\s+|[.:)]?$|\s+)|(\d+)(?:[.)]\s+|[.)]?$))/i.exec(title);
  const rest = title.slice(numbered?.[0].length ?? 0);
  if (!rest) return { id: numbered?.[1] ?? numbered?.[2] ?? "" };
  const span = leadingSpan(rest);
  const [, id, goal] = span ? [rest, span.code, span.rest] : (/^([^\s:]+)(:\s.*|\s[–—-]\s.*)?$/.exec(rest) ?? []);
  if (id === undefined) return { id: slug(rest), goal: rest };
  return goal ? { id, goal: goal.replace(/^\s*[:–—-]?\s*/, "") } : { id };
}
