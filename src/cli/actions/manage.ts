import { clean as cleanRuns } from "../../app/clean.js";
import { mergeRun } from "../../app/merge.js";
import { say as sayToRun } from "../../app/say.js";
import { plural, printable } from "../../core/text.js";
import { type OutputFlags, output, tellOfWait } from "../output.js";
import type { RunFlags } from "./inspect.js";

export async function say(words: string[], flags: RunFlags): Promise<void> {
  const said = await sayToRun(process.cwd(), flags.run, words.join(" "), tellOfWait);
  output(flags, said, () => printable(said.reply));
}

export async function merge(flags: RunFlags): Promise<void> {
  const merged = await mergeRun(process.cwd(), flags.run);
  const caveat = merged.fastForward
    ? ""
    : "\nYour branch had moved on, so the merged code is a combination that gaffer has not checked. Run your tests.";
  output(flags, merged, () =>
    merged.already
      ? `${merged.branch} is merged already.`
      : `Merged ${merged.branch}. You are now at ${merged.commit.slice(0, 7)}.${caveat}`,
  );
}

export async function clean(flags: OutputFlags): Promise<void> {
  const cleaned = await cleanRuns(process.cwd());
  const kept = cleaned.kept.length > 0 ? ` Left alone, since they have not ended: ${cleaned.kept.join(", ")}.` : "";
  output(
    flags,
    cleaned,
    () =>
      `Removed ${plural(cleaned.worktrees, "worktree")} and the logs of ${plural(cleaned.logs.length, "run")}. Branches and reports stay.${kept}`,
  );
}
