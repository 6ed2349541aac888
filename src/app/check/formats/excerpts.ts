// The lines that findings are about, from the tree that was judged.
import type { Finding } from "../../../gates/finding.js";
import type { Repo } from "../../../system/git/types.js";
import { createSecrets } from "../../../system/secrets/index.js";
import { clip, printable } from "../../../system/text.js";
import type { CheckReport } from "../types.js";
import { byFile } from "./shortlist.js";

const [LINES_BEFORE, LINES_AFTER] = [1, 2];
const LONGEST_LINE = 160;

export interface SourceLine {
  /** Its number, padded to the width of its neighbours'. */
  label: string;
  text: string;
  isMeant: boolean;
}

export async function excerptsOf(
  repo: Repo,
  report: CheckReport,
  shown: readonly Finding[],
): Promise<Map<Finding, SourceLine[]>> {
  // Another finding's lines may lie beside the credential, or be part of a file that should be encrypted.
  const withheld = new Set(report.findings.filter(({ gate }) => gate === "secrets").map(({ file }) => file));
  const placed = shown.filter(({ file, line }) => file && line && !withheld.has(file));
  const excerpts = new Map<Finding, SourceLine[]>();
  if (placed.length === 0) return excerpts;
  const secrets = await createSecrets(repo.root);
  for (const [file = "", findings] of byFile(placed)) {
    const source = (await repo.at(report.tree).read(file)) ?? "";
    // Masked whole, since a private key is known by a line far above.
    const lines = secrets.mask(source.split("\n").map(printable).join("\n")).split("\n");
    for (const finding of findings) excerpts.set(finding, around(lines, finding.line ?? 0));
  }
  return excerpts;
}

function around(lines: readonly string[], line: number): SourceLine[] {
  const hasText = (number: number) => Boolean(lines[number - 1]?.trim());
  if (!hasText(line)) return [];
  let [first, last] = [line, line];
  while (first > line - LINES_BEFORE && hasText(first - 1)) first--;
  while (last < line + LINES_AFTER && hasText(last + 1)) last++;
  const texts = lines.slice(first - 1, last).map((text) => text.replaceAll("\t", "  ").trimEnd());
  const indent = Math.min(...texts.map((text) => text.search(/\S/)));
  return texts.map((text, index) => ({
    label: String(first + index).padStart(String(last).length),
    text: clip(text.slice(indent), LONGEST_LINE),
    isMeant: first + index === line,
  }));
}
