import { resolve } from "node:path";
import * as z from "zod";
import { detach } from "../app/detach.js";
import { startPlanning } from "../app/planning.js";
import { type RunRequest, type Started, startRun } from "../app/start.js";
import { shellLine } from "../hosts/launcher.js";
import { normalisePlan } from "../plan/check.js";
import { readPlanFile } from "../plan/file/index.js";
import { namedRun } from "../run/journal/store.js";
import { planSummary } from "../run/views/plan-summary.js";
import { UsageError } from "../system/errors.js";
import { offerRenewal } from "./budget.js";
import { runView } from "./run-view.js";
import type { Call, Toolbox } from "./toolbox.js";

const entries = (description: string) => z.array(z.string().max(4000)).max(40).optional().describe(description);

const goal = z.string().describe("The outcome, and how to tell that it is reached");

const BRIEF = {
  background: entries("What the user has decided, and why. Never a transcript"),
  pastFailures: entries("What was tried, and why it failed"),
  constraints: entries("What must not change, and what must be used"),
  targetFiles: entries("Paths from the repo's root"),
  signatures: entries("Interfaces that the user has agreed on"),
};

const SETTINGS = {
  agent: z.string().optional().describe("Only if the user names one: codex, claude, pi, opencode or a configured one"),
  maxCostUsd: z.number().positive().optional().describe("A lower budget than the user's config gives"),
};

type Settings = Pick<RunRequest, "cwd" | "config" | "byHost">;

/** Where the budget is used up and the user gives no more, starting the run fails and says so. */
function settingsFor(call: Call, agent: string | undefined, costUsd: number | undefined): Settings {
  offerRenewal(call);
  return { cwd: call.root, config: { agent, limits: { costUsd } }, byHost: true };
}

async function inBackground(root: string, { run, notices }: Started): Promise<object> {
  await detach(run);
  return { ...(await runView(root, namedRun(root, run.id))), notices };
}

/** On the command line a plan file counts as approved. Here the model may have written it, so the user sees it first. */
async function runPlanFile({ root, user }: Call, path: string, settings: Settings): Promise<object> {
  const file = resolve(root, path);
  const plan = readPlanFile(file);
  const text = planSummary(normalisePlan(plan), [], []);
  const reply = user.ask(JSON.stringify(plan), { text, options: ["approve", "reject"] });
  if (reply?.decision === "approve")
    return inBackground(root, await startRun({ ...settings, goal: plan.goal, plan, planFile: file }));
  const command = shellLine(["gaffer", "run", "--plan", file]);
  return {
    started: false,
    next: reply
      ? "The user rejected the plan. Ask what they want changed."
      : `The user has not approved the plan. Tell them that they can start it in a terminal, and don't do so yourself: ${command}`,
  };
}

export function addStartTools(tools: Toolbox): void {
  tools.add(
    "run",
    {
      description:
        "Start a run in the background, from a goal, a six-section brief or a plan file. It writes no code until the user has approved its plan, and it leaves their checkout alone.",
      input: {
        goal: goal.optional(),
        ...BRIEF,
        planFile: z.string().optional().describe("In place of a goal and a brief: a plan, as the plan tool saves it"),
        ...SETTINGS,
      },
    },
    async ({ goal = "", planFile, agent, maxCostUsd, ...brief }, call) => {
      const settings = settingsFor(call, agent, maxCostUsd);
      if (planFile === undefined)
        return inBackground(call.root, await startRun({ ...settings, goal, options: { brief } }));
      if (goal !== "" || Object.values(brief).some((section) => section.length > 0))
        throw new UsageError("A plan file has its own goal and brief.", "Give either those or planFile.");
      return runPlanFile(call, planFile, settings);
    },
  );

  tools.add(
    "plan",
    {
      description: "Have a plan written and checked, in the background. It changes no source.",
      input: {
        goal,
        ...BRIEF,
        mode: z.enum(["direct", "interview", "consensus", "deliberate"]).optional().describe("Default: gaffer chooses"),
        ...SETTINGS,
      },
    },
    async ({ goal, mode, agent, maxCostUsd, ...brief }, call) => {
      const settings = settingsFor(call, agent, maxCostUsd);
      return inBackground(
        call.root,
        await startPlanning({ ...settings, goal, brief, flags: mode ? { [mode]: true } : {} }),
      );
    },
  );
}
