import { startRun } from "../../app/start.js";
import { specialistOf } from "../../specialists/catalog.js";
import { openRepo } from "../../system/git/repo.js";
import { isHostsShell } from "../host-shell.js";
import { attend } from "./attend.js";
import { type AgentFlags, configFrom } from "./flags.js";

export async function runSpecialist(
  kind: string,
  words: string[],
  flags: AgentFlags & { yes?: boolean },
): Promise<void> {
  const cwd = process.cwd();
  const { root } = await openRepo(cwd);
  const request = await (await specialistOf(kind)).request({ words, flags: { ...flags }, cwd, root });
  const { run, notices } = await startRun({
    ...request,
    cwd,
    kind,
    byHost: isHostsShell(),
    config: configFrom(flags),
    options: { yes: flags.yes },
  });
  await attend(run, flags, notices);
}
