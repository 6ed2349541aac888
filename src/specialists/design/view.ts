import { inline, markdownTable } from "../../run/views/format.js";
import { paragraphs, section } from "../../system/template.js";
import { bullets, oneLine, plural } from "../../system/text.js";
import type { Audit } from "./audit.js";
import type { Pair } from "./contrast.js";
import { CONVENTIONS, type Platform } from "./platform.js";
import type { DesignSystem } from "./system.js";

const NEEDS_A_BROWSER =
  "whatever needs the running product: rendered contrast, focus order, keyboard use, computed attributes and other libraries' components";

const tokenTable = (tokens: DesignSystem["spacing"] = []) =>
  markdownTable(
    ["Token", "Value"],
    tokens.map(({ name, value }) => [name, value]),
  );

export function systemMarkdown(platform: Platform, system: DesignSystem, pairs: readonly Pair[]): string {
  const { direction, colors, typography, spacing, shape, writing, avoid = [] } = system;
  const { voice, buttons, errors, emptyStates, confirmations } = writing;
  const patterns = {
    Voice: voice,
    Buttons: buttons,
    Errors: errors,
    "Empty states": emptyStates,
    Confirmations: confirmations,
  };
  return `${paragraphs(
    "# Design system",
    inline(direction, 3000),
    section("Platform", `${platform}. ${CONVENTIONS[platform]}`),
    section(
      "Colour tokens",
      markdownTable(
        ["Token", "Role", "Value", "Dark"],
        colors.map(({ name, role, value, dark = "" }) => [name, role, value, dark]),
      ),
    ),
    section(
      "Contrast (WCAG 2 AA, computed)",
      markdownTable(
        ["Colour", "On", "Theme", "Ratio", "Needed"],
        pairs.map(({ foreground, background, theme, ratio, needed }) => [
          foreground,
          background,
          theme,
          `${ratio}:1`,
          `${needed}:1`,
        ]),
      ),
    ),
    section("Typography tokens", tokenTable(typography)),
    section("Spacing tokens", tokenTable(spacing)),
    section("Shape and motion tokens", tokenTable(shape)),
    section(
      "UX writing",
      bullets(Object.entries(patterns).map(([name, text]) => `**${name}:** ${inline(text, 2000)}`)),
    ),
    section("Avoid", bullets(avoid.map((item) => inline(item)))),
  )}\n`;
}

/** `asText` makes a finding safe for where it is shown: its message names HTML tags. */
export function auditText({ engine, audited, total, findings, gaps }: Audit, most: number, asText = oneLine): string {
  const shown = findings
    .slice(0, most)
    .map(({ file, line, rule, message }) => asText(`${file}:${line}: ${message} (${rule})`, 400));
  return paragraphs(
    section(
      "Accessibility",
      [
        audited === 0
          ? "No markup could be audited."
          : `${engine} read ${plural(audited, "file")} and has ${plural(total, "finding")}.`,
        bullets([...shown, ...(total > shown.length ? [`and ${total - shown.length} more`] : [])]),
      ]
        .join("\n")
        .trim(),
    ),
    section("Not audited", bullets([...gaps.map((gap) => asText(gap, 600)), NEEDS_A_BROWSER])),
  );
}
