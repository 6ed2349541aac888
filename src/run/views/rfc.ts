import type { Breaking } from "../../gates/types.js";
import { fenced, paragraphs, section } from "../../system/template.js";
import { bullets, printable, unique } from "../../system/text.js";
import { inline, markdownTable } from "./format.js";

export interface Rfc {
  number: string;
  goal: string;
  date: string;
  author: string;
  status: "Proposed" | "Approved" | "Rejected" | "Deferred";
  run: string;
  base: string;
  items: readonly Breaking[];
}

function migration({ what, before, after }: Breaking): string {
  if (before === undefined)
    return `${inline(what)}\n\nBefore: the behaviour at the base commit. After: as described; dependents must follow it.`;
  return `Before:\n${fenced(printable(before))}\n\nAfter:\n${fenced(printable(after ?? "(removed: callers must stop using it)"))}`;
}

export function rfcMarkdown({ number, goal, date, author, status, run, base, items }: Rfc): string {
  const affected = unique(items.flatMap((item) => item.affected));
  const effort = (file: string) => {
    const changes = items.filter((item) => item.affected.includes(file)).length;
    return `${changes > 3 ? "medium" : "small"} (${changes} of the changes)`;
  };
  const impact = items.some(({ key }) => /^rfc:(schema|auth):/.test(key)) || affected.length > 5 ? "High" : "Medium";
  return `${paragraphs(
    `# RFC-${number}: ${inline(goal, 120)}`,
    bullets([
      `Date: ${date}`,
      `Author: ${inline(author)}, through gaffer run ${run}`,
      `Status: ${status}`,
      `Impact: ${impact}`,
    ]),
    section("What changes", bullets(items.map(({ what }) => inline(what, 2000)))),
    section("Why", inline(goal, 2000)),
    section("Migration", paragraphs(...items.map(migration))),
    section(
      "Rollback",
      `Before the merge, delete the run's branch. After it, revert the run's commits, which follow ${base}. A schema change also needs its down migration.`,
    ),
    section(
      "Affected systems",
      markdownTable(
        ["Where", "Effort"],
        affected.map((file) => [file, effort(file)]),
      ),
    ),
  )}\n`;
}
