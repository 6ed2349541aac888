import { Lexer, type MarkedToken } from "marked";
import { unique } from "../../system/text.js";

/** What the Markdown of a PACK.md says. */
export interface PackIndex {
  triggers: string[];
  constraints: string;
  /** The rows of the table of skills. */
  listed: { name: string; link: string; description: string }[];
  /** The skills written out in it. */
  inline: { name: string; description: string; text: string }[];
  workflows: { name: string; sequence: string; description: string }[];
}

interface Section {
  title: string;
  tokens: MarkedToken[];
}

function sectionsOf(tokens: readonly MarkedToken[], depth: number): Section[] {
  const sections: Section[] = [];
  for (const token of tokens) {
    // A rule straight under a skill's last line makes that line a heading to Markdown, but not to its author.
    const opens = token.type === "heading" && token.depth <= depth && token.raw.trimStart().startsWith("#");
    if (opens) sections.push({ title: plain(token.text), tokens: [] });
    else sections.at(-1)?.tokens.push(token);
  }
  return sections;
}

const plain = (text: string): string =>
  text
    .replace(/\[([^\]]*)\]\([^)]*\)/g, "$1")
    .replace(/[`*]/g, "")
    .trim();

const textOf = (tokens: readonly MarkedToken[]): string =>
  tokens
    .map((token) => token.raw)
    .join("")
    .trim()
    .replace(/(?:^|\n)-{3,}$/, "")
    .trim();

const rowsOf = (tokens: readonly MarkedToken[]): string[][] =>
  tokens.flatMap((token) => (token.type === "table" ? token.rows.map((row) => row.map((cell) => cell.text)) : []));

function triggersIn(text: string): string[] {
  const lines = text.split(/\n(?=\s*(?:[-*+]|\d+\.)\s)/).filter((line) => !/^\W*called by/i.test(line));
  const quoted = lines.flatMap((line) => [...line.matchAll(/`([^`\n]{1,200})`/g)].map(([, item = ""]) => item.trim()));
  // A manifest or a source folder is named as the place to look in, and is in every project.
  return unique(quoted.filter((item) => item && !/^(?:\/|package\.json$|src\/$)/.test(item)));
}

export function parsePackIndex(markdown: string): PackIndex {
  const sections = sectionsOf(new Lexer().blockTokens(markdown) as MarkedToken[], 2);
  const under = (title: RegExp): MarkedToken[] =>
    sections.filter((section) => title.test(section.title)).flatMap((section) => section.tokens);
  const skills = under(/^skills\b/i);
  const firstHeading = skills.findIndex((token) => token.type === "heading" && token.depth > 3);
  return {
    triggers: triggersIn(textOf(under(/^triggers\b/i))),
    constraints: textOf(under(/^constraints\b/i)),
    listed: rowsOf(firstHeading < 0 ? skills : skills.slice(0, firstHeading)).map(([cell = "", ...rest]) => ({
      name: plain(cell),
      link: /\]\(\s*<?([^)>#"]*)/.exec(cell)?.[1]?.trim() ?? "",
      description: rest.at(-1) ?? "",
    })),
    inline: sectionsOf(skills, 3).map(({ title, tokens }) => ({
      name: title,
      description: tokens.find((token) => token.type === "paragraph")?.raw.trim() ?? "",
      text: textOf(tokens),
    })),
    workflows: rowsOf(under(/^(?:common )?workflows\b/i)).map(([name = "", sequence = "", ...rest]) => ({
      name: plain(name),
      sequence,
      description: rest.join("; "),
    })),
  };
}
