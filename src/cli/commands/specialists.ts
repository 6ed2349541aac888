import type { Command } from "commander";
import { commandOf, SPECIALISTS } from "../../specialists/catalog.js";
import { examples, withAgent } from "./options.js";

export async function addSpecialistCommands(program: Command): Promise<void> {
  program.commandsGroup("Specialists and packs:");
  for (const name of SPECIALISTS) {
    const { summary, argument, options, examples: lines } = await commandOf(name);
    const command = program.command(name).description(summary).argument(argument.syntax, argument.about);
    for (const { flags, about } of options) command.option(flags, about);
    withAgent(command)
      .option("-y, --yes", "do not ask for approval of a plan; every other gate still asks")
      .addHelpText("after", examples(...lines))
      .action(async () => (await import("../actions/specialist.js")).runSpecialist(name, command.args, command.opts()));
  }
}
