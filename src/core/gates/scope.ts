import type { Deviation } from "../answers.js";
import { matcher } from "../paths.js";
import { scopeOf, type Task } from "../plan/schema.js";
import { isSchemaPath } from "../symbols/sensitivity.js";
import { listed } from "../text.js";
import type { Refusal } from "./refusal.js";

const MAX_DEVIATING_FILES = 3;

/** What decides how this run and the next are judged. */
const ALWAYS_PROTECTED = [".gaffer"];

const LOCKFILES: Record<string, readonly string[]> = {
  "package.json": ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
  "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock"],
  "Cargo.toml": ["Cargo.lock"],
  "go.mod": ["go.sum"],
};
const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export interface ScopeVerdict {
  refusal: Refusal | null;
  /** Those that the diff bears out, cut down to the files that really changed. */
  deviations: Deviation[];
  /** Those among them that need the user's word. */
  toApprove: Deviation[];
}

export function judgeScope(
  task: Task,
  changed: readonly string[],
  declared: readonly Deviation[],
  protectedPaths: readonly string[],
): ScopeVerdict {
  const refuse = (files: string[], detail: string): ScopeVerdict => ({
    refusal: { gate: "scope", detail, identity: files, putBack: files },
    deviations: [],
    toApprove: [],
  });
  const forbidden = changed.filter(matcher([...ALWAYS_PROTECTED, ...protectedPaths]));
  if (forbidden.length > 0) {
    return refuse(
      forbidden,
      `It changed ${listed(forbidden)}, which no task may change. They are put back; do the task without them.`,
    );
  }

  const inScope = matcher(scopeOf(task));
  const mayChangeTest = matcher(task.changesTests ?? []);
  const deviations = declared
    .map((deviation) => {
      const needsNone =
        deviation.kind === "tests" ? mayChangeTest : deviation.kind === "architecture" ? () => false : inScope;
      const files = changed.filter(matcher(deviation.files)).filter((file) => !needsNone(file));
      const kind = deviation.kind !== "tests" && files.some(isSchemaPath) ? "architecture" : deviation.kind;
      return { ...deviation, kind, files };
    })
    .filter(({ files }) => files.length > 0);

  const declaredFiles = new Set(deviations.flatMap(({ files }) => files));
  const isAllowed = (file: string) => inScope(file) || declaredFiles.has(file);
  const lockfiles = new Set(changed.filter(isAllowed).flatMap((file) => LOCKFILES[baseName(file)] ?? []));
  const strays = changed.filter((file) => !isAllowed(file) && !lockfiles.has(baseName(file)));
  if (strays.length > 0) {
    return refuse(
      strays,
      `It changed ${listed(strays)}, outside the task's files (${listed(scopeOf(task))}). They are put back. ` +
        "If the task cannot be done without them, change them again and declare why under `deviations`.",
    );
  }
  const isLarge = declaredFiles.size > MAX_DEVIATING_FILES;
  const toApprove = deviations.filter(({ kind }) => isLarge || kind === "architecture" || kind === "tests");
  return { refusal: null, deviations, toApprove };
}

/** What the user's approval of a deviation is recorded as. It holds for this task alone. */
export const deviationKeys = (task: Task, { kind, files }: Deviation): string[] =>
  files.map((file) => `deviation:${task.id}:${kind}:${file}`);
