import * as z from "zod";
import { gateReply } from "../../core/keywords.js";
import { isGlob } from "../../core/paths.js";
import { planDrift } from "../../core/plan/bar.js";
import { measurePlan } from "../../core/plan/quality.js";
import type { Plan } from "../../core/plan/schema.js";
import { agentsConcerns } from "../../core/run/concerns.js";
import { REVISION } from "../../core/run/cure.js";
import { givesReason } from "../../core/run/replies.js";
import { checksOf } from "../../core/run/survey.js";
import { oneLine, unique } from "../../core/text.js";
import { splitProposal } from "../../core/views/large-files.js";
import { planSummary } from "../../core/views/plan-summary.js";
import { concernText } from "../../core/views/report-markdown.js";
import type { Run } from "../../engine/run.js";
import type { Draft } from "./draft.js";

/** Prose and data, which are long by nature: nobody wants a changelog or a lockfile split. */
const NOT_CODE = /\.(md|rst|txt|adoc|json|ya?ml|toml|xml|csv|po|lock|sum|snap|svg)$|(^|\/)(changelog|changes|news)$/i;

/** Puts a plan to the user. Returns null once they approve it, or else what they want changed. */
export async function askApproval(run: Run, key: string, summary: string): Promise<string | null> {
  for (let deferred = 0; ; deferred++) {
    const reply = run.ask(`${key}:${deferred}`, { kind: "plan", text: summary, options: ["approve", "reject"] });
    const verdict = gateReply(reply);
    if (verdict === "approve") return null;
    if (verdict === "defer") continue;
    if (verdict === null || givesReason(reply)) return reply;
    return run.blockUntilGuided(key, {
      reason: "plan",
      detail: "You rejected the plan, and none of it was carried out.",
      cure: REVISION,
    });
  }
}

const loweredKey = (version: number) => `plan:${version}:lowered`;

/** Adopts a drafted plan, and records where it asks less of the work than the one that it replaces. */
export function adoptRevision(run: Run, draft: Draft): void {
  const { plan, plansAdopted } = run.state;
  const lowers = plan ? planDrift(plan.tasks, plan.tasks, draft.plan.tasks).lowers : [];
  const lowered =
    lowers.length > 0 ? [{ type: "step.recorded", key: loweredKey(plansAdopted + 1), value: lowers } as const] : [];
  run.record({ type: "plan.adopted", ...draft }, ...lowered);
}

/** The plan gate. `--yes` waives it unless the bar was lowered, and the user's own plan has passed it. */
export async function planGate(run: Run, plan: Plan): Promise<string | null> {
  const { start, planPath, plansAdopted, tip } = run.state;
  const files = run.bench.repo.at(tip);
  const targets = unique(plan.tasks.flatMap((task) => task.files)).filter(
    (path) => !isGlob(path) && !NOT_CODE.test(path),
  );
  const splits = (await Promise.all(targets.map(async (path) => splitProposal(path, await files.read(path))))).flatMap(
    (text) => text ?? [],
  );
  for (const proposal of splits) run.note(proposal);
  const lowers = z.array(z.string()).parse(run.state.steps.get(loweredKey(plansAdopted)) ?? []);
  if ((start.options.yes && lowers.length === 0) || planPath === "given") return null;

  run.enter("plan gate");
  const curated =
    planPath === "curated" ? ["The planner's own plan was faulty; gaffer completed this one from the brief."] : [];
  const doubts = agentsConcerns(run.state).map((concern) => oneLine(concernText(concern), 600));
  const remarks = [...lowers, ...curated, ...doubts, ...splits, ...(await measurePlan(plan, { mode: "plain", files }))];
  return askApproval(run, `plan-gate:${plansAdopted}`, planSummary(plan, checksOf(run.state), remarks));
}
