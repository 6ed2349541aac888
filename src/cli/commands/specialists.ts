import type { Command } from "commander";
import { commandOf, SPECIALISTS } from "../../specialists/catalog.js";
import { examples, withAgent, withJson } from "./options.js";

export async function addSpecialistCommands(program: Command): Promise<void> {
  program.commandsGroup("Specialists and packs:");
  for (const name of SPECIALISTS) {
    const { summary, argument, options, examples: lines } = await commandOf(name);
    const command = program.command(name).description(summary);
    for (const [index, syntax] of (argument.syntax.match(/<[^>]*>|\[[^\]]*\]/g) ?? []).entries())
      command.argument(syntax, index === 0 ? argument.about : "");
    for (const { flags, about } of options) command.option(flags, about);
    withAgent(command)
      .option("-y, --yes", "do not ask for approval of a plan or its commands; every other gate still asks")
      .addHelpText("after", examples(...lines))
      .action(async () => (await import("../actions/specialist.js")).runSpecialist(name, command.args, command.opts()));
  }
  withJson(program.command("packs"))
    .description("list the packs, their faults, and what a goal would load; runs nothing")
    .argument("[goal...]", "a goal, as `gaffer run` takes it")
    .addHelpText("after", examples("gaffer packs", 'gaffer packs "Cache prices in Redis"'))
    .action(async (words, flags) => (await import("../actions/packs.js")).showPacks(words, flags));
}
