// Every folder here is a specialist. The build lists them, so a new one needs no line anywhere else.
import type { Specialist, SpecialistCommand } from "./specialist.js";

declare const SPECIALIST_FOLDERS: string[] | undefined;

export const SPECIALISTS: readonly string[] = typeof SPECIALIST_FOLDERS === "undefined" ? [] : SPECIALIST_FOLDERS;

export const commandOf = async (name: string): Promise<SpecialistCommand> =>
  (await import(`./${name}/command.ts`)).command;

export const specialistOf = async (name: string): Promise<Specialist> =>
  (await import(`./${name}/pipeline.ts`)).specialist;
