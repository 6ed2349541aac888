import type { Snapshot } from "../system/git/snapshot.js";
import { oneLine } from "../system/text.js";
import { measureCitations } from "./quality-citations.js";
import { measureCleanUp } from "./quality-cleanup.js";
import { measureCriteria } from "./quality-criteria.js";
import type { Plan } from "./schema.js";

export type PlanMode = "plain" | "consensus" | "deliberate" | "review";

const PLACEHOLDER = /^(?:tbd|tbc|todo|none|n\/?a|unknown|to be (?:determined|decided))?$/i;

const isFilled = (text = ""): boolean => !PLACEHOLDER.test(text.replace(/[^\p{L}\p{N}/]+/gu, " ").trim());
const countFilled = (texts: readonly string[] = []): number => new Set(texts.filter(isFilled)).size;
const unless = (holds: unknown, finding: string): string[] => (holds ? [] : [finding]);

/** What code can tell is wrong with a plan, one finding a line. A critic's approval cannot overrule these. */
export async function measurePlan(plan: Plan, { mode, files }: { mode: PlanMode; files: Snapshot }): Promise<string[]> {
  const debated = mode === "consensus" || mode === "deliberate";
  // A plain run only shows its findings, so they must not read as rules that the plan has to pass.
  const binds = mode !== "plain";
  return [
    ...(await measureCitations(plan, files, binds)),
    ...measureCriteria(plan, binds),
    ...(plan.risks ?? []).flatMap(({ risk, mitigation }) =>
      unless(isFilled(mitigation), `The risk "${oneLine(risk, 80)}" has no mitigation.`),
    ),
    ...(binds ? missingBasics(plan) : []),
    ...(debated ? [...missingDeliberation(plan), ...missingAdr(plan)] : []),
    ...(mode === "deliberate" ? missingForRisk(plan) : []),
    ...(mode === "review" ? measureCleanUp(plan) : []),
  ];
}

const missingBasics = ({ criteria, risks }: Plan): string[] => [
  ...unless(criteria?.length, "Add acceptance criteria, each with a check or a number."),
  ...unless(risks?.length, "Name the plan's risks, each with a mitigation."),
];

function missingDeliberation({ deliberation }: Plan): string[] {
  const principles = countFilled(deliberation?.principles);
  const drivers = countFilled(deliberation?.drivers);
  const options = deliberation?.options ?? [];
  const weighed = new Set(options.map(({ name }) => name)).size >= 2;
  return [
    ...unless(principles >= 3 && principles <= 5, `Give 3 to 5 principles; the plan has ${principles}.`),
    ...unless(drivers === 3, `Give the top 3 decision drivers; the plan has ${drivers}.`),
    ...unless(
      weighed || (options.length > 0 && isFilled(deliberation?.invalidation)),
      "Give two or more options, or one and why it is the only one left.",
    ),
    ...options.flatMap(({ name, pros, cons }) =>
      unless(countFilled(pros) && countFilled(cons), `Give the option "${oneLine(name, 80)}" both pros and cons.`),
    ),
  ];
}

function missingAdr({ adr, deliberation }: Plan): string[] {
  if (!adr) return ["Add an ADR: decision, drivers, alternatives, why, consequences and follow-ups."];
  const parts = {
    decision: isFilled(adr.decision),
    drivers: countFilled(adr.drivers),
    alternatives: countFilled(adr.alternatives) || isFilled(deliberation?.invalidation),
    why: isFilled(adr.why),
    consequences: countFilled(adr.consequences),
  };
  return Object.entries(parts).flatMap(([part, filled]) => unless(filled, `Fill in "${part}" in the ADR.`));
}

function missingForRisk({ deliberation }: Plan): string[] {
  const scenarios = countFilled(deliberation?.premortem);
  const gaps = (["unit", "integration", "e2e", "observability"] as const).filter(
    (level) => !isFilled(deliberation?.testPlan?.[level]),
  );
  return [
    ...unless(scenarios >= 3, `Give a pre-mortem of 3 ways in which this could fail; the plan has ${scenarios}.`),
    ...unless(gaps.length === 0, `Complete the test plan: it lacks ${gaps.join(", ")}.`),
  ];
}
