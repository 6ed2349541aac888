import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "look up a library's API, in the version that is installed; changes nothing",
  argument: { syntax: "<question...>", about: "what you want to know, and of which library" },
  options: [
    { flags: "--package <name>", about: "the library (default: the one that the question names)" },
    { flags: "--no-web", about: "never let the agent search the web" },
  ],
  examples: ['gaffer lookup "zod: how do I make every field optional?"', "gaffer lookup Client.stream --package httpx"],
};
