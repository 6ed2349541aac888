import { baseText, checkRows, headline } from "../../app/check/formats/wording.js";
import { EMPTY_BASE } from "../../app/check/sides.js";
import type { CheckOptions, CheckReport } from "../../app/check/types.js";
import { evidenceText } from "../../gates/evidence-text.js";
import type { Repo } from "../../system/git/types.js";
import { paragraphs } from "../../system/template.js";
import { oneLine, plural } from "../../system/text.js";
import type { Layout } from "./layout.js";

const COLOURS = { PASS: "green", WARN: "yellow", BLOCK: "red" } as const;
const MARKS = { good: ["green", "✓"], bad: ["red", "✗"], unclear: ["yellow", "!"] } as const;
/** Where the values of the facts under the verdict begin. */
const VALUES_AT = 10;

type Asked = Pick<CheckOptions, "head" | "staged"> & { strict?: boolean };

/** A check's report for the terminal. */
export async function checkText(repo: Repo, report: CheckReport, asked: Asked, layout: Layout): Promise<string> {
  if (report.files === 0) return noChangeText(report, asked, layout);
  const { paint } = layout;
  const { verdict, findings, notes } = report;
  const fact = (name: string, value: string) => `  ${paint("dim", name.padEnd(VALUES_AT - 2))}${value}`;
  const ran = checkRows(report).map(({ tone, command, result }) => {
    const [colour, mark] = MARKS[tone];
    return `${paint(colour, mark)} ${layout.wrap(`${oneLine(command)}: ${result}`, VALUES_AT + 2)}`;
  });
  const proof = evidenceText(report.evidence);
  const strictly =
    asked.strict && verdict === "WARN" && report.findings.some(({ accepted }) => !accepted)
      ? " With --strict, that fails."
      : "";
  return paragraphs(
    [
      `${paint("bold", paint(COLOURS[verdict], verdict))}  ${layout.wrap(headline(report) + strictly, verdict.length + 2)}`,
      fact("change", layout.wrap(`${plural(report.files, "file")} in ${candidateText(asked)}`, VALUES_AT)),
      fact("base", layout.wrap(baseText(report), VALUES_AT)),
      ...(ran.length > 0 ? ran : ["nothing"]).map((row, index) => fact(index === 0 ? "ran" : "", row)),
      ...(proof ? [fact("proof", layout.wrap(proof, VALUES_AT))] : []),
    ].join("\n"),
    // Loaded only now, so that a pass that is known already stays quick.
    findings.length > 0 && (await (await import("./check-findings.js")).findingsText(repo, report, layout)),
    notes.map((note) => paint("dim", `· ${layout.wrap(oneLine(note, 600), 2)}`)).join("\n"),
  );
}

const candidateText = ({ head, staged }: Asked): string =>
  head !== undefined ? oneLine(head) : staged ? "the index" : "the working tree";

function noChangeText(report: CheckReport, asked: Asked, layout: Layout): string {
  const same = `${headline(report)} Nothing in ${candidateText(asked)} differs from ${baseText(report)}.`;
  if (report.baseName === EMPTY_BASE) return layout.wrap(same, 0);
  const head = asked.head === undefined ? undefined : oneLine(asked.head);
  const command = `gaffer check --base ${head === undefined ? "HEAD~1" : `${head}~1 --head ${head}`}`;
  return `${layout.wrap(same, 0)}\nTo judge the last commit: ${layout.paint("bold", command)}`;
}
