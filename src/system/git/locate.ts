import { existsSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError } from "../errors.js";
import { oneLine } from "../text.js";
import { Git } from "./command.js";

export interface Location {
  root: string;
  /** Shared by all worktrees. */
  gitDir: string;
  /** This checkout's own, with its HEAD and index. */
  ownGitDir: string;
}

export async function locate(folder: string): Promise<Location> {
  if (!existsSync(folder)) throw new UsageError(`There is no folder ${folder}.`, "Run gaffer inside a git repository.");
  const cwd = realpathSync.native(folder);
  const git = new Git(cwd);
  const ask = (...flags: string[]) => git.attempt(["rev-parse", ...flags]);
  const flags = ["--show-toplevel", "--git-common-dir", "--git-dir"];
  const { code, stdout, stderr } = await ask("--is-bare-repository", ...flags);
  if (code !== 0) throw refusal(cwd, code, stdout, stderr);
  let answers = stdout.split("\n").slice(1, -1);
  // A folder's name may hold a line break.
  if (answers.length !== flags.length) {
    answers = await Promise.all(flags.map(async (flag) => (await ask(flag)).stdout.slice(0, -1)));
  }
  const [root = "", gitDir = "", ownGitDir = ""] = answers.map((path) => realpathSync.native(resolve(cwd, path)));
  return { root, gitDir, ownGitDir };
}

function refusal(cwd: string, code: number | null, stdout: string, stderr: string): UsageError {
  if (code === null) {
    return new UsageError("gaffer needs git, and could not start it.", "Install git 2.30 or later and put it on PATH.");
  }
  if (/dubious ownership|unsafe repository/.test(stderr)) {
    const command = /git config --global .*/.exec(stderr)?.[0] ?? `git config --global --add safe.directory ${cwd}`;
    return new UsageError(
      `Git does not trust the repository at ${cwd}, because another user owns it.`,
      `If you trust it, run: ${command}`,
    );
  }
  if (stdout.startsWith("true")) {
    return new UsageError(`${cwd} is a bare repository, with no files to work on.`, "Run gaffer in a clone of it.");
  }
  if (/not a git repository/i.test(stderr)) {
    return new UsageError(
      `${cwd} is not in a git repository.`,
      "Change to your project's folder, or run `git init` and make a first commit.",
    );
  }
  return new UsageError(
    `Git cannot work in ${cwd}: ${oneLine(stderr, 400)}`,
    "Run gaffer in a folder where `git status` works.",
  );
}
