import { lstatSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join, sep } from "node:path";

const COPIES = [
  ["target/classes", "src/main/resources"],
  ["target/test-classes", "src/test/resources"],
] as const;

/** The files in a folder that are no compiled classes. None where a link leads to it. */
function resourcesIn(folder: string): string[] {
  try {
    if (realpathSync(folder) !== folder) return [];
    return readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter((path) => !path.endsWith(".class") && lstatSync(join(folder, path)).isFile())
      .map((path) => path.replaceAll(sep, "/"));
  } catch {
    return [];
  }
}

/** Maven keeps its copy of a resource that is gone, so one tree's settings would judge the next. */
export function removeStaleOutput(worktree: string, tracked: readonly string[]): void {
  const modules = tracked
    .filter((path) => /(^|\/)pom\.xml$/.test(path))
    .map((path) => path.slice(0, -"pom.xml".length));
  if (modules.length === 0) return;
  const files = new Set(tracked);
  for (const module of modules) {
    for (const [output, source] of COPIES) {
      const folder = join(realpathSync(worktree), module, output);
      const isStale = resourcesIn(folder).some((path) => !files.has(`${module}${source}/${path}`));
      if (isStale && !tracked.some((path) => path.startsWith(`${module}${output}/`)))
        rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    }
  }
}
