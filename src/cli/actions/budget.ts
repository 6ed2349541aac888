import { amountsText } from "../../app/budget/amounts.js";
import { HostBudget } from "../../app/budget/host-budget.js";
import { refuseInsideRun } from "../../app/inside-run.js";
import { loadConfig } from "../../config/load.js";
import { UNITS } from "../../run/policy/budget.js";
import { UsageError } from "../../system/errors.js";
import { locate } from "../../system/git/locate.js";
import { isHostsShell } from "../host-shell.js";
import { output } from "../output.js";
import { type BudgetFlags, limitsFrom } from "./flags.js";

export async function budget(flags: BudgetFlags & { renew?: boolean }): Promise<void> {
  const limits = limitsFrom(flags);
  const named = Object.keys(limits);
  if (named.length > 0 && !flags.renew)
    throw new UsageError("An amount is for a new budget, so nothing was changed.", "Add --renew.");
  const other = named.find((name) => !UNITS.some((unit) => unit === name));
  if (other) throw new UsageError(`"${other}" is a limit of each run.`, `The shared ones are ${UNITS.join(", ")}.`);

  const repo = await locate(process.cwd());
  const shared = new HostBudget(repo);
  if (flags.renew) {
    refuseInsideRun(process.cwd());
    if (isHostsShell())
      throw new UsageError(
        "Only the user can renew this budget, and this is a coding agent's shell.",
        "Tell them to run the command in a terminal of their own.",
      );
    shared.renew(loadConfig(repo.root, { limits }).limits);
  }
  const standing = shared.standing();
  output(flags, standing ?? { limits: null, used: null }, () =>
    standing
      ? `The runs that coding agents start here share ${amountsText(standing.limits)}.\nThey have used ${amountsText(standing.used)}.`
      : "No coding agent has started a run here.",
  );
}
