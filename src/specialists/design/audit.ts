import { HtmlValidate, StaticConfigLoader } from "html-validate/browser";
import * as z from "zod";
import { isTestFile } from "../../languages/test-files.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { listed, oneLine, plural } from "../../system/text.js";
import { COMPUTED, htmlOf, isMarkup, SPREAD } from "./markup.js";

const MOST_FILES = 2000;
const MOST_FINDINGS = 500;
const NOT_THE_PRODUCT = /(^|\/)(node_modules|vendor|dist|build|coverage|\.gaffer)\/|\.min\.js$/;
const UNREADABLE_UI = /\.(swift|dart|storyboard|xib|xaml|astro|erb|pug|cshtml|blade\.php)$|res\/layout\/.*\.xml$/;

/** Rules that judge one element, and so hold for a component as for a whole page. */
const ELEMENT_RULES =
  "area-alt aria-hidden-body empty-heading empty-title hidden-focusable input-missing-label meta-refresh no-abstract-role no-autoplay text-content wcag/h30 wcag/h36 wcag/h37 wcag/h67 wcag/h71";
const PAGE_RULES = "heading-level no-dup-id no-missing-references unique-landmark element-required-attributes";
/** One that a layout replaces is only a part. */
const WHOLE_PAGE = new RegExp(`<html\\b(?![^>]*${SPREAD})`, "i");

export const auditSchema = z.object({
  engine: z.string(),
  audited: z.number(),
  total: z.number(),
  findings: z.array(z.object({ file: z.string(), line: z.number(), rule: z.string(), message: z.string() })),
  /** What was not audited, in words. */
  gaps: z.array(z.string()),
});
export type Audit = z.infer<typeof auditSchema>;

function validator(rules: string): HtmlValidate {
  const config = { root: true, rules: Object.fromEntries(rules.split(" ").map((rule) => [rule, "error" as const])) };
  return new HtmlValidate(new StaticConfigLoader({ ...config, elements: ["html5"] }));
}

/** Whether the element at this place gets attributes, or an id for its label, that only the running code knows. */
function isUnknowable(html: string, offset: number, rule: string): boolean {
  const tag = html.slice(html.lastIndexOf("<", offset), html.indexOf(">", offset) + 1);
  if (rule === "element-required-attributes") return !/^<(html|iframe)\b/i.test(tag);
  // Browsers fall back on the title for a name.
  if (rule === "text-content" && /\stitle="[^"]/.test(tag)) return true;
  return (
    tag.includes(SPREAD) ||
    (/^(no-dup-id|no-missing-references|input-missing-label)$/.test(rule) &&
      new RegExp(`\\b(id|for|aria-\\w+)="?[^"]*${COMPUTED}`).test(tag))
  );
}

/** Runs html-validate's accessibility rules over the project's pages and components. It runs none of their code. */
export async function auditMarkup(files: Snapshot, signal: AbortSignal): Promise<Audit> {
  const paths = (await files.files()).filter((path) => !NOT_THE_PRODUCT.test(path) && !isTestFile(path));
  const markup = paths.filter(isMarkup).sort((a, b) => Number(a.endsWith(".js")) - Number(b.endsWith(".js")));
  const [forParts, forPages] = [validator(ELEMENT_RULES), validator(`${ELEMENT_RULES} ${PAGE_RULES}`)];
  const audit: Audit = { engine: "html-validate", audited: 0, total: 0, findings: [], gaps: [] };
  const unread: string[] = [];
  for (const file of markup.slice(0, MOST_FILES)) {
    signal.throwIfAborted();
    const text = await files.read(file);
    const html = text === null ? null : await htmlOf(file, text);
    if (html === "") continue;
    const report = html === null ? null : await (WHOLE_PAGE.test(html) ? forPages : forParts).validateString(html);
    const messages = report?.results.flatMap((result) => result.messages) ?? [];
    if (html === null || messages.some(({ ruleId }) => ruleId === "parser-error")) {
      unread.push(file);
      continue;
    }
    audit.audited++;
    for (const { line, offset, ruleId: rule, message } of messages) {
      if (!isUnknowable(html, offset, rule) && ++audit.total <= MOST_FINDINGS)
        audit.findings.push({ file, line, rule, message: oneLine(message) });
    }
  }
  const others = paths.filter((path) => UNREADABLE_UI.test(path));
  audit.gaps = [
    unread.length > 0 && `${plural(unread.length, "file")} that could not be parsed: ${listed(unread, 5)}`,
    others.length > 0 && `${plural(others.length, "file")} of native or other template code: ${listed(others, 3)}`,
    markup.length > MOST_FILES && `${plural(markup.length - MOST_FILES, "file")} past the first ${MOST_FILES}`,
  ].filter((gap) => gap !== false);
  return audit;
}
