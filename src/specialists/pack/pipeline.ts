import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { loadConfig } from "../../config/load.js";
import { consult } from "../../engine/calls/consult.js";
import { allFinished } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { findPacks, packNamed, readSkill, resolveSteps } from "../../packs/files/index.js";
import type { RunState } from "../../run/state.js";
import { codeOf, UsageError } from "../../system/errors.js";
import { ensureGafferDir, writeWhole } from "../../system/project-files.js";
import { fill, paragraphs, section } from "../../system/template.js";
import { clip, slug } from "../../system/text.js";
import { artifactsOf } from "../artifacts.js";
import { askUntilSound } from "../rounds.js";
import type { Specialist } from "../specialist.js";
import skillPrompt from "./skill.md";

const MOST_PASSED_ON = 40_000;
const MOST_AT_ONCE = 4;
/** Names in `.gaffer/` that are gaffer's own. */
const TAKEN = new Set(["runs", "packs", "plans", "drafts", "rfc", "debug", "deploy"]);

const skillSchema = z.object({ name: z.string(), instructions: z.string() });
/** The skills' text is recorded, so that a pack that changes does not change a run that is resumed. */
const inputSchema = z.object({
  pack: z.string(),
  workflow: z.string().nullable(),
  constraints: z.string(),
  steps: z.array(z.array(skillSchema)),
});
const outputSchema = z.object({ skill: z.string(), file: z.string(), output: z.string() });
const stepSchema = z.object({ outputs: z.array(outputSchema) });
const skillFields = z.object({ output: z.string().describe("The skill's result, in Markdown") });
type Output = z.infer<typeof outputSchema>;

function folderOf(pack: string): string {
  const name = slug(pack);
  return TAKEN.has(name) ? `pack-${name}` : name;
}

const stageName = (index: number) => `step-${index + 1}`;
const outputsOf = (state: RunState, index: number) => artifactsOf(state, stageName(index), stepSchema)?.outputs ?? [];

/** From its file, so that what the user edits during a pause is passed on. */
function passedOn(root: string, { file, output }: Output): string {
  try {
    return readFileSync(join(root, file), "utf8");
  } catch (error) {
    if (codeOf(error) === "ENOENT") return output;
    throw error;
  }
}

async function runSkill(run: Run, skill: z.infer<typeof skillSchema>, index: number, id: string): Promise<Output> {
  const { goal, input } = run.state.start;
  const { pack, constraints, steps } = inputSchema.parse(input);
  const { root } = run.services.repo;
  const before = outputsOf(run.state, index - 1).map((earlier) =>
    section(`Output of the step before, ${earlier.skill}`, clip(passedOn(root, earlier), MOST_PASSED_ON)),
  );
  const output = await askUntilSound<string>(run, {
    key: `skill:${id}`,
    cap: 2,
    failure: `The skill ${skill.name} gave no output`,
    async attempt(key, feedback) {
      const answer = await consult(run, {
        key,
        role: "skill",
        purpose: skill.name,
        fields: skillFields,
        callsAtOnce: Math.min(MOST_AT_ONCE, steps[index]?.length ?? 1),
        prompt: fill(skillPrompt, {
          pack,
          request: goal,
          skill: skill.name,
          instructions: skill.instructions,
          constraints: section("Constraints", constraints),
          before: paragraphs(...before),
          feedback,
        }),
      });
      if (!answer.ok) return { faults: [answer.problem] };
      const value = answer.value.output.trim();
      return value === "" ? { faults: ["`output` is empty."] } : { value };
    },
  });
  const file = await run.step(`saved:${id}`, z.string(), () => {
    const name = `${run.id}-${id}-${skill.name}.md`;
    writeWhole(join(ensureGafferDir(root, folderOf(pack)), name), `${output}\n`);
    return `.gaffer/${folderOf(pack)}/${name}`;
  });
  return { skill: skill.name, file, output };
}

const stepStage = (skills: readonly z.infer<typeof skillSchema>[], index: number): Stage => ({
  name: stageName(index),
  async run(run) {
    run.enter(skills.map(({ name }) => name).join(" + "));
    const jobs = skills.map((skill, nth) => ({ skill, id: `${index + 1}${skills.length > 1 ? `.${nth + 1}` : ""}` }));
    const outputs: Output[] = [];
    while (jobs.length > 0) {
      const batch = jobs.splice(0, MOST_AT_ONCE);
      outputs.push(...(await allFinished(batch.map(({ skill, id }) => runSkill(run, skill, index, id)))));
    }
    return completed({ outputs });
  },
});

async function usablePack(root: string, name: string) {
  const { packs, faults } = await findPacks(root, loadConfig(root).packPaths);
  try {
    return packNamed(packs, name);
  } catch (error) {
    const fault = faults.find((text) => text.toLowerCase().startsWith(`the pack ${name.toLowerCase()} (`));
    throw fault ? new UsageError(fault, "Repair the pack, and try again.") : error;
  }
}

export const specialist: Specialist = {
  async request({ words: [name = "", wanted = "", ...rest], root }) {
    const pack = await usablePack(root, name);
    const text = rest.join(" ").trim();
    const { workflow, steps } = resolveSteps(pack, wanted, text);
    const input: z.infer<typeof inputSchema> = {
      pack: pack.name,
      workflow,
      constraints: clip(pack.constraints, MOST_PASSED_ON),
      steps: steps.map((group) => group.map((skill) => ({ name: skill.name, instructions: readSkill(skill) }))),
    };
    return { goal: text ? `${wanted}: ${text}` : `${wanted}, for this project`, input, readOnly: true };
  },

  stages: ({ start }) => inputSchema.parse(start.input).steps.map(stepStage),

  result(state) {
    const { pack, workflow, steps } = inputSchema.parse(state.start.input);
    const outputs = steps.flatMap((_, index) => outputsOf(state, index));
    if (outputs.length === 0) return null;
    return {
      fields: { pack, workflow, outputs },
      text: paragraphs(...outputs.map(({ skill, file, output }) => `## ${pack}/${skill} (${file})\n${output}`)),
    };
  },
};
