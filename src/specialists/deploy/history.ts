import { existsSync, readFileSync } from "node:fs";
import * as z from "zod";
import { parsedJson } from "../../system/json.js";
import { gafferPath, writeWhole } from "../../system/project-files.js";

export const releaseSchema = z.object({ commit: z.string(), version: z.string().nullable() });
export type Release = z.infer<typeof releaseSchema>;

const historySchema = z.object({
  /** The last run that began to deploy here. */
  lastRun: z.string().optional(),
  /** The last release that went out and was not found unhealthy. */
  good: releaseSchema.optional(),
});
type History = z.infer<typeof historySchema>;

const pathOf = (root: string, target: string) => gafferPath(root, "deploy", `${target}.json`);

/** What this checkout knows of its deploys to one target. */
export function historyOf(root: string, target: string): History {
  const path = pathOf(root, target);
  return (existsSync(path) && historySchema.safeParse(parsedJson(readFileSync(path, "utf8"))).data) || {};
}

export function remember(root: string, target: string, news: History): void {
  writeWhole(pathOf(root, target), `${JSON.stringify({ ...historyOf(root, target), ...news }, null, 2)}\n`);
}
