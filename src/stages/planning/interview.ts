import * as z from "zod";
import { answerSchema } from "../../agents/answers.js";
import { consult } from "../../engine/calls/consult.js";
import type { Run } from "../../engine/run.js";
import { plainWords } from "../../plan/wording.js";
import analystPrompt from "../../prompts/analyst.md";
import interviewerPrompt from "../../prompts/interviewer.md";
import type { Question } from "../../run/records.js";
import { inline } from "../../run/views/format.js";
import { fill, paragraphs, section } from "../../system/template.js";
import { bullets, oneLine, plural, printable, unique } from "../../system/text.js";
import { runBrief } from "../plan/understand.js";
import { savePlanningFile } from "./files.js";
import { type Ending, readEnding } from "./replies.js";

const MOST_QUESTIONS = 8;
const MOST_OPTIONS = 6;
const RECOMMENDED = " (recommended)";
const LONGEST_ENTRY = 4000;

const interviewerFields = z.object({
  question: answerSchema.shape.question.describe("`unknown` is the question itself, and `why` says why it matters"),
  recommended: z.string().optional().describe("One of the options, word for word"),
});
const analystFields = z.object({ requirements: z.array(z.string()), assumptions: z.array(z.string()).optional() });

const interviewSchema = z.object({
  file: z.string(),
  ending: z.enum(["plan", "run"]),
  /** What the analyst adds, for the planner. The user's own answers reach every prompt anyway. */
  analysis: z.string(),
});

/** Asks the user one question at a time, has the analyst look for what nobody said, and saves the result. */
export function interview(run: Run): Promise<z.infer<typeof interviewSchema>> {
  return run.step("interview", interviewSchema, async () => {
    run.enter("interview");
    const { decisions, ending } = await converse(run);
    const analysis = ending === "plan" ? await analyse(run) : "";
    const text = paragraphs(
      "# Interview",
      section("Request", inline(run.state.start.goal, LONGEST_ENTRY)),
      section("Decisions", bullets(decisions) || "None."),
      analysis,
    );
    return { file: await savePlanningFile(run, "deep-interview", `${text}\n`), ending, analysis };
  });
}

async function converse(run: Run): Promise<{ decisions: string[]; ending: Ending }> {
  const decisions: string[] = [];
  const asked = new Set<string>();
  while (asked.size < MOST_QUESTIONS) {
    const key = `interview:${asked.size + 1}`;
    const next = await consult(run, {
      key,
      role: "interviewer",
      fields: interviewerFields,
      mayAsk: false,
      prompt: fill(interviewerPrompt, { brief: runBrief(run), left: plural(MOST_QUESTIONS - asked.size, "question") }),
    });
    if (!next.ok) run.note(`The interviewer gave nothing usable (${oneLine(next.problem)}), so planning went on.`);
    const topic = next.ok ? oneLine(next.value.question?.unknown ?? "", 600) : "";
    if (!next.ok || topic === "" || asked.has(plainWords(topic))) break;
    asked.add(plainWords(topic));

    const reply = run.ask(key, questionFor(topic, next.value, asked.size));
    const { ending, answers } = readEnding(reply);
    if (answers)
      decisions.push(`${inline(topic)}\n**Answer:** ${inline(reply.replace(RECOMMENDED, ""), LONGEST_ENTRY)}`);
    if (ending) return { decisions, ending };
  }
  if (asked.size === MOST_QUESTIONS) run.note(`The interview ended at its cap of ${MOST_QUESTIONS} questions.`);
  return { decisions, ending: "plan" };
}

function questionFor(topic: string, given: z.infer<typeof interviewerFields>, number: number): Question {
  const label = (option = "") => oneLine(option.replace(/\s*\(recommended\)/i, ""), 300);
  const favourite = label(given.recommended ?? given.question?.options?.find((one) => /\(recommended\)/i.test(one)));
  const others = unique((given.question?.options ?? []).map(label))
    .filter((option) => option !== "" && plainWords(option) !== plainWords(favourite))
    .slice(0, MOST_OPTIONS - 1);
  const hint = `Question ${number} of at most ${MOST_QUESTIONS}. "create the plan" ends the interview; "just do it" starts a run.`;
  return {
    kind: "context",
    text: [topic, printable(given.question?.why ?? "").trim(), hint].filter(Boolean).join("\n"),
    // The recommendation comes last, so that the others are read with an open mind.
    options: favourite ? [...others, favourite + RECOMMENDED] : others,
  };
}

async function analyse(run: Run): Promise<string> {
  const found = await consult(run, {
    key: "analyst",
    role: "analyst",
    fields: analystFields,
    mayAsk: false,
    prompt: fill(analystPrompt, { brief: runBrief(run) }),
  });
  if (!found.ok) {
    run.note(`The analyst gave nothing usable (${oneLine(found.problem)}), so planning went on.`);
    return "";
  }
  const list = (items: readonly string[] = []) => bullets(items.map((item) => inline(item)));
  return paragraphs(
    section("Requirements that the analyst found", list(found.value.requirements)),
    section("Still open, and assumed", list(found.value.assumptions)),
  );
}
