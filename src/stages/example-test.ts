// An existing test, shown so that new ones are written the same way.

import type { Run } from "../engine/run.js";
import { isTestFile } from "../languages/test-files.js";
import { scopeOf, type Task } from "../plan/schema.js";
import { isGlob } from "../system/paths.js";
import { fenced, section } from "../system/template.js";
import { clip } from "../system/text.js";

const MOST_LINES = 30;
const MOST_CHARACTERS = 1200;
/** A licence or a description at the top of a file shows nothing of how its tests are written. */
const HEADER = /^(?:\s*\/\*[\s\S]*?\*\/|\s*(?:\/\/|# ).*)*\s*/;

/** The section that names a test file, and quotes its beginning. */
export async function exampleTest(run: Run, path: string | undefined, { isQuoted = true } = {}): Promise<string> {
  const text = path === undefined ? null : await run.services.repo.at(run.state.tip).read(path);
  if (!text) return "";
  const lines = run.services.secrets
    .mask(text.slice(0, 20_000))
    .replace(HEADER, "")
    .trimEnd()
    .split(/\r?\n/, MOST_LINES);
  const quote = ` begins:\n${fenced(clip(lines.join("\n"), MOST_CHARACTERS))}`;
  return section("Example test", `${path}${isQuoted ? quote : ""}`);
}

/** The scout's example. For a task whose tests are in another language, or with no scout, the test nearest its own. */
export async function exampleFor({ state, services }: Run, task: Task): Promise<string | undefined> {
  const scouted = state.brief?.exampleTest;
  const own = [...(task.tests ?? []), ...scopeOf(task).filter(isTestFile)].find((path) => !isGlob(path));
  if (own === undefined || (scouted && extensionOf(scouted) === extensionOf(own))) return scouted;
  const likeness = (path: string) =>
    2 * sharedStart([...path], [...own]) +
    sharedStart([...path].reverse(), [...own].reverse()) -
    path.split("/").length;
  return (await services.repo.at(state.tip).files())
    .filter((path) => extensionOf(path) === extensionOf(own) && isTestFile(path))
    .map((path) => ({ path, score: likeness(path) }))
    .sort((a, b) => b.score - a.score)[0]?.path;
}

const extensionOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const differs = a.findIndex((character, index) => character !== b[index]);
  return differs < 0 ? a.length : differs;
}
