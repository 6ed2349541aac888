import { basename } from "node:path";
import type { Run } from "../../engine/run.js";
import { type PlanNote, renderPlan } from "../../plan/file/render.js";
import type { Plan } from "../../plan/schema.js";
import { inline } from "../../run/views/format.js";
import { fenced, paragraphs } from "../../system/template.js";
import { bullets, plural, printable, unique } from "../../system/text.js";
import type { Debate, Round } from "./debate.js";
import { planningFile, savePlanningFile } from "./files.js";
import { staffingNotes } from "./staffing.js";

const LONGEST_POINT = 2000;

const points = (texts: readonly string[] = []) => bullets(texts.map((text) => inline(text, LONGEST_POINT)));

export function standingOf({ verdict, rounds }: Debate): string {
  if (verdict === undefined) return "Not reviewed in this form.";
  const after = plural(rounds.length, "round");
  return verdict === "APPROVED" ? `Agreed after ${after}.` : `Not agreed after ${after}. This is the best version.`;
}

function roundText({ challenge, measured, verdict, feedback }: Round, index: number): string {
  return paragraphs(
    `**Round ${index + 1}: ${verdict}**`,
    points([
      ...measured.map((finding) => `Measured: ${finding}`),
      ...(challenge ? [`Architect, against: ${challenge.antithesis}`] : []),
      ...(challenge?.tradeoffs ?? []).map((tradeoff) => `Architect, trade-off: ${tradeoff}`),
      ...(challenge?.synthesis ? [`Architect, synthesis: ${challenge.synthesis}`] : []),
      ...feedback.map((point) => `Critic: ${point}`),
    ]),
  );
}

/** Saves a plan that one planner made. */
export async function saveDirectPlan(run: Run, plan: Plan, findings: readonly string[]): Promise<string> {
  const remarks = findings.length > 0 ? [{ title: "Worth knowing", body: points(findings) }] : [];
  const staffing = staffingNotes(plan, await planningFile(run, "plan"), run.state.start.config);
  return savePlanningFile(run, "plan", renderPlan(plan, [...remarks, ...staffing]));
}

/** Saves a debated plan. Only an agreed one gets its test spec, which is what lets a later run skip planning. */
export async function saveDebatedPlan(run: Run, plan: Plan, debated: Debate): Promise<string> {
  const { config, checks } = run.state.start;
  const isAgreed = debated.verdict === "APPROVED";
  const file = await planningFile(run, "prd");
  const notes: PlanNote[] = [
    { title: "Status", body: paragraphs(standingOf(debated), points(debated.findings)) },
    ...staffingNotes(plan, file, config),
    ...(debated.rounds.length > 0 ? [{ title: "Debate", body: paragraphs(...debated.rounds.map(roundText)) }] : []),
  ];
  await savePlanningFile(run, "prd", renderPlan(plan, notes, isAgreed ? "Plan" : "Plan (not agreed)"));
  if (isAgreed) await savePlanningFile(run, "test-spec", testSpec(plan, basename(file), checks));
  return file;
}

function testSpec({ criteria = [], tasks, deliberation }: Plan, planName: string, checks: readonly string[]): string {
  const part = (title: string, ...body: (string | false)[]) => body.some(Boolean) && paragraphs(title, ...body);
  const commands = (list: readonly string[] = []) => list.length > 0 && fenced(printable(unique(list).join("\n")));
  const named = (label: string, paths: readonly string[] = []) => paths.map((path) => `${label}: ${path}`);
  const steps = tasks.map(({ id, tests, changesTests, checks }) =>
    part(
      `### ${inline(id)}`,
      points([...named("Written first", tests), ...named("Changed", changesTests)]),
      commands(checks),
    ),
  );
  const proofs = criteria.map(({ text, check }) =>
    paragraphs(`### ${inline(text)}`, check ? commands([check]) : "An architect judges this, with evidence."),
  );
  return `${paragraphs(
    "# Test spec",
    `How the work of [${planName}](${planName}) will be proved. A run reads that file, so make your changes there.`,
    part("## Acceptance criteria", ...proofs),
    part("## Steps", ...steps),
    part("## After every step", commands(checks)),
    part("## Test plan", points(Object.entries(deliberation?.testPlan ?? {}).map((entry) => entry.join(": ")))),
    part("## Failures to guard against", points(deliberation?.premortem)),
  )}\n`;
}
