// gaffer's own copies of the package managers that projects name and the machine lacks.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gafferHome } from "../../system/locations.js";
import { withLock } from "../../system/process/lock.js";
import { findProgram } from "../../system/process/which.js";
import { slug } from "../../system/text.js";
import { findPython, VENV_BIN } from "../python/project/interpreter.js";
import type { InstallStep, Tool } from "./types.js";

const folderOf = ({ spec }: Tool) => join(gafferHome(), "tools", slug(spec));
const isReady = (tool: Tool) => existsSync(join(folderOf(tool), "ready"));

export const isProvidedByGaffer = (tool: Tool): boolean => tool.isPinned || findProgram(tool.name) === null;

/** The folder for PATH that holds gaffer's copy, and nothing else: a venv's own would bring its Python along. */
export const toolPrograms = (tool: Tool): string =>
  tool.from === "npm" ? join(folderOf(tool), "node_modules", ".bin") : join(folderOf(tool), "programs");

export const needsFetching = (tool: Tool): boolean => isProvidedByGaffer(tool) && !isReady(tool);

async function stepsFor(tool: Tool, folder: string): Promise<InstallStep[]> {
  if (tool.from === "npm")
    return [{ command: ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", tool.spec] }];
  const python = join(folder, VENV_BIN, "python");
  const link = "import shutil, sys; shutil.copy(shutil.which(sys.argv[1], path=sys.argv[2]), sys.argv[3])";
  mkdirSync(toolPrograms(tool));
  return [
    { command: [(await findPython(">=3.10")) ?? (await findPython()) ?? "python3", "-m", "venv", folder] },
    { command: [python, "-m", "pip", "install", "--no-input", tool.spec], env: { PIP_USER: "0" } },
    { command: [python, "-c", link, tool.name, join(folder, VENV_BIN), toolPrograms(tool)] },
  ];
}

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
    for (const step of await stepsFor(tool, folder)) {
      const failure = await run(step, folder);
      if (failure !== null) return `${tool.name} is not installed, and gaffer could not fetch a copy:\n${failure}`;
    }
    writeFileSync(join(folder, "ready"), "");
    return null;
  };
  return withLock(`${folder}.lock`, fetch, signal);
}
