import { existsSync } from "node:fs";
import { posix, resolve } from "node:path";
import * as z from "zod";
import { checkCommit } from "../../checks/check-commit.js";
import { describeDiagnostic } from "../../checks/digest.js";
import { describeFailure, failedTests } from "../../checks/failures.js";
import type { CheckResult } from "../../checks/result.js";
import { testsRan } from "../../checks/totals.js";
import type { Run } from "../../engine/run.js";
import { termsOf } from "../../packs/terms.js";
import { gateReply } from "../../run/keywords.js";
import { UsageError } from "../../system/errors.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { simpleCommands } from "../../system/shell/parse.js";
import { fenced, paragraphs } from "../../system/template.js";
import { oneLine, printable } from "../../system/text.js";

const OF_ANY_FAILURE = /^(test|fail|error|expect|index$|main$)/;

const RUNNER = /(^|\/)(node|tsx|ts-node|bun|deno|vitest|jest|mocha|python[\d.]*|pytest|ruby|rspec|php|go|(ba|z)?sh)$/;
const SOURCE_FILE = /^\.?[\w./][\w./-]*\.([cm]?[jt]sx?|py|rb|php|go|sh)(?=$|::)/;

/** What interpreters and compilers say when the code never got to run. */
const NOT_LOADED =
  /^.*(MODULE_NOT_FOUND|Cannot find (module|package)|ERR_(REQUIRE_ESM|UNKNOWN_FILE_EXTENSION|PACKAGE_PATH)|is not defined in ES module|\b(ModuleNotFound|Import|Indentation|Load)Error\b|SyntaxError\b(?!.*JSON)|[Ss]yntax error|Parse error|no required module provides|\[(build|setup) failed\]|could not compile|Could not find or load main class|No test files found|No tests found|no tests ran).*$/m;
/** A name that a one-liner itself has got wrong. */
const SLIP = /^(?=[\s\S]*(?:\[eval\]|File "<string>"))[\s\S]*?^((?:Reference|Name)Error\b.*)$/m;
const ABOUT_LOADING =
  /MODULE_NOT_FOUND|cannot find (module|package)|no module named|(import|syntax|load|reference|name|modulenotfound) ?error|is not defined|(n't|not|cannot|fails? to|no longer) (be )?(start|load|boot|import|compile|build)|(build|import|compilation)s? (fails?|breaks?|is broken)|(on|at) (start|boot|import|load)/i;

export const trialSchema = z.object({
  command: z.string(),
  outcome: z.enum(["failed", "timed out", "passed", "could not start"]),
  output: z.string(),
  log: z.string(),
  /** What shows that it failed before the code in question ran: a missing module, say, or a syntax error. */
  notLoaded: z.string().optional(),
});
/** A command that gaffer itself ran on the user's working tree. */
export type Trial = z.infer<typeof trialSchema>;

export const reproduces = ({ outcome }: Trial): boolean => outcome === "failed" || outcome === "timed out";

/** Why a failure is not the one that was reported, if gaffer can see that it is not. */
export function whyUnrelated(
  { notLoaded, output }: Trial,
  symptom: string,
  cause: { file: string; line: number; code?: string },
): string | null {
  if (notLoaded === undefined || ABOUT_LOADING.test(symptom)) return null;
  const missing = /['"`]([^'"`]+)['"`]/.exec(notLoaded)?.[1];
  const isBlamed =
    new RegExp(`${posix.basename(cause.file).replace(/\W/g, "\\$&")}(:|", line )${cause.line}\\b`).test(output) ||
    (missing !== undefined && cause.code?.includes(missing));
  return isBlamed ? null : `it fails before it reaches the fault (${oneLine(notLoaded)})`;
}

function notLoadedIn(result: CheckResult): string | undefined {
  const failed = result.tests.filter(({ status }) => status === "failed");
  if (failed.some(({ synthetic }) => !synthetic)) return undefined;
  const said = NOT_LOADED.exec(result.digest)?.[0] ?? SLIP.exec(result.digest)?.[1];
  const [error] = result.runsTests && !testsRan(result) ? result.diagnostics.filter(({ warning }) => !warning) : [];
  return said?.trim() ?? (error && describeDiagnostic(error));
}

/** Whether a command or its output has a word of the symptom, or the name of the file that is blamed. */
export function mentions({ command, output }: Trial, symptom: string, file: string): boolean {
  const said = new Set(termsOf(`${command}\n${output}`).map(({ key }) => key));
  return termsOf(`${symptom} ${posix.parse(file).name}`).some(
    ({ key, word }) => said.has(key) && !OF_ANY_FAILURE.test(word),
  );
}

export const trialText = ({ command, outcome, output }: Trial): string =>
  paragraphs(`gaffer ran this, and it ${outcome}:\n${fenced(command)}`, output && `Output:\n${fenced(output)}`);

/** The file that a command is to run, where there is none: a slip, or one that a debugger wrote and gaffer threw away. */
async function absentScript(command: string, root: string, files: Snapshot): Promise<string | null> {
  const runner = simpleCommands(command).find(({ program }) => program !== "cd");
  const file =
    runner && RUNNER.test(runner.program) && runner.args.map((arg) => SOURCE_FILE.exec(arg)?.[0]).find(Boolean);
  if (!file || existsSync(resolve(root, runner.folder, file))) return null;
  // Test runners also take a part of a path.
  return (await files.files()).some((path) => path.includes(file)) ? null : file;
}

/** Runs a command once in the run's life, in a worktree, so that it cannot change the user's files. */
export const tryCommand = (run: Run, command: string): Promise<Trial> =>
  run.step(`reproduce:${command}`, trialSchema, async (): Promise<Trial> => {
    const { services, signal } = run;
    const commit = run.state.tip;
    run.show("debug", `running: ${command}`, true);
    const worktree = await services.workspace.acquire(commit, "work", signal);
    try {
      const { results, failures } = await checkCommit(services, { worktree, commit, observed: [command], signal });
      const result = results.get(command);
      if (!result)
        throw new UsageError(
          failures.map(describeFailure).join("\n"),
          "Mend that, or correct `setup` in .gaffer/config.json.",
        );
      const exited = result.ok && failedTests(result).length === 0 ? "passed" : "failed";
      const outcome = ({ exited, timeout: "timed out", unstartable: "could not start" } as const)[result.ended];
      const absent = outcome === "failed" && (await absentScript(command, worktree.path, services.repo.at(commit)));
      if (absent) return { command, outcome: "could not start", output: `${absent} does not exist.`, log: result.log };
      const notLoaded = outcome === "failed" ? notLoadedIn(result) : undefined;
      return { command, outcome, output: result.digest.trim(), log: result.log, ...(notLoaded && { notLoaded }) };
    } finally {
      await worktree.release();
    }
  });

/** Runs the debugger's own command if the user agrees, as with the commands of a plan. Else gives their wish, or null for a refusal. */
export async function tryProposal(run: Run, command: string): Promise<Trial | { wish: string } | null> {
  if (run.state.start.options.yes)
    run.decide(`Run the debugger's command \`${oneLine(command, 1000)}\``, "--yes approves it, as it does a plan's.");
  else {
    const reply = run.ask(`proposal:${command}`, {
      kind: "plan",
      text: `The debugger proposes this command to reproduce the fault:\n${printable(command)}\nRun it, in a copy of your working tree?`,
      options: ["approve", "reject"],
    });
    const verdict = gateReply(reply);
    if (verdict !== "approve") return verdict ? null : { wish: reply };
  }
  return tryCommand(run, command);
}
