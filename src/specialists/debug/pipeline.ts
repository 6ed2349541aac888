import { realpathSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import * as z from "zod";
import { writeRunFile } from "../../engine/files.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { diagnose, type Findings } from "../../stages/implement/diagnose.js";
import { remember } from "../../stages/implement/knowledge-base.js";
import { UsageError } from "../../system/errors.js";
import { leavesRepo, normalisePath } from "../../system/paths.js";
import { shellWord } from "../../system/shell/quote.js";
import { paragraphs, section } from "../../system/template.js";
import { listed, oneLine } from "../../system/text.js";
import { artifactsOf } from "../artifacts.js";
import { askUntilSound, type Judged } from "../rounds.js";
import type { Specialist } from "../specialist.js";
import { mentions, reproduces, type Trial, trialText, tryCommand, tryProposal, whyUnrelated } from "./reproduce.js";
import { fixCommand, type Verdict, verdictSchema, verdictText } from "./view.js";

const CYCLES = 3;
const FEWEST_HYPOTHESES = 2;
const LOOK_AGAIN =
  "The last command above is the debugger's own. If its output shows the symptom, give it again as `reproduction`. If it fails in any other way, give a better one.";

const flagsSchema = z.object({
  repro: z.string().optional(),
  scope: z.string().optional(),
  agent: z.string().optional(),
  model: z.string().optional(),
});
const inputSchema = z.object({ repro: z.string().nullable(), scope: z.string(), runFlags: z.array(z.string()) });
const inputOf = (run: Run) => inputSchema.parse(run.state.start.input);

async function firstTrials(run: Run): Promise<Trial[]> {
  const { repro } = inputOf(run);
  const trials: Trial[] = [];
  for (const command of repro === null ? run.state.start.checks : [repro]) trials.push(await tryCommand(run, command));
  const [first] = trials;
  if (repro !== null && first?.outcome === "could not start")
    throw new UsageError(`--repro \`${oneLine(repro)}\` cannot start:\n${first.output}`, "Correct the command.");
  return trials;
}

function problemText(run: Run, trials: readonly Trial[], feedback: string): string {
  const { repro, scope } = inputOf(run);
  return paragraphs(
    section("Symptom", run.state.start.goal),
    section("Reproduction", paragraphs(...trials.map(trialText))),
    "As each hypothesis's `evidence`, say how you tested it and what that showed.",
    repro === null &&
      "As `reproduction`, give a shell command that exits non-zero because of this fault and will pass once it is fixed: one of those above if it does, else a one-liner of your own. It runs at the top of the repo, without any file that you write.",
    scope !== "." && `Your scope is ${scope}/. The cause must lie there; if it does not, answer BLOCKED and say where.`,
    feedback,
  );
}

/** Whether at least two different hypotheses were each put to a test that settled them. */
function isWeighed({ hypotheses = [] }: Pick<Verdict, "hypotheses">): boolean {
  const tested = hypotheses.filter(({ verdict, evidence }) => verdict !== "open" && evidence.trim() !== "");
  return new Set(tested.map(({ hypothesis }) => oneLine(hypothesis).toLowerCase())).size >= FEWEST_HYPOTHESES;
}

/** Asks the debugger once, and checks its cause. */
async function findCause(run: Run, trials: readonly Trial[], key: string, feedback: string): Promise<Judged<Findings>> {
  const { scope } = inputOf(run);
  const found = await diagnose(run, {
    key,
    at: run.state.tip,
    use: "work",
    problem: problemText(run, trials, feedback),
    symptom: [run.state.start.goal, ...trials.filter(reproduces).map(({ output }) => output)].join("\n"),
  });
  if (!found.ok) return { faults: [found.problem] };
  const { cause, hypotheses } = found.value;
  if (scope !== "." && !cause.file.startsWith(`${scope}/`))
    return { faults: [`The debugger named ${cause.file}:${cause.line}, which is outside its scope, ${scope}/.`] };
  // A custom agent need not know the field at all, so one that leaves it out is asked only once.
  if (isWeighed(found.value) || (hypotheses === undefined && feedback !== "")) return { value: found.value };
  const wanted = "two or three different `hypotheses`, each confirmed or ruled out, with its test as `evidence`";
  return { faults: [`${cause.file}:${cause.line} may be right, but give ${wanted}.`] };
}

/** `trials` are the commands whose output the debugger is shown. Each one that it proposes joins them. */
async function cycle(run: Run, trials: Trial[], key: string, feedback: string): Promise<Judged<Verdict>> {
  const { repro } = inputOf(run);
  const { start, tip } = run.state;
  const sawUncommitted = tip !== (await run.services.repo.head());
  for (const [asking, more] of [
    [key, ""],
    [`${key}:seen`, LOOK_AGAIN],
  ] as const) {
    const found = await findCause(run, trials, asking, paragraphs(feedback, more));
    if ("faults" in found) return found;
    const unrelated = (trial: Trial) => whyUnrelated(trial, start.goal, found.value.cause);
    const verdict = (reproduction: Trial | null) => ({ value: { ...found.value, reproduction, sawUncommitted } });
    if (repro !== null) return verdict(trials.find((trial) => reproduces(trial) && !unrelated(trial)) ?? null);

    // A check may fail for any reason, so it counts only if the debugger names it.
    const proposed = found.value.reproduction?.trim();
    const seen = trials.find(({ command }) => command === proposed);
    const own = proposed && (seen ?? (await tryProposal(run, proposed)));
    if (!own) return verdict(null);
    if ("wish" in own) return { faults: [`Of the reproduction \`${oneLine(proposed)}\`, the user said: ${own.wish}`] };
    if (!reproduces(own)) return { faults: [`That reproduction shows no fault. ${trialText(own)}`] };
    if (unrelated(own)) return { faults: [`That is no reproduction: ${unrelated(own)}. ${trialText(own)}`] };
    if (seen) return verdict(seen);
    trials.push(own);
  }
  return { faults: [LOOK_AGAIN] };
}

function raiseDoubts(run: Run, trials: readonly Trial[], verdict: Verdict): void {
  const { reproduction, cause } = verdict;
  const remedy = "Pass --repro with a command that fails because of it.";
  const failing = trials.filter(reproduces).map(({ command }) => `\`${oneLine(command)}\``);
  if (!reproduction) {
    const [early] = trials.flatMap((trial) => whyUnrelated(trial, run.state.start.goal, cause) ?? []);
    const untied = `nothing ties the failure of ${listed(failing)} to it${early ? `, since ${early}` : ""}`;
    const why = failing.length > 0 ? untied : "no command that gaffer ran failed";
    run.raise({
      concern: `The fault was not reproduced: ${why}.`,
      impact: "The cause rests on reading the code alone.",
      remedy,
    });
  } else if (inputOf(run).repro === null && !mentions(reproduction, run.state.start.goal, cause.file))
    run.raise({
      concern: `\`${oneLine(reproduction.command)}\` fails, but mentions neither the symptom nor ${cause.file}.`,
      impact: "It may fail for another reason, and then the fix will not make it pass.",
      remedy,
    });
  if (!isWeighed(verdict)) run.raise({ concern: "The debugger weighed this cause against no other." });
  if (verdict.confidence === "low") run.raise({ concern: "The debugger's confidence in this cause is low." });
}

const debugStage: Stage = {
  name: "debug",
  async run(run) {
    const { goal } = run.state.start;
    run.enter("reproduce");
    const trials = await firstTrials(run);
    run.enter("diagnose");
    const verdict = await askUntilSound(run, {
      key: "debug",
      cap: CYCLES,
      failure: "The debugger found no cause that holds",
      attempt: (key, feedback) => cycle(run, trials, key, feedback),
    });
    raiseDoubts(run, trials, verdict);
    const outcome = `${verdict.reproduction ? "reproduced" : "not reproduced"}, and no fix tried`;
    remember(run, { ...verdict, source: "debug", symptom: goal, outcome });
    writeRunFile(run, "debug.md", `# ${oneLine(goal)}\n\n${verdictText(verdict)}\n`);
    return completed(verdict);
  },
};

function folderInRepo(root: string, cwd: string, folder: string): string {
  const path = resolve(cwd, folder);
  const inRepo = statSync(path, { throwIfNoEntry: false })?.isDirectory()
    ? normalisePath(relative(realpathSync.native(root), realpathSync.native(path)) || ".")
    : null;
  if (inRepo === null || leavesRepo(inRepo))
    throw new UsageError(`${oneLine(folder)} is not a folder of this repo.`, "Give --scope one that is.");
  return inRepo;
}

export const specialist: Specialist = {
  request({ words, flags, cwd, root }) {
    const { repro, scope, agent, model } = flagsSchema.parse(flags);
    const goal = words.join(" ");
    if (goal.trim() === "") throw new UsageError("The symptom is empty.", 'Say what goes wrong: gaffer debug "…"');
    if (repro?.trim() === "") throw new UsageError("--repro is empty.", "Give a command, or leave it out.");
    // Checks run at the top of the repo, but the user wrote this one for where they are.
    const here = folderInRepo(root, cwd, ".");
    const quoted = process.platform === "win32" ? `"${here}"` : shellWord(`./${here}`, process.platform);
    const input: z.infer<typeof inputSchema> = {
      repro: repro === undefined ? null : here === "." ? repro : `cd ${quoted} && ${repro}`,
      scope: scope === undefined ? "." : folderInRepo(root, cwd, scope),
      runFlags: [...(agent ? ["--agent", agent] : []), ...(model ? ["--model", model] : [])],
    };
    return { goal, input, readOnly: true };
  },

  stages: () => [debugStage],

  result(state) {
    const verdict = artifactsOf(state, debugStage.name, verdictSchema);
    if (!verdict) return null;
    const next = fixCommand(state.start.goal, verdict, inputSchema.parse(state.start.input).runFlags);
    return { fields: { ...verdict, fixCommand: next }, text: verdictText(verdict), next };
  },
};
