import { lstatSync, readdirSync, realpathSync, rmSync } from "node:fs";
import { join, sep } from "node:path";
import type { Runners } from "../language.js";
import type { Place } from "../report.js";
import { prepare } from "./shim.js";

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
function removeStaleOutput(worktree: string, tracked: readonly string[]): void {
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

const JVM_FRAME = /^\s*at (?:\S*\/)?([\w.$]+)\.([^.(]+)\((\w+\.(\w+)):(\d+)\)/gm;
const FOLDERS = new Map([["kt", "kotlin"]]);

function placesInTrace(trace: string, owner: string, method: string): Place[] {
  const [outer = owner] = owner.split("$");
  const frames = [...trace.matchAll(JVM_FRAME)].filter(([, type = ""]) => type.split("$")[0] === outer);
  const [, , , file, extension = "", line] = frames.findLast(([, , name]) => name === method) ?? frames.at(-1) ?? [];
  const folders = ["src", "test", FOLDERS.get(extension) ?? extension, ...outer.split(".").slice(0, -1)];
  return line ? [{ file: [...folders, file].join("/"), line: Number(line) }] : [];
}

export const runners: Runners = {
  build: {
    files: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
    sources: "src",
    // TestNG and Failsafe leave a second copy of Surefire's results.
    copies: /surefire-reports[\\/].+[\\/]/,
    prepare,
  },
  removeStaleOutput,
  placesInTrace,
  signs: {
    total: /^(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/,
    stoppedEarly: /^\[INFO\] .* SKIPPED$/,
    cannotStart: /there is no POM in this directory|JAVA_HOME environment variable is not defined correctly/,
    missingCode: /Could not (resolve dependencies|transfer artifact|find artifact)/,
    foreignFrame: /\b(org\.junit|java\.base|org\.apache\.maven|org\.codehaus)/,
    noise: /^(\[INFO\]|\[ERROR\] ?($|-> \[Help|\[Help|To see the full|Re-run Maven|For more information))/,
    missingName: /NoSuch(Method|Field)|NoClassDef/,
  },
};
