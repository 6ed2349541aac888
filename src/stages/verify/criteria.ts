import type * as z from "zod";
import { criteriaFields } from "../../agents/answers.js";
import { consult } from "../../engine/calls/consult.js";
import type { Run } from "../../engine/run.js";
import verifierPrompt from "../../prompts/verifier.md";
import type { Verification } from "../../run/records.js";
import { fill } from "../../system/template.js";
import { bullets, clip, oneLine } from "../../system/text.js";
import { planForJudge } from "../plan-context.js";
import { changeFile, concernsToJudge, goalToJudge, judgementKey } from "./change.js";

type Judgement = Pick<Verification, "deliverables" | "failures" | "concerns">;

/** How the failure of a criterion that the architect judged begins. */
export const UNMET = "The architect finds this unmet: ";

/** Has the architect judge the criteria that no command proves. */
export async function judgeCriteria(run: Run, criteria: readonly string[], look: number): Promise<Judgement> {
  if (criteria.length === 0) return { deliverables: [], failures: [], concerns: [] };
  const key = `criteria:${judgementKey(run, look)}`;
  const prompt = async () =>
    fill(verifierPrompt, {
      goal: goalToJudge(run),
      diff: await changeFile(run),
      criteria: bullets(criteria),
      plan: planForJudge(run, ["criterion", "risk"]),
      concerns: concernsToJudge(run),
    });
  const objects = ({ unmet }: z.infer<typeof criteriaFields>) => unmet.some(isComplaint);
  const order = { role: "architect", purpose: "verify", fields: criteriaFields, objects, prompt };
  const answer = await consult(run, { ...order, key, secondTry: "again" });
  if (!answer.ok) {
    return {
      deliverables: unjudged(criteria),
      failures: [],
      concerns: [
        {
          concern: `The architect gave no judgement of the criteria. ${answer.problem}`,
          impact: "They are unverified.",
          remedy: "Check them yourself.",
        },
      ],
    };
  }

  const { evidence = [], summary } = answer.value;
  const unmet = answer.value.unmet.filter(isComplaint);
  const isAbout = (text: string, criterion: string) =>
    plain(text).includes(plain(criterion)) || plain(criterion).includes(plain(text));
  // A complaint that quotes no criterion could be about any of them.
  const general = unmet.find((text) => !criteria.some((criterion) => isAbout(text, criterion)));
  return {
    deliverables: criteria.map((criterion) => {
      const lack = unmet.find((text) => isAbout(text, criterion)) ?? general;
      const shown = evidence.find((each) => isAbout(each.criterion, criterion))?.evidence ?? summary;
      return {
        criterion,
        delivered: lack === undefined,
        evidence: `The architect's judgement: ${oneLine(lack ?? shown, 500)}`,
      };
    }),
    failures: unmet.map((text) => ({ detail: UNMET + clip(text, 2000) })),
    concerns: [],
  };
}

export const unjudged = (criteria: readonly string[]): Verification["deliverables"] =>
  criteria.map((criterion) => ({ criterion, delivered: false, evidence: "Not judged." }));

const isComplaint = (text: string): boolean => !["", "none", "n a"].includes(plain(text));

const plain = (text: string): string =>
  text
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, " ")
    .trim();
