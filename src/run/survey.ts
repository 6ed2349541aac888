// What a run found out about its repo before any agent was called.
import { type Survey, surveySchema } from "../checks/survey/record.js";
import type { RunState } from "./state.js";

export const SURVEY = "survey";

export const surveyOf = ({ steps }: RunState): Survey | undefined => surveySchema.safeParse(steps.get(SURVEY)).data;

/** The project's checks: those that proved to work, or until they have been tried, the configured or guessed ones. */
export const checksOf = (state: RunState): string[] => surveyOf(state)?.checks ?? state.start.checks;
