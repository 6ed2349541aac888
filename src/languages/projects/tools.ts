// gaffer's own copies of the package managers that projects name and the machine lacks.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gafferHome } from "../../system/locations.js";
import { withLock } from "../../system/process/lock.js";
import { findProgram } from "../../system/process/which.js";
import { slug } from "../../system/text.js";
import type { InstallStep, Tool } from "./types.js";

const folderOf = ({ spec }: Tool) => join(gafferHome(), "tools", slug(spec));
const isReady = (tool: Tool) => existsSync(join(folderOf(tool), "ready"));

export const isProvidedByGaffer = (tool: Tool): boolean => tool.isPinned || findProgram(tool.name) === null;

/** The folder for PATH that holds gaffer's copy. */
export const toolPrograms = (tool: Tool): string => join(folderOf(tool), tool.programs);

export const needsFetching = (tool: Tool): boolean => isProvidedByGaffer(tool) && !isReady(tool);

/** `run` carries out one step in a folder, and gives what went wrong, or null. So does this. */
export function fetchTool(
  tool: Tool,
  run: (step: InstallStep, folder: string) => Promise<string | null>,
  signal: AbortSignal,
): Promise<string | null> {
  const folder = folderOf(tool);
  const fetch = async () => {
    if (isReady(tool)) return null;
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    for (const step of await tool.steps(folder)) {
      const failure = await run(step, folder);
      if (failure !== null) return `${tool.name} is not installed, and gaffer could not fetch a copy:\n${failure}`;
    }
    writeFileSync(join(folder, "ready"), "");
    return null;
  };
  return withLock(`${folder}.lock`, fetch, signal);
}
