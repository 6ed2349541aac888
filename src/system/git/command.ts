import { withCause } from "../process/launch.js";
import { runQuick } from "../process/quick.js";
import { askResident } from "../process/resident.js";

export type Env = Record<string, string | undefined>;

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Env;
  signal?: AbortSignal;
}

/** Removes what a hook or a wrapper that started gaffer may have set to point git at another repo or index. */
export const NO_INHERITED_GIT: Env = Object.fromEntries(
  `DIR WORK_TREE COMMON_DIR INDEX_FILE OBJECT_DIRECTORY ALTERNATE_OBJECT_DIRECTORIES QUARANTINE_PATH NAMESPACE PREFIX
   EXTERNAL_DIFF DIFF_OPTS LITERAL_PATHSPECS GLOB_PATHSPECS NOGLOB_PATHSPECS ICASE_PATHSPECS`
    .split(/\s+/)
    .map((name) => [`GIT_${name}`, undefined]),
);

export const settings = (...pairs: string[]): string[] => pairs.flatMap((pair) => ["-c", pair]);

/** No daemon and no background clean-up, which would outlive the call. */
export const NO_BACKGROUND = settings("core.fsmonitor=", "gc.auto=0", "maintenance.auto=false");

const PLAIN = [
  ...NO_BACKGROUND,
  ...settings(
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "core.safecrlf=false",
    "core.longpaths=true",
    "color.ui=false",
    "submodule.recurse=false",
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
  ),
];

const PLAIN_ENV: Env = { ...NO_INHERITED_GIT, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0" };

export class GitError extends Error {
  override readonly name = "GitError";

  constructor(
    args: readonly string[],
    readonly stderr: string,
  ) {
    const verb = args.find((arg, index) => !arg.startsWith("-") && args[index - 1] !== "-c");
    super(`git ${verb} failed: ${stderr.trim()}`);
  }
}

/** Git in one folder, without hooks and deaf to the settings that would change what it prints. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Env = {},
    private readonly flags: readonly string[] = [],
    /** For a repo whose config an agent may have written, since that can name programs. */
    private readonly sandbox: readonly string[] = [],
  ) {}

  with(env: Env, flags: readonly string[] = []): Git {
    return new Git(this.cwd, { ...this.env, ...env }, [...this.flags, ...flags], this.sandbox);
  }

  /** For commands whose exit code is an answer. */
  async attempt(args: readonly string[], options: GitOptions = {}) {
    const result = await runQuick(this.command(args), { ...options, ...this.place(options.env) });
    return { code: result.code, stdout: result.stdout.toString(), stderr: result.startError ?? result.stderr };
  }

  async raw(args: readonly string[], options?: GitOptions): Promise<string> {
    const { code, stdout, stderr } = await this.attempt(args, options);
    if (code !== 0) throw new GitError(args, stderr || stdout);
    return stdout;
  }

  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.raw(args, options)).trim();
  }

  /** The fields of a command that was given `-z`. */
  async list(args: readonly string[], options?: GitOptions): Promise<string[]> {
    return fields(await this.raw(args, options));
  }

  /** For output of any size. `take` returns false when it has had enough. */
  async stream(args: readonly string[], input: string, take: (chunk: Buffer) => boolean): Promise<void> {
    let enough = false;
    let thrown: unknown;
    const onOutput = (chunk: Buffer) => {
      try {
        enough = !take(chunk);
      } catch (error) {
        thrown = error;
      }
      return !enough && !thrown;
    };
    const { code, stderr, startError } = await runQuick(this.command(args), { input, onOutput, ...this.place() });
    if (thrown) throw thrown;
    if (code !== 0 && !enough) throw new GitError(args, startError ?? stderr);
  }

  /** For a command that answers each line of its input, and repeats one that it cannot use. It stays for the next. */
  async converse(args: readonly string[], lines: readonly string[], take: (chunk: Buffer) => void): Promise<void> {
    let stderr = "";
    const thrown: unknown[] = [];
    const reply = await askResident(this.command(args), this.place(), {
      text: (seal) => `${[...lines, seal].join("\n")}\n`,
      onStdout(chunk) {
        try {
          if (thrown.length === 0) take(chunk);
        } catch (error) {
          thrown.push(error);
        }
      },
      onStderr(chunk) {
        stderr = `${stderr}${chunk}`.slice(-4096);
      },
    }).reply;
    if (thrown.length > 0) throw thrown[0];
    if (!("trailer" in reply)) throw new GitError(args, reply.startError ?? withCause(stderr, reply));
  }

  private command(args: readonly string[]): string[] {
    return [...this.sandbox, "git", ...PLAIN, ...this.flags, ...args];
  }

  private place(env?: Env) {
    return { cwd: this.cwd, env: { ...PLAIN_ENV, ...this.env, ...env } };
  }
}

export const fields = (output: string): string[] => output.split("\0").slice(0, -1);

export const nulTerminated = (items: readonly string[]): string => items.map((item) => `${item}\0`).join("");

export const isObjectId = (name: string): boolean => /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(name);
