import type { Run } from "../../engine/run.js";
import type { Plan } from "../../plan/schema.js";
import { guided } from "../../run/cure.js";
import { tasksSummary } from "../../run/views/plan-summary.js";
import { paragraphs, section } from "../../system/template.js";
import { bullets } from "../../system/text.js";
import { AFTER_DRAFT, AT_THE_END, checkpoint } from "./checkpoint.js";
import { type Debate, debate, measure, type Terms, writeVersion } from "./debate.js";
import { saveDebatedPlan, standingOf } from "./documents.js";
import { conclude } from "./outcome.js";
import { editsTo } from "./saved.js";
import { advisedLaunch, widthOf } from "./staffing.js";

export interface ConsensusOrder extends Terms {
  interactive?: boolean;
  /** A plan that the user has turned down, and why. */
  refused?: { plan: Plan; wish: string };
}

export interface Consensus {
  plan: Plan;
  file: string | null;
  /** Set where the user wants it run now. */
  workers?: number;
}

type Sitting = { wish: string; plan: Plan | null } | { debated: Debate; workers?: number };

/** Debates until there is a plan that is agreed, or that the user takes as it is. Only the user buys another debate. */
export async function reachConsensus(run: Run, order: ConsensusOrder): Promise<Consensus> {
  const wishes = order.refused ? [order.refused.wish] : [];
  let last = order.refused?.plan ?? null;
  for (let number = 1; ; number++) {
    const context = paragraphs(order.context, section("Changes that the user asked for", bullets(wishes)));
    const terms = { key: `${order.key}:${number}`, method: order.method, context };
    const sitting = await sit(run, terms, last, order.interactive ?? false);
    if ("wish" in sitting) {
      wishes.push(sitting.wish);
      last = sitting.plan;
      continue;
    }

    const { debated, workers } = sitting;
    const { plan, verdict = "APPROVED" } = debated;
    const { file, launch } = await conclude(run, terms.key, () => outcomeOf(run, debated));
    if (plan && (verdict === "APPROVED" || workers !== undefined)) return { plan, file, workers };
    // A plan run shows its outcome anyway.
    const known = run.state.start.kind !== "plan" && [
      bullets(debated.findings),
      launch && `To run it as it is: ${launch}`,
    ];
    const detail = [
      plan ? "There is no consensus, and nothing was carried out." : "The planner gave no plan that could be run.",
      ...(known || []),
    ];
    await run.blockUntilGuided(terms.key, {
      reason: "plan",
      detail: detail.filter(Boolean).join("\n"),
      cure: guided("To debate again"),
    });
    last = (plan && file ? await editsTo(run, terms.key, file, plan) : null) ?? plan;
  }
}

async function sit(run: Run, terms: Terms, last: Plan | null, interactive: boolean): Promise<Sitting> {
  let version = await writeVersion(run, terms, last);
  let skipsReview = false;
  if (interactive && version.plan && version.isSound) {
    const showing = { plan: version.plan, standing: "This is a draft.", findings: version.measured };
    const decision = await checkpoint(run, AFTER_DRAFT, { ...showing, key: `${terms.key}:draft` });
    const { edited } = decision;
    if (edited) version = { plan: edited, isSound: true, measured: await measure(run, edited, terms.method) };
    if ("wish" in decision) return { wish: decision.wish, plan: version.plan };
    skipsReview = decision.choice === "skip review";
  }

  const debated: Debate = skipsReview
    ? { plan: version.plan, findings: version.measured, rounds: [] }
    : await debate(run, terms, version);
  return interactive && debated.plan ? lastWord(run, terms, debated, debated.plan) : { debated };
}

async function lastWord(run: Run, terms: Terms, debated: Debate, offered: Plan): Promise<Sitting> {
  const showing = { key: `${terms.key}:end`, plan: offered, standing: standingOf(debated), findings: debated.findings };
  const decision = await checkpoint(run, AT_THE_END, showing);
  const plan = decision.edited ?? offered;
  if ("wish" in decision) return { wish: decision.wish, plan };
  return {
    // The critic's verdict was on another text.
    debated: decision.edited
      ? { plan, findings: await measure(run, plan, terms.method), rounds: debated.rounds }
      : debated,
    workers: { run: 1, "run as a team": widthOf(plan.tasks), save: undefined }[decision.choice],
  };
}

async function outcomeOf(run: Run, debated: Debate) {
  const { plan, verdict, findings } = debated;
  const rounds = debated.rounds.length;
  if (!plan) return { file: null, verdict, rounds, findings, headline: "" };
  const file = await saveDebatedPlan(run, plan, debated);
  const headline = paragraphs(standingOf(debated), tasksSummary(plan.tasks));
  return { file, verdict, rounds, findings, headline, launch: advisedLaunch(plan, file, run.state.start.config) };
}
