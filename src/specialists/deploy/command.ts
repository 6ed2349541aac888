import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "check, deploy and watch your last commit, and roll back if it is unhealthy",
  argument: { syntax: "[target]", about: "such as staging or production; an unclear one counts as production" },
  options: [
    { flags: "--command <command>", about: "the command that deploys (default: the project's, or its platform's)" },
    { flags: "--rollback <command>", about: "the command that undoes it" },
    { flags: "--url <address>", about: "where the deployed site answers" },
    { flags: "--watch <seconds>", about: "how long it must stay healthy (default: 60)" },
  ],
  examples: ["gaffer deploy staging", "gaffer deploy production --url https://shop.example/health"],
};
