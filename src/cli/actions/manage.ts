import { clean as cleanRuns } from "../../app/clean.js";
import { refuseInsideRun } from "../../app/inside-run.js";
import { type Merged, mergeRun } from "../../app/merge.js";
import { say as sayToRun } from "../../app/say.js";
import { UsageError } from "../../system/errors.js";
import { plural, printable } from "../../system/text.js";
import { type OutputFlags, output, tellOfWait } from "../output.js";
import type { RunFlags } from "./inspect.js";

export async function say(words: string[], flags: RunFlags): Promise<void> {
  const said = await sayToRun(process.cwd(), flags.run, words.join(" "), tellOfWait);
  output(flags, said, () => printable(said.reply));
}

export async function merge(flags: RunFlags & { squash?: boolean }): Promise<void> {
  const interrupt = new AbortController();
  const stop = () => interrupt.abort(new UsageError("The merge was interrupted.", "Nothing was changed."));
  process.once("SIGINT", stop).once("SIGTERM", stop);
  const onCheck = (command: string) => tellOfWait(`Your branch has moved on. Checking the two together: ${command}`);
  const merged = await mergeRun(process.cwd(), flags.run, { signal: interrupt.signal, onCheck, squash: flags.squash });
  output(flags, merged, () => printable(mergeText(merged)));
  if (merged.failure !== null) process.exitCode = 1;
}

function mergeText({ branch, commit, already, fastForward, checks, failure, cure }: Merged): string {
  if (already) return `${branch} is merged already.`;
  if (failure !== null) {
    return `Not merged: ${branch} fails together with your branch. Nothing was changed.\n\n${failure}\n\n${cure}`;
  }
  const together =
    checks.length > 0
      ? `\nThe two were checked together first, with ${plural(checks.length, "check")}.`
      : "\nYour branch had moved on, and there is no check to try the two together with.";
  return `Merged ${branch}. You are now at ${commit.slice(0, 7)}.${fastForward ? "" : together}`;
}

export async function clean(flags: OutputFlags): Promise<void> {
  refuseInsideRun(process.cwd());
  const cleaned = await cleanRuns(process.cwd());
  const kept = cleaned.kept.length > 0 ? ` Left alone, since they have not ended: ${cleaned.kept.join(", ")}.` : "";
  const checks = { removed: " What `gaffer check` had kept is gone too.", "in use": " A live check keeps its files." };
  output(
    flags,
    cleaned,
    () =>
      `Removed ${plural(cleaned.worktrees, "worktree")} and the logs of ${plural(cleaned.logs.length, "run")}. Branches and reports stay.${kept}${cleaned.checks ? checks[cleaned.checks] : ""}`,
  );
}
