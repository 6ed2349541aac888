import * as z from "zod";
import type { Run } from "../../engine/run.js";
import { asksLess } from "../../plan/bar.js";
import { measurePlan } from "../../plan/quality.js";
import { type Plan, planSchema } from "../../plan/schema.js";
import consensusPrompt from "../../prompts/planner-consensus.md";
import { fill, paragraphs, section } from "../../system/template.js";
import { bullets, oneLine, plural, unique } from "../../system/text.js";
import { planJson, planningPrompt, propose } from "../plan/draft.js";
import { withConventions } from "../plan/understand.js";
import { askArchitect, askCritic, challengeSchema, challengeText, type Verdict, verdictSchema } from "./critique.js";
import { saveDraft } from "./draft-file.js";
import type { DebateMethod } from "./mode.js";

const MOST_ROUNDS = 5;
const DELIBERATE =
  "The work is risky, so add a `premortem` of three ways in which it could fail, and a `testPlan` for every level.";
const plannerFields = z.object({ plan: planSchema });

export interface Terms {
  /** Names this debate in the journal. */
  key: string;
  method: DebateMethod;
  /** What the plan must honour besides the goal. */
  context: string;
}

const versionSchema = z.object({
  plan: planSchema.nullable(),
  /** It could be run. */
  isSound: z.boolean(),
  /** What code has found wrong with it. */
  measured: z.array(z.string()),
});
export type Version = z.infer<typeof versionSchema>;

const reviewSchema = z.object({
  challenge: challengeSchema.optional(),
  verdict: verdictSchema,
  feedback: z.array(z.string()),
  /** A role gave nothing usable, twice, so another round would be wasted. */
  brokeDown: z.boolean().optional(),
});
export type Round = Version & z.infer<typeof reviewSchema>;

export interface Debate {
  /** The agreed plan, or else the best one. Null where none could be run. */
  plan: Plan | null;
  /** Missing where the user skipped the review. */
  verdict?: Verdict;
  /** What still stands against the plan. */
  findings: string[];
  rounds: Round[];
}

export const measure = (run: Run, plan: Plan, mode: DebateMethod): Promise<string[]> =>
  measurePlan(plan, { mode, files: run.services.repo.at(run.state.tip) });

/** The planner's turn: a first version, or `last` revised. A sound one becomes the draft file. */
export function writeVersion(
  run: Run,
  { key, method, context }: Terms,
  last: Plan | null = null,
  objections = "",
): Promise<Version> {
  return run.step(`${key}:version`, versionSchema, async () => {
    run.enter("plan");
    const prompt = await planningPrompt(
      run,
      paragraphs(
        fill(consensusPrompt, { deliberate: method === "deliberate" ? DELIBERATE : "" }),
        context,
        last && section("Revise this plan, and list what you take in as `improvements`", planJson(last)),
        objections,
      ),
    );
    const adjust = (plan: Plan): Plan => ({
      ...withConventions(run, plan),
      improvements: last ? unique([...(last.improvements ?? []), ...(plan.improvements ?? [])]) : [],
    });
    const purpose = last ? "revise" : "plan";
    const { plan, faults } = await propose(run, {
      key: `${key}:planner`,
      purpose,
      prompt,
      fields: plannerFields,
      adjust,
    });
    if (!plan || faults.length > 0) return { plan, isSound: false, measured: faults };
    await saveDraft(run, plan);
    return { plan, isSound: true, measured: await measure(run, plan, method) };
  });
}

/** Architect, critic and planner in turn, until the critic approves a version in which code finds nothing wrong. */
export async function debate(run: Run, terms: Terms, first: Version): Promise<Debate> {
  const rounds: Round[] = [];
  const turn = (name: number | string): Terms => ({ ...terms, key: `${terms.key}:${name}` });
  for (let version = first; ; ) {
    const number = rounds.length + 1;
    const round = { ...version, ...(await review(run, turn(number), version, number)) };
    rounds.push(round);
    if (round.verdict === "APPROVED")
      return { ...(await takeIn(run, turn("final"), round)), verdict: "APPROVED", rounds };
    if (round.brokeDown || number === MOST_ROUNDS) {
      const { plan, isSound, verdict, measured, feedback } = bestOf(rounds, round);
      const why = round.brokeDown ? round.feedback : [];
      return { plan: isSound ? plan : null, verdict, findings: unique([...measured, ...feedback, ...why]), rounds };
    }
    version = await writeVersion(run, turn(number + 1), round.plan, objectionsIn(round));
  }
}

function review(run: Run, { key, context }: Terms, { plan, isSound, measured }: Version, number: number) {
  const silent = (role: string, problem: string) => ({
    verdict: "REVISE" as const,
    feedback: [`The ${role} gave nothing usable: ${oneLine(problem, 400)}`],
    brokeDown: true,
  });
  return run.step(`${key}:review`, reviewSchema, async () => {
    if (!plan) return silent("planner", measured.join(" "));
    if (!isSound) return { verdict: "REVISE" as const, feedback: [] };
    run.enter(`consensus, round ${number} of ${MOST_ROUNDS}`);
    const hearing = { key, plan, context };
    const challenge = await askArchitect(run, hearing);
    if (!challenge.ok) return silent("architect", challenge.problem);
    const judged = await askCritic(run, hearing, measured, challenge.value);
    if (!judged.ok) return silent("critic", judged.problem);
    const points = [...measured, ...judged.value.feedback];
    run.note(
      `Round ${number}: ${judged.value.verdict}${points[0] ? `, with ${plural(points.length, "point")}. ${points[0]}` : ""}`,
    );
    return { challenge: challengeSchema.parse(challenge.value), ...judged.value };
  });
}

const objectionsIn = ({ measured, challenge, verdict, feedback }: Round): string =>
  paragraphs(
    section("It cannot be approved until these are mended", bullets(measured)),
    challenge && section("The architect", challengeText(challenge)),
    section(`The critic (${verdict})`, bullets(feedback)),
  );

/** What the reviewers suggested along with their approval goes in. No critic reads the result, so it may not ask less. */
async function takeIn(run: Run, terms: Terms, approved: Round): Promise<Pick<Debate, "plan" | "findings">> {
  const suggestions = [...approved.feedback, approved.challenge?.synthesis ?? ""].filter((text) => text.trim() !== "");
  if (suggestions.length === 0) return { plan: approved.plan, findings: [] };
  const order = "The plan is approved. Take in the suggestions that improve it, and change nothing else.";
  const { plan, measured } = await writeVersion(run, terms, approved.plan, paragraphs(objectionsIn(approved), order));
  if (plan && approved.plan && measured.length === 0 && !asksLess(approved.plan, plan)) return { plan, findings: [] };
  return { plan: approved.plan, findings: suggestions.map((text) => `Suggested, and not taken in: ${text}`) };
}

/** A plan that can run, then one that was not rejected, then the fewest measured faults, then the latest. */
function bestOf(rounds: readonly Round[], last: Round): Round {
  const worse = (a: Round, b: Round) =>
    Number(b.isSound) - Number(a.isSound) ||
    Number(a.verdict === "REJECT") - Number(b.verdict === "REJECT") ||
    a.measured.length - b.measured.length;
  return rounds.toReversed().toSorted(worse)[0] ?? last;
}
