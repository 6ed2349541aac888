import { type Command, Option } from "commander";
import { HUD_PRESETS } from "../../run/hud/snapshot.js";
import { examples, money, repeated, withJson } from "./options.js";

export function addHostCommands(program: Command): void {
  program.commandsGroup("Work from Codex, Claude Code or your prompt:");
  withJson(program.command("hud").description("print a one-line status, for a prompt or a status line"))
    .addOption(new Option("--preset <name>", "how much to show (default: the config's)").choices(HUD_PRESETS))
    .option("--watch", "keep it up to date until Ctrl-C")
    .option("--color", "use colours in a pipe too, as a status line wants")
    .action(async (flags) => (await import("../actions/hud.js")).hud(flags));

  withJson(program.command("note").description("write to the notepad, which agents and hosts read"))
    .argument("[text...]", "goes to Working Memory, where it is kept for 7 days")
    .option("--priority", "put it in Priority Context, which is in every prompt")
    .option("--manual", "put it in MANUAL, which is never pruned")
    .option("--show", "print the notepad")
    .option("--prune", "remove Working Memory's notes that are over 7 days old")
    .option("--clear", "remove all of Working Memory's notes")
    .option("--hook", "print the notepad as the output of a host's SessionStart hook")
    .showHelpAfterError('Add --help to see how it is used. Text that starts with a dash goes after --: note -- "-x"')
    .addHelpText("after", examples('gaffer note "the flaky test is in auth"', 'gaffer note --priority "use pnpm"'))
    .action(async (words, flags) => (await import("../actions/note.js")).note(words, flags));

  withJson(program.command("setup").summary("add gaffer to Codex, Claude Code, pi and opencode"))
    .description(
      "Give each host a stop hook that checks its agent's work. Codex and Claude Code also get gaffer's status line, MCP server, notepad and skills.",
    )
    .option("--codex", "set up Codex (default: each host that is installed)")
    .option("--claude", "set up Claude Code")
    .option("--pi", "set up pi")
    .option("--opencode", "set up opencode")
    .option("--no-stop-hook", "leave the stop hook out, or take it out")
    .option("--dry-run", "show what would change, and write nothing")
    .option("--undo", "take back what gaffer wrote")
    .action(async (flags) => (await import("../actions/setup.js")).setup(flags));

  withJson(program.command("budget").summary("show or renew the budget of hosts' runs"))
    .description(
      "Show the one budget of all the runs that coding agents start in this repo, over MCP or in their shell.",
    )
    .option("--renew", "start the count again, with the config's limits")
    .option("--max-cost <usd>", "with --renew: this much money", money)
    .option("--limit <key=n>", "with --renew: this many tokens or minutes (repeatable)", repeated)
    .addHelpText("after", examples("gaffer budget", "gaffer budget --renew --max-cost 100"))
    .action(async (flags) => (await import("../actions/budget.js")).budget(flags));

  withJson(program.command("doctor").description("check git, agents, billing, checks and config")).action(
    async (flags) => (await import("../actions/doctor.js")).doctor(flags),
  );

  program
    .command("mcp")
    .description("serve gaffer's tools to an MCP client, on standard input and output")
    .action(async () => (await import("../../mcp/server.js")).serveMcp(process.cwd()));
}
