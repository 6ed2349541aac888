import { type DoctorFinding, examine } from "../../app/doctor.js";
import { oneLine, plural, printable } from "../../system/text.js";
import { type OutputFlags, output } from "../output.js";
import { type Paint, painterFor } from "../terminal/style.js";

const LOOKS = { ok: ["✓", "green"], warning: ["!", "yellow"], problem: ["✗", "red"] } as const;

export async function doctor(flags: OutputFlags): Promise<void> {
  const findings = await examine(process.cwd());
  const problems = findings.filter(({ level }) => level === "problem").length;
  const paint = painterFor(process.stdout);
  output(flags, { ok: problems === 0, findings }, () => {
    const width = Math.max(...findings.map(({ area }) => oneLine(area, 20).length));
    const verdict =
      problems > 0
        ? paint("red", `${plural(problems, "problem")} to mend before a run.`)
        : "Ready to run. A run tries these checks before it calls an agent.";
    return `${findings.map((finding) => findingText(finding, width, paint)).join("\n")}\n\n${verdict}`;
  });
  if (problems > 0) process.exitCode = 2;
}

function findingText(finding: DoctorFinding, width: number, paint: Paint): string {
  const [sign, colour] = LOOKS[finding.level];
  const cure = finding.level === "ok" ? "" : `\n${paint("cyan", printable(finding.cure))}`;
  const body = (printable(finding.text) + cure).replaceAll("\n", `\n${" ".repeat(width + 4)}`);
  return `${paint(colour, sign)} ${paint("bold", oneLine(finding.area, 20).padEnd(width))}  ${body}`;
}
