// The stages that the config's `pipeline` names.
import { resolve } from "node:path";
import * as z from "zod";
import type { BuiltInStage, StageChoice } from "../../config/schema.js";
import { messageOf, UsageError } from "../../system/errors.js";
import { importFile } from "../../system/import-file.js";
import { oneLine } from "../../system/text.js";
import type { PipelineStage } from "./types.js";

type Behaviour = Omit<PipelineStage, "name">;

const isFunction = (value: unknown) => typeof value === "function";
const runSchema = z.custom<Behaviour["run"]>(isFunction);
const behaviourSchema = z.custom<Behaviour>((value) => isFunction(Object(value).run));

/** Modules come from the user's checkout and never from a worktree, so that no agent can rewrite a stage. */
export function configuredStages(
  root: string,
  choices: readonly StageChoice[],
): Promise<(BuiltInStage | PipelineStage)[]> {
  return Promise.all(
    choices.map(async (choice) => {
      if (typeof choice === "string") return choice;
      const { name } = choice;
      const stage = "command" in choice ? commandStage(choice.command) : await moduleStage(root, choice);
      return { name, run: stage.run.bind(stage), canSkip: stage.canSkip?.bind(stage) };
    }),
  );
}

const commandStage = (command: string): Behaviour => ({
  async run(ctx) {
    const { ok, digest, log } = await ctx.check(command);
    return ok ? { status: "completed", artifacts: { log } } : { status: "failed", artifacts: { log, error: digest } };
  },
});

async function moduleStage(root: string, { name, module }: { name: string; module: string }): Promise<Behaviour> {
  const path = resolve(root, module.replaceAll("\\", "/"));
  const about = `The module of stage "${oneLine(name)}", ${path},`;
  const loaded = await importFile(path).catch((error) => {
    throw new UsageError(
      `${about} cannot be loaded: ${oneLine(messageOf(error), 600)}`,
      'Mend it, or correct "pipeline" in .gaffer/config.json. Its path starts at the top of the repo.',
    );
  });
  const run = runSchema.safeParse(loaded.default).data;
  const stage = run ? { run } : behaviourSchema.safeParse(loaded.default).data;
  if (stage) return stage;
  throw new UsageError(
    `${about} has no stage as its default export.`,
    'For example: export default async (ctx) => ({ status: "completed", artifacts: {} });',
  );
}
