import { tmpdir } from "node:os";
import * as z from "zod";
import { parsedJson } from "../../../system/json.js";
import { packagePath } from "../../../system/locations.js";
import { readLines } from "../../../system/process/lines.js";
import { spawnTree } from "../../../system/process/supervisor.js";
import { oneLine } from "../../../system/text.js";
import { SqlFault } from "./database.js";

export interface HostOptions {
  /** For all that is asked of it. */
  seconds: number;
  signal: AbortSignal;
  registry?: string;
  /** For a migration that is a program. */
  sandbox?: readonly string[];
}

export interface Host {
  execute(sql: string, line?: number): Promise<void>;
  query<Row>(sql: string, row: z.ZodType<Row>): Promise<Row[]>;
  close(): Promise<void>;
}

const replySchema = z.union([
  z.object({ rows: z.array(z.unknown()) }),
  z.object({ error: z.string(), code: z.string() }),
]);
type Reply = z.infer<typeof replySchema>;

const PERMISSION = process.allowedNodeEnvironmentFlags.has("--permission")
  ? "--permission"
  : "--experimental-permission";
// The engines are large and live for seconds, so optimising them costs more than it gains.
const NODE_FLAGS = [PERMISSION, "--no-warnings", "--liftoff-only"];

/** The command for a script that may read only these paths, and may neither write a file nor start a program. */
export const confinedNode = (script: string, readable: readonly string[]): string[] => [
  process.execPath,
  ...NODE_FLAGS,
  ...readable.map((path) => `--allow-fs-read=${path}`),
  script,
];

export const noEnvironment = (): Record<string, undefined> =>
  Object.fromEntries(
    Object.keys(process.env).flatMap((name) => (/^SYSTEMROOT$/i.test(name) ? [] : [[name, undefined]])),
  );

/** Starts an engine in a process that has no environment, and may neither write a file nor start a program. */
export function startHost(
  args: readonly string[],
  { seconds, signal, registry }: HostOptions,
  kindOf: (error: string, code: string) => SqlFault["kind"],
): Host {
  const tree = spawnTree([...confinedNode(packagePath("assets", "db", "engine.cjs"), ["*"]), ...args], {
    cwd: tmpdir(),
    env: noEnvironment(),
    registry,
  });
  let waiting: ((reply: Reply | null) => void) | undefined;
  let hasEnded = false;
  let lastWords = "";
  let why: string | undefined;
  const stop = () => void tree.end();
  const timer = setTimeout(() => {
    why = `it did not finish in ${seconds} seconds`;
    stop();
  }, seconds * 1000);
  signal.addEventListener("abort", stop);
  void readLines(tree.stdout, (line) => {
    const reply = replySchema.safeParse(parsedJson(line)).data;
    if (reply) waiting?.(reply);
  });
  void readLines(tree.stderr, (line) => (lastWords = line.trim() || lastWords), 4096);
  void tree.exited.then(() => {
    hasEnded = true;
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
    waiting?.(null);
  });

  async function ask(sql: string, wantsRows: boolean, line?: number): Promise<unknown[]> {
    const reply = await new Promise<Reply | null>((resolve) => {
      waiting = resolve;
      if (hasEnded) resolve(null);
      else tree.stdin.write(`${JSON.stringify({ sql, wantsRows })}\n`);
    });
    signal.throwIfAborted();
    if (!reply) throw new SqlFault("unsupported", why ?? `the engine stopped: ${oneLine(lastWords)}`, line);
    if ("rows" in reply) return reply.rows;
    throw new SqlFault(wantsRows ? "unsupported" : kindOf(reply.error, reply.code), reply.error, line);
  }

  return {
    execute: async (sql, line) => void (await ask(sql, false, line)),
    query: async (sql, row) => z.array(row).parse(await ask(sql, true)),
    close: () => tree.end(),
  };
}
