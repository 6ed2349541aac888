import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { createDetector } from "../../core/secrets/detector.js";
import { ENV_FILE, parseEnvFile, type Variable } from "../../core/secrets/literals.js";
import type { Secrets } from "../../core/secrets/types.js";
import { runQuick } from "../process/quick.js";

export type { Secrets };

const MOST_FILES = 200;
const LARGEST_FILE = 256 * 1024;

async function variablesIn(path: string): Promise<Variable[]> {
  try {
    const file = await stat(path);
    // Some password managers serve .env through a named pipe, which would block.
    return file.isFile() && file.size <= LARGEST_FILE ? parseEnvFile(await readFile(path, "utf8")) : [];
  } catch {
    return [];
  }
}

async function envFileVariables(root: string, selection: readonly string[]): Promise<Variable[]> {
  const { stdout } = await runQuick(["git", "ls-files", "-z", ...selection], { cwd: root });
  const paths = stdout
    .toString()
    .split("\0")
    .filter((path) => ENV_FILE.test(path));
  return (await Promise.all(paths.slice(0, MOST_FILES).map((path) => variablesIn(join(root, path))))).flat();
}

/** Knows the common formats, and the secret values in the environment and in the project's ignored `.env*` files. */
export async function createSecrets(root: string): Promise<Secrets> {
  const [ignored, tracked] = await Promise.all([
    // With --directory git does not walk ignored folders such as node_modules.
    envFileVariables(root, ["--others", "--ignored", "--exclude-standard", "--directory"]),
    envFileVariables(root, ["--cached", "--", "*.env*"]),
  ]);
  const environment = Object.entries(process.env).map(([name, value]): Variable => [name, value ?? ""]);
  // A value that was copied from a tracked .env.example is the project's own default.
  const defaults = new Set(tracked.map(([, value]) => value));
  return createDetector([...environment, ...ignored].filter(([, value]) => !defaults.has(value)));
}
