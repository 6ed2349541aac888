import { type Command, InvalidArgumentError, Option } from "commander";

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function commands(value: string, earlier?: string[]): string[] {
  if (value.trim() === "") throw new InvalidArgumentError("Give a command. An empty one would always pass.");
  return repeated(value, earlier);
}

export function wholeNumber(value: string): number {
  if (!/^[1-9]\d*$/.test(value)) throw new InvalidArgumentError("Give a whole number, 1 or more.");
  return Number(value);
}

function attempts(value: string): number {
  if (!/^[1-8]$/.test(value)) throw new InvalidArgumentError("Give a whole number from 1 to 8.");
  return Number(value);
}

export function money(value: string): number {
  const amount = Number(value.replace(/^\$/, ""));
  if (!(amount > 0 && Number.isFinite(amount)))
    throw new InvalidArgumentError("Give an amount of US dollars above 0, such as 5 or 2.50.");
  return amount;
}

export const withJson = (command: Command): Command =>
  command.option("--json", "print one JSON document; progress goes to standard error");

export const withRun = (command: Command): Command =>
  withJson(command).option("--run <id>", "the run to act on (default: the latest, or the one that waits)");

export const withBudget = (command: Command): Command =>
  command
    .option("--max-cost <usd>", "the most that the whole run may spend (default: 25)", money)
    .option("--limit <key=n>", "set one of the config's limits (repeatable)", repeated)
    .option("--detach", "go on in the background");

/** For every command that starts agents. */
export const withAgent = (command: Command): Command =>
  withBudget(withJson(command))
    .option(
      "--agent <name>",
      "codex, claude, pi, opencode, gemini, qwen, goose, copilot or one from the config (default: the first installed)",
    )
    .option("--model <model>", "the model for that agent");

export const COMMIT_MESSAGE = [
  "--commit-message <form>",
  'the form of commit messages, such as "SHOP-12 {subject}"',
] as const;

/** For every command that has code changed. */
export const withJob = (command: Command): Command =>
  withAgent(command)
    .option("-y, --yes", "do not ask for approval of the plan; every other gate still asks")
    .option("--consensus", "plan with a planner, an architect and a critic")
    .option("--allow-breaking", "approve breaking changes without asking")
    .option("--check <command>", "a command that must pass at the end (repeatable)", commands)
    .option("--prove", "have a tester add the tests that the finished change lacks")
    .option(
      "--attempts <n>",
      "give each task to this many workers at once, and keep the best; --agent a,b mixes them",
      attempts,
    )
    .option("--workers <n>", "how many tasks may run at once (default: 2)", wholeNumber)
    .addOption(new Option("--on-failure <what>", "repair a rejected attempt, or ask you").choices(["repair", "ask"]))
    .option(...COMMIT_MESSAGE)
    .option("--eco", "give light roles the config's cheap model")
    .option("--temporal <address>", "hand attempts to `gaffer worker` processes through this Temporal server")
    .option("--remote <git-url>", "with --temporal: the git remote that code travels through");

export const withBase = (command: Command): Command =>
  command
    .option("--base <ref>", "start from this branch, tag or commit (default: HEAD)")
    .option("--dirty", "start from your uncommitted work, which stays as it is");

export const examples = (...lines: string[]): string => `\nExamples:\n${lines.map((line) => `  ${line}`).join("\n")}`;
