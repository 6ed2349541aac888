import type { Command } from "commander";
import { examples, repeated, withJson } from "./options.js";

export function addCheckCommand(program: Command): void {
  program.commandsGroup("Judge a change:");
  withJson(program.command("check").summary("judge any change, with no agent, plan or config"))
    .description("Run the project's own checks on a change, and see that it has not won its pass by changing them.")
    .option(
      "--base <ref>",
      "judge all since the fork from this (default: the pull request's target or the default branch)",
    )
    .option("--head <ref>", "judge this commit (default: the working tree, untracked files included)")
    .option("--staged", "judge what is staged, against HEAD")
    .option("--check <command>", "one more command, which must pass (repeatable)", repeated)
    .option("--changes-tests <glob>", "tests that the change is meant to change (repeatable)", repeated)
    .option("--accept <id>", "lower a finding to a warning (repeatable)", repeated)
    .option("--config <file>", "use this config in place of the base's")
    .option("--strict", "exit 1 on a warning too")
    .option("--fresh", "use no earlier result")
    .option("--sarif <path>", "also write the findings there, as SARIF 2.1.0")
    .option("--markdown <path>", "also write a summary there, for a pull request or a CI job")
    .option("--hook <host>", "act as that agent's hook, with its event on standard input (`gaffer setup` installs it)")
    .addHelpText(
      "after",
      examples("gaffer check", "gaffer check --base HEAD~1", "gaffer check --head origin/their-branch"),
    )
    .addHelpText("after", "\nExit codes: 0 PASS, WARN or no change, 1 BLOCK, 2 it could not be judged.")
    .action(async (flags) =>
      flags.hook
        ? (await import("../actions/hook.js")).hook(flags)
        : (await import("../actions/check.js")).check(flags),
    );
}
