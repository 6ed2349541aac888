import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "write docs on a branch, with every path, export and route checked against the code",
  argument: {
    syntax: "[job] [wishes...]",
    about: "init, update, api or changelog (default: update, or init where there is no README); then any wishes",
  },
  options: [{ flags: "--since <ref>", about: "for update and changelog: the commit to describe the changes from" }],
  examples: ["gaffer docs init", "gaffer docs update --since v1.4.0", "gaffer docs api", "gaffer docs changelog"],
};
