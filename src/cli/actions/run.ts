import { startRun } from "../../app/start.js";
import { UsageError } from "../../system/errors.js";
import { attend } from "./attend.js";
import { type JobFlags, requestFrom } from "./flags.js";

type RunFlags = JobFlags & { plan?: string; issue?: string; base?: string; dirty?: boolean };

export async function run(words: string[], flags: RunFlags): Promise<void> {
  if (flags.plan !== undefined && words.length > 0)
    throw new UsageError("A plan file has its own goal.", "Give either a goal or --plan FILE.");
  if (flags.plan !== undefined && flags.consensus)
    throw new UsageError("--consensus makes a plan, and you have one.", "To have it judged: gaffer plan --review FILE");
  const plan =
    flags.plan === undefined ? undefined : (await import("../../plan/file/index.js")).readPlanFile(flags.plan);
  const common = await requestFrom(flags);
  const text = words.join(" ");
  const issue =
    flags.issue === undefined
      ? undefined
      : await (await import("../../app/forge/quotes.js")).issueRequest({ issue: flags.issue, text });
  const { run, notices } = await startRun({
    ...common,
    options: { ...common.options, quotes: issue?.quotes },
    goal: plan?.goal ?? issue?.goal ?? text,
    plan,
    planFile: flags.plan,
    base: flags.base,
    dirty: flags.dirty,
  });
  await attend(run, flags, [...(issue?.notices ?? []), ...notices]);
}
