import { realpathSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import * as z from "zod";
import { UsageError } from "../../core/errors.js";
import { leavesRepo, normalisePath } from "../../core/paths.js";
import { shellWord } from "../../core/shell-word.js";
import { paragraphs, section } from "../../core/template.js";
import { listed, oneLine } from "../../core/text.js";
import { writeRunFile } from "../../engine/files.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { diagnose } from "../../stages/team-exec/diagnose.js";
import { remember } from "../../stages/team-exec/knowledge-base.js";
import { artifactsOf } from "../artifacts.js";
import { askUntilSound, type Judged } from "../rounds.js";
import type { Specialist } from "../specialist.js";
import { mentions, reproduces, type Trial, trialText, tryCommand, tryProposal } from "./reproduce.js";
import { fixCommand, type Verdict, verdictSchema, verdictText } from "./view.js";

const CYCLES = 3;
const FEWEST_HYPOTHESES = 2;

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
    repro === null &&
      "As `reproduction`, give a shell command that exits non-zero because of this fault and will pass once it is fixed: one of those above if it does, else a one-liner of your own. It runs at the top of the repo, without any file that you write.",
    scope !== "." && `Your scope is ${scope}/. The cause must lie there; if it does not, answer BLOCKED and say where.`,
    feedback,
  );
}

const isWeighed = ({ hypotheses = [] }: Pick<Verdict, "hypotheses">) =>
  hypotheses.filter(({ verdict }) => verdict !== "open").length >= FEWEST_HYPOTHESES;

async function cycle(run: Run, trials: readonly Trial[], key: string, feedback: string): Promise<Judged<Verdict>> {
  const { repro, scope } = inputOf(run);
  const { start, tip } = run.state;
  const found = await diagnose(run, {
    key,
    at: tip,
    use: "work",
    problem: problemText(run, trials, feedback),
    symptom: [start.goal, ...trials.filter(reproduces).map(({ output }) => output)].join("\n"),
  });
  if (!found.ok) return { faults: [found.problem] };
  const { cause } = found.value;
  if (scope !== "." && !cause.file.startsWith(`${scope}/`))
    return { faults: [`The debugger named ${cause.file}:${cause.line}, which is outside its scope, ${scope}/.`] };

  // Asked for once: a cause that holds is worth more than the account of how it was found.
  if (!isWeighed(found.value) && feedback === "")
    return {
      faults: [
        `${cause.file}:${cause.line} may be right, but give two or three \`hypotheses\`, each confirmed or ruled out.`,
      ],
    };

  const proposed = repro === null ? found.value.reproduction?.trim() : undefined;
  const own = proposed && (trials.find(({ command }) => command === proposed) ?? (await tryProposal(run, proposed)));
  if (own && "wish" in own)
    return { faults: [`Of the reproduction \`${oneLine(proposed)}\`, the user said: ${own.wish}`] };
  if (own && !reproduces(own)) return { faults: [`That reproduction shows no fault. ${trialText(own)}`] };
  // A check may fail for any reason, so it counts only if the debugger names it.
  const reproduction = (repro === null ? own : trials.find(reproduces)) || null;
  return { value: { ...found.value, reproduction, sawUncommitted: tip !== (await run.bench.repo.head()) } };
}

function raiseDoubts(run: Run, trials: readonly Trial[], verdict: Verdict): void {
  const { reproduction, cause } = verdict;
  const remedy = "Pass --repro with a command that fails because of it.";
  const failing = trials.filter(reproduces).map(({ command }) => `\`${oneLine(command)}\``);
  if (!reproduction) {
    const why =
      failing.length > 0 ? `nothing ties the failure of ${listed(failing)} to it` : "no command that gaffer ran failed";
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
