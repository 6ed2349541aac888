import type { Command } from "commander";

export function addPlanningCommands(_program: Command): void {}
