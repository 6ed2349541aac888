import type { Command } from "commander";
import { examples, repeated, wholeNumber } from "./options.js";

export function addWorkerCommand(program: Command): void {
  program
    .commandsGroup("Several machines:")
    .command("worker")
    .summary("carry out attempts for runs on other machines")
    .description("Carry out attempts for `gaffer run --temporal`, with this machine's agents and credentials.")
    .requiredOption("--temporal <address>", "the Temporal server, as HOST:PORT")
    .option("--remote <git-url>", "serve only this git remote (repeatable; default: any that a run names)", repeated)
    .option("--slots <n>", "how many attempts it takes at once, for each remote", wholeNumber, 1)
    .option("--agent <name>", "use this agent, whichever the run names")
    .option("--model <model>", "use this model, whichever the run names")
    .addHelpText("after", examples("gaffer worker --temporal temporal.internal:7233 --remote origin --slots 2"))
    .action(async (flags) => (await import("../actions/worker.js")).worker(flags));
}
