import { listed, oneLine } from "../../../system/text.js";

const KINDS = ["Added", "Changed", "Deprecated", "Removed", "Fixed", "Security"];
const RELEASE = /^## (\[?Unreleased\]?(\(\S+\))?|\[?v?\d[^\s\]]*\]?(\(\S+\))? - \d{4}-\d\d-\d\d( \[YANKED\])?)$/i;

const linesOf = (text: string) => text.split("\n").map((line) => line.trimEnd());

/** What keeps the change to a changelog from being a Keep a Changelog entry. Older entries may be in any form. */
export function changelogFaults(before: string, after: string): string[] {
  const old = new Set(linesOf(before));
  const faults = new Set<string>();
  let [release, kind, added] = ["", "", 0];
  for (const line of linesOf(after)) {
    if (line.startsWith("## ")) [release, kind] = [line, ""];
    else if (line.startsWith("### ")) kind = line.slice(4).trim();
    else if (/^[-*] /.test(line) && !old.has(line)) {
      added++;
      if (!RELEASE.test(release))
        faults.add('A new entry must stand under "## [Unreleased]" or "## [1.2.3] - YYYY-MM-DD".');
      if (!KINDS.includes(kind)) faults.add(`A new entry must stand under one of: ### ${KINDS.join(", ### ")}.`);
    }
  }
  if (added === 0) faults.add("It has no new entry.");

  const kept = new Set(linesOf(after));
  const released = linesOf(before.replace(/^## \[?Unreleased[\s\S]*?(?=^## |(?![\s\S]))/im, ""));
  const lost = released.filter((line) => /^([-*]|##) /.test(line) && !kept.has(line)).map((line) => oneLine(line, 80));
  if (lost.length > 0) faults.add(`Released entries must stay as they were, but these are gone: ${listed(lost, 3)}`);
  return [...faults];
}
