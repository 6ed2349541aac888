import type { SpecialistCommand } from "../specialist.js";

export const command: SpecialistCommand = {
  summary: "write a migration and its rollback, proved on a throwaway database",
  argument: { syntax: "[request...]", about: "the change to the schema" },
  options: [
    { flags: "--check <path>", about: "judge a migration that exists, committed or not, with no agent" },
    { flags: "--dir <folder>", about: "the folder that holds the migrations (default: detected)" },
    { flags: "--dialect <name>", about: "postgres, sqlite or mysql (default: detected)" },
    { flags: "--allow-data-loss", about: "approve dropping tables, columns or rows; --yes does not" },
  ],
  examples: ['gaffer db "add a nickname to users"', "gaffer db --check migrations/20250301120000_nickname"],
};
