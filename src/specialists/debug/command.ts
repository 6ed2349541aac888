import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "find the root cause of a fault; changes nothing",
  argument: { syntax: "<symptom...>", about: "what goes wrong" },
  options: [
    { flags: "--repro <command>", about: "a command that fails because of it (default: the project's checks)" },
    { flags: "--scope <folder>", about: "the folder in which the cause must lie (default: the whole repo)" },
  ],
  examples: ['gaffer debug "totals are off by one cent"', 'gaffer debug "login hangs" --repro "npm test -- login"'],
};
