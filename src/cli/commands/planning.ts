import type { Command } from "commander";
import { examples, withAgent } from "./options.js";

export function addPlanningCommands(program: Command): void {
  program.commandsGroup("Plan:");
  withAgent(program.command("plan").summary("make or review a plan, and change no source"))
    .description(
      "Plan a goal and save the plan in .gaffer/plans/. With no mode given, a broad request gets an interview, a risky one deliberate consensus, and any other one planner.",
    )
    .argument("[goal...]", "what you want planned")
    .option("--direct", "one planner, and no interview")
    .option("--interview", "ask you first, one question at a time")
    .option("--consensus", "planner, architect and critic, for at most five rounds")
    .option("--deliberate", "consensus, with a pre-mortem and a test plan")
    .option("--interactive", "consensus that stops for you after the draft and at the end")
    .option("--review <file>", "have a fresh critic judge an existing plan")
    .option("-y, --yes", "hold no interview: plan directly, and list the assumptions")
    .addHelpText(
      "after",
      examples(
        'gaffer plan "make the search better"',
        'gaffer plan "cache the results of src/search.js" --consensus',
        "gaffer plan --review plan.yaml",
      ),
    )
    .action(async (words, flags) => (await import("../actions/plan.js")).plan(words, flags));

  program
    .command("question")
    .summary("ask you something on another program's behalf")
    .description("Ask one question or a batch on the terminal, and print the answers as JSON.")
    .argument("[input]", "the questions as JSON, or a file that holds them (default: standard input)")
    .option("--json", "changes nothing: the output is always one JSON document")
    .addHelpText(
      "after",
      examples(
        `gaffer question '{"question": "Which database?", "options": ["SQLite", "Postgres"]}'`,
        "gaffer question questions.json",
      ),
    )
    .action(async (input) => (await import("../actions/question.js")).question(input));
}
