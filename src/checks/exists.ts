import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { MAKEFILES, readMakefile } from "../languages/projects/makefile.js";
import { gathered, LANGUAGES } from "../languages/table.js";
import type { Snapshot } from "../system/git/snapshot.js";
import { normalisePath } from "../system/paths.js";
import { findProgram } from "../system/process/which.js";
import { type SimpleCommand, simpleCommands } from "../system/shell/parse.js";

const BUILTIN =
  /^(:|\[|echo|printf|test|true|false|exit|set|unset|pwd|read|wait|type|command|exec|time|trap|umask|ulimit|kill|dir|del|copy|call|mkdir|rmdir)$/;
/** After these, names may mean something else. */
const CHANGES_MEANING = /^(cd|pushd|export|source|\.|eval|alias|)$/;
const PROGRAMS = gathered(({ installs }) => installs?.programs);
const MANIFESTS = PROGRAMS.flatMap(({ manifests }) => manifests);
/** Programs that a worktree gets from gaffer where the repo has one of these files. */
const PROVIDED_WITH = new Map(PROGRAMS.flatMap(({ providedWith }) => Object.entries(providedWith)));

interface Where {
  root: string;
  files: Snapshot;
  willCreate: (path: string) => boolean;
  /** Whether the work may bring new programs. By default, where it may change a manifest. */
  mayInstall?: boolean;
}

async function missingTarget({ args }: SimpleCommand, { root, files, willCreate }: Where): Promise<string | null> {
  if (args.some((arg) => arg.startsWith("-")) || MAKEFILES.some(willCreate)) return null;
  const [makefile, paths] = [await readMakefile(files), await files.files()];
  if (makefile?.open || (!makefile && MAKEFILES.some((name) => existsSync(join(root, name))))) return null;
  // Make's built-in rules can build a target from a source file of the same name.
  const mayBeFile = (name: string) => /[./=]/.test(name) || paths.some((path) => path.startsWith(`${name}.`));
  const target = args.find((name) => !makefile?.targets.has(name) && !mayBeFile(name));
  if (!target) return null;
  return makefile ? `the Makefile has no target "${target}"` : "there is no Makefile";
}

async function missingFile(
  program: string,
  first: boolean,
  { root, files, willCreate }: Where,
): Promise<string | null> {
  if (isAbsolute(program)) return findProgram(program) ? null : `${program} does not exist`;
  const path = normalisePath(program);
  const isThere = willCreate(path) || existsSync(join(root, path)) || (await files.files()).includes(path);
  const mayBeInstalled = /^(node_modules|\.?venv)\//.test(path) && MANIFESTS.some(willCreate);
  // An earlier command may build it.
  if (isThere || mayBeInstalled || !first || findProgram(join(root, path))) return null;
  return `${program} is not in the repo, and no task creates it`;
}

async function isProvided(program: string, { root, files, willCreate, mayInstall }: Where): Promise<boolean> {
  const local = PROGRAMS.map(({ folder }) => join(root, folder, program));
  if (BUILTIN.test(program) || [program, ...local].some((name) => findProgram(name))) return true;
  const paths = await files.files();
  if (PROVIDED_WITH.get(program)?.some((name) => paths.includes(name))) return true;
  const manifests = await Promise.all(MANIFESTS.map((name) => files.read(name)));
  const words = new Set(manifests.join("\n").split(/[^\w.-]+/));
  return words.has(program) || (mayInstall ?? MANIFESTS.some(willCreate));
}

/** Why a plan's check could not start, found without running anything. In doubt, null. */
export async function missingProgram(command: string, where: Where): Promise<string | null> {
  for (const [index, simple] of simpleCommands(command).entries()) {
    const { program, args, assigns, inside } = simple;
    const isDynamic = /[$`(){}*~%#]/.test(program) || [...assigns, ...args].some((word) => /^PATH=|\$\(|`/.test(word));
    if (inside || isDynamic || CHANGES_MEANING.test(program) || /^(install|ci|sync)$/.test(args[0] ?? "")) return null;
    let problem: string | null = null;
    if (/[\\/]/.test(program)) problem = await missingFile(program, index === 0, where);
    else if (!(await isProvided(program, where))) problem = `${program} is not installed (it is not on PATH)`;
    else if (program === "make") problem = await missingTarget(simple, where);
    for (const { installs } of LANGUAGES)
      problem ??= (await installs?.missingScript?.(simple, where.files, where.willCreate)) ?? null;
    if (problem) return problem;
  }
  return null;
}
