// The two places at which interactive consensus stops for the user.

import { relative } from "node:path";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import type { Plan } from "../../plan/schema.js";
import { REVISION } from "../../run/cure.js";
import { gateReply } from "../../run/keywords.js";
import { givesReason } from "../../run/replies.js";
import { planSummary } from "../../run/views/plan-summary.js";
import { paragraphs } from "../../system/template.js";
import { bullets, printable } from "../../system/text.js";
import { saveDraft } from "./draft-file.js";
import { planningFile } from "./files.js";
import { optionNamedBy } from "./replies.js";
import { editsTo } from "./saved.js";

interface Checkpoint<Choice extends string> {
  options: readonly (Choice | "change" | "reject")[];
  /** What the everyday words for a gate mean here. With no meaning for `defer`, the question stays open. */
  approve: Choice;
  defer?: Choice;
  ask: string;
}

export const AFTER_DRAFT: Checkpoint<"review" | "skip review"> = {
  options: ["review", "change", "skip review"],
  approve: "review",
  ask: "Keep it, and send it to the architect and the critic?",
};

export const AT_THE_END: Checkpoint<"run" | "run as a team" | "save"> = {
  options: ["run", "run as a team", "save", "change", "reject"],
  approve: "run",
  defer: "save",
  ask: "Approve it, and run it now?",
};

interface Showing {
  key: string;
  plan: Plan;
  standing: string;
  findings: readonly string[];
}

/** `edited` is the plan as the user left it in the draft file, if they changed it. */
type Decision<Choice> = { edited: Plan | null } & ({ choice: Choice } | { choice: "change"; wish: string });

export async function checkpoint<Choice extends string>(
  run: Run,
  at: Checkpoint<Choice>,
  showing: Showing,
): Promise<Decision<Choice>> {
  const { key, plan } = showing;
  const file = await planningFile(run, "draft");
  await run.step(`${key}:shown`, z.string(), () => saveDraft(run, plan));
  const decision = await decide(run, at, key, questionText(run, showing, file, at.ask));
  return { ...decision, edited: await editsTo(run, key, file, plan) };
}

function questionText(run: Run, { plan, standing, findings }: Showing, file: string, ask: string): string {
  const { principles = [], drivers = [], options = [] } = plan.deliberation ?? {};
  const reasoning = [
    principles.length > 0 && `Principles: ${principles.join("; ")}`,
    drivers.length > 0 && `Drivers: ${drivers.join("; ")}`,
    options.length > 0 &&
      `Options:\n${bullets(options.map(({ name, pros, cons }) => `${name} (for: ${pros.join("; ")}. Against: ${cons.join("; ")})`))}`,
    plan.adr && `Decision: ${plan.adr.decision}`,
  ];
  return paragraphs(
    planSummary(plan, run.state.start.checks, findings),
    printable(reasoning.filter(Boolean).join("\n")),
    `You may edit it before you answer: ${relative(run.services.repo.root, file)}\n${standing} ${ask}`,
  );
}

async function decide<Choice extends string>(
  run: Run,
  at: Checkpoint<Choice>,
  key: string,
  text: string,
): Promise<{ choice: Choice } | { choice: "change"; wish: string }> {
  for (let deferred = 0; ; deferred++) {
    const typed = run.ask(`${key}:${deferred}`, { kind: "plan", text, options: [...at.options] });
    const reply = optionNamedBy(typed, at.options) ?? typed;
    const verdict = gateReply(reply);
    if (reply === "change") {
      return {
        choice: reply,
        wish: run.ask(`${key}:what`, { kind: "context", text: "What should change?", options: [] }),
      };
    }
    if (verdict === "reject" && !givesReason(reply)) {
      const detail = "You rejected the plan, so it stays a draft.";
      return { choice: "change", wish: await run.blockUntilGuided(key, { reason: "plan", detail, cure: REVISION }) };
    }
    const picked = at.options.find((option): option is Choice => option === reply);
    const choice = picked ?? (verdict === "approve" || verdict === "defer" ? at[verdict] : undefined);
    if (choice) return { choice };
    if (verdict !== "defer") return { choice: "change", wish: reply };
  }
}
