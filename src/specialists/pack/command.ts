import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "run a pack's workflow, or one of its skills; changes no source",
  argument: {
    syntax: "<pack> <workflow-or-skill> [text...]",
    about: "a pack that `gaffer packs` lists; then a workflow or skill, by name or keywords; then what to apply it to",
  },
  options: [],
  examples: ['gaffer pack ui "UI audit" the checkout page', 'gaffer pack backend caching "GET /prices is slow"'],
};
