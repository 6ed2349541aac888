import * as z from "zod";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { measurePlan } from "../../plan/quality.js";
import { isBroad } from "../../plan/request.js";
import { planSchema } from "../../plan/schema.js";
import { planSummary } from "../../run/views/plan-summary.js";
import { paragraphs } from "../../system/template.js";
import { draftDirectly } from "../plan/draft.js";
import { understand, withConventions } from "../plan/understand.js";
import { reachConsensus } from "./consensus.js";
import { saveDirectPlan } from "./documents.js";
import { interview } from "./interview.js";
import { type Mode, planInputSchema } from "./mode.js";
import { conclude } from "./outcome.js";
import { reviewPlan } from "./review.js";
import { interviewBackground } from "./saved.js";
import { advisedLaunch } from "./staffing.js";

const NOBODY_TO_ASK = "There is nobody to ask. Choose the likeliest reading, and list every guess under `assumptions`.";
const NOT_INTERVIEWED = "The request is broad and nobody was interviewed, so the scope is the planner's reading of it.";

/** The run that the user asked for, as the stage's artifact `handOver`. Without a plan, that run makes its own. */
export const handOverSchema = z.object({ plan: planSchema.optional(), workers: z.number().optional() });

/** All of `gaffer plan`. It changes no source. */
export const planStage: Stage = {
  name: "plan",
  async run(run) {
    const input = planInputSchema.parse(run.state.start.input);
    if ("review" in input)
      return completed({ file: (await reviewPlan(run, input.review.file, input.review.plan)).file });

    run.note(`Mode: ${modeName(input)}`);
    await understand(run, interviewBackground(run));
    const talk = input.interview ? await interview(run) : null;
    if (talk?.ending === "run") return completed({ interview: talk.file, handOver: {} });

    const context = paragraphs(talk?.analysis, run.state.start.options.yes && NOBODY_TO_ASK);
    const { method, interactive } = input;
    if (method === "direct") return completed({ file: await planDirectly(run, context, talk !== null) });
    const { plan, file, workers } = await reachConsensus(run, { key: "consensus", method, context, interactive });
    return completed({ file, ...(workers !== undefined && { handOver: { plan, workers } }) });
  },
};

function modeName({ interview, method, interactive }: Mode): string {
  const planning = { direct: "direct", consensus: "consensus", deliberate: "deliberate consensus" }[method];
  return `${interview ? "interview, then " : ""}${interactive ? "interactive " : ""}${planning}`;
}

async function planDirectly(run: Run, context: string, wasInterviewed: boolean): Promise<string | null> {
  const { goal, config, checks } = run.state.start;
  const outcome = await conclude(run, "direct", async () => {
    run.enter("plan");
    const drafted = withConventions(run, (await draftDirectly(run, "plan", null, context)).plan);
    const isGuess = isBroad(goal) && !wasInterviewed && interviewBackground(run).length === 0;
    const plan = isGuess ? { ...drafted, assumptions: [...(drafted.assumptions ?? []), NOT_INTERVIEWED] } : drafted;
    const findings = await measurePlan(plan, { mode: "plain", files: run.services.repo.at(run.state.tip) });
    const file = await saveDirectPlan(run, plan, findings);
    return {
      file,
      findings,
      headline: planSummary(plan, checks, []),
      launch: advisedLaunch(plan, file, config),
    };
  });
  return outcome.file;
}
