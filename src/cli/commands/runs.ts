// Definitions only. Each action is imported when it is used, which keeps `--help` quick.
import { type Command, Option } from "commander";
import { addAfterCommands } from "./after.js";
import { COMMIT_MESSAGE, examples, wholeNumber, withBase, withBudget, withJob, withJson, withRun } from "./options.js";

export function addRunCommands(program: Command): void {
  program.commandsGroup("Run a job:");
  withBase(withJob(program.command("run").summary("turn a goal into a verified branch")))
    .description("Plan a goal, have fresh workers carry it out, check their work, and leave it on a branch.")
    .argument("[goal...]", "what you want done")
    .option("--plan <file>", "run your own plan (JSON, YAML or gaffer's Markdown) in place of a goal")
    .addOption(new Option("--issue <n>", "take the goal from this issue: a number or a URL").conflicts("plan"))
    .addHelpText(
      "after",
      examples(
        'gaffer run "add a --verbose flag to the CLI"',
        'gaffer run "fix the date parser" --yes --check "npm run e2e" --max-cost 5',
        "gaffer run --plan plan.yaml --agent claude --workers 4 --detach",
      ),
    )
    .action(async (words, flags) => (await import("../actions/run.js")).run(words, flags));

  withBudget(withRun(program.command("answer").description("answer a run's open question, and go on")))
    .argument("<text...>", "approve, reject, defer, an option's number, or your own words")
    .addHelpText("after", examples("gaffer answer approve", 'gaffer answer "keep the fraction"'))
    .action(async (words, flags) => (await import("../actions/resume.js")).answer(words, flags));

  withBudget(withRun(program.command("resume").description("go on with a paused, interrupted or blocked run")))
    .argument("[guidance...]", "what to do differently; it renews the failed task's repairs")
    .option(...COMMIT_MESSAGE)
    .addHelpText(
      "after",
      examples("gaffer resume", 'gaffer resume "the fixture is in UTC"', "gaffer resume --max-cost 40"),
    )
    .action(async (words, flags) => (await import("../actions/resume.js")).resume(words, flags));

  withRun(program.command("say").description("steer, pause or stop a live run"))
    .argument("<text...>", "stop, pause, status, skip, or anything in your own words")
    .addHelpText("after", examples('gaffer say "use the existing logger"', "gaffer say pause"))
    .action(async (words, flags) => (await import("../actions/manage.js")).say(words, flags));

  withJson(program.command("demo").description("watch gaffer catch a scripted agent; needs no key"))
    .option("--dir <folder>", "where to make the demo's repo (default: a temporary folder)")
    .option("--ui", "watch it in the dashboard, and approve its plan there")
    .action(async (flags) => (await import("../actions/demo.js")).demo(flags));

  addAfterCommands(program);

  program.commandsGroup("Look at runs:");
  withRun(program.command("status").description("show a run's report, live or ended"))
    .addOption(new Option("--pr", "print it as a pull request's description").conflicts("json"))
    .action(async (flags) => (await import("../actions/inspect.js")).status(flags));

  withJson(program.command("runs").description("list this repo's runs")).action(async (flags) =>
    (await import("../actions/inspect.js")).runs(flags),
  );

  withRun(program.command("logs").description("show what the agents were told and what they did"))
    .option("--task <id>", "only this task's calls")
    .option("--call <n>", "only this call", wholeNumber)
    .option("--full", "do not shorten long entries")
    .action(async (flags) => (await import("../actions/inspect.js")).logs(flags));

  withJson(program.command("clean").description("free ended runs' worktrees and logs")).action(async (flags) =>
    (await import("../actions/manage.js")).clean(flags),
  );
}
