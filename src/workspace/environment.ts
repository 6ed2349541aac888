import { existsSync, realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { isProvidedByGaffer, toolPrograms } from "../languages/projects/tools.js";
import type { Project } from "../languages/projects/types.js";
import { gathered } from "../languages/table.js";
import { ifThere, moved } from "../system/files.js";
import { type Env, NO_INHERITED_GIT } from "../system/git/command.js";
import { pathList, pathsIn } from "../system/process/environment.js";

/** The same place in the worktree, for an absolute path into the user's checkout by whichever name. */
function counterpart(path: string | undefined, root: string, worktree: string): string | undefined {
  if (!path || !isAbsolute(path) || moved(path, worktree, "")) return undefined;
  return moved(path, root, worktree) ?? moved(ifThere(() => realpathSync.native(path)) ?? path, root, worktree);
}

/** What makes commands in a worktree use its code and its dependencies, and not those of the user's checkout. */
export function environmentFor(root: string, worktree: string, projects: readonly Project[]): Env {
  const here = (path: string | undefined) => counterpart(path, root, worktree);
  const tools = projects.flatMap(({ dependencies }) => dependencies?.tool ?? []).filter(isProvidedByGaffer);
  const languages = gathered<Env>(({ installs }) => installs?.environment?.({ worktree, projects, here }));
  const path = pathsIn("PATH").flatMap((entry) => {
    const own = here(entry);
    if (!own) return [entry];
    // Tools in an ignored folder that was not carried are still needed.
    return existsSync(own) ? [own] : [own, entry];
  });
  return {
    ...NO_INHERITED_GIT,
    PWD: worktree,
    ...Object.fromEntries(tools.flatMap(({ env = {} }) => Object.entries(env))),
    ...Object.fromEntries(languages.flatMap((env) => Object.entries(env))),
    PATH: pathList([...languages.map(({ PATH }) => PATH), ...tools.map(toolPrograms), ...path]),
  };
}
