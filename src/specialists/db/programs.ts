// Knex and Alembic migrations are programs. Each is run apart from its project, for the SQL that it sends.
import { existsSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import * as z from "zod";
import { VENV_BIN, venvIn } from "../../languages/table.js";
import { parsedJson } from "../../system/json.js";
import { packagePath } from "../../system/locations.js";
import { runProcess } from "../../system/process/supervisor.js";
import { oneLine, unique } from "../../system/text.js";
import { SqlFault } from "./engines/database.js";
import { confinedNode, type HostOptions, noEnvironment } from "./engines/host.js";
import { findPglite } from "./engines/postgres.js";
import { sqliteEntry } from "./engines/sqlite.js";

export interface Programs {
  layout: "Knex" | "Alembic";
  dialect: "postgres" | "sqlite";
  /** The one to judge is last. Alembic's are in no order otherwise, since each names its parent. */
  migrations: { file: string; text: string }[];
}

/** Each up in the order in which it ran, and then the last one's down. It ends early at a statement that failed. */
const transcriptSchema = z.object({
  scripts: z.array(
    z.object({
      file: z.string(),
      half: z.enum(["up", "down"]),
      statements: z.array(z.string()),
      readsRows: z.boolean(),
    }),
  ),
  /** A program that could not go on, for another reason than its SQL. */
  failure: z.object({ file: z.string(), message: z.string() }).optional(),
});
export type Transcript = z.infer<typeof transcriptSchema>;

function knexCommand({ dialect }: Programs, folders: readonly string[], root: string) {
  const modules = folders.map((folder) => join(folder, "node_modules")).find((path) => existsSync(join(path, "knex")));
  if (!modules) throw new SqlFault("unsupported", "the project's Knex is not installed. Run npm install");
  const engine = dialect === "sqlite" ? sqliteEntry() : findPglite(root);
  // With pnpm, a package is a link into a store that also holds what it depends on.
  const storeOf = (path: string) => realpathSync(path).replace(/(?<=[\\/]node_modules)[\\/].*/, "");
  const stores = [realpathSync(modules), storeOf(join(modules, "knex")), storeOf(dirname(engine))];
  const readable = unique([packagePath("assets", "db"), ...stores]).map((folder) => `${folder}${sep}*`);
  const command = confinedNode(packagePath("assets", "db", "knex.cjs"), readable);
  return { command, more: { engine, modules: realpathSync(modules) } };
}

function alembicCommand(folders: readonly string[]) {
  const venv = folders.map(venvIn).find(Boolean) ?? process.env.VIRTUAL_ENV;
  if (!venv) throw new SqlFault("unsupported", "the project has no virtual environment, with Alembic installed in it");
  return {
    command: [join(venv, VENV_BIN, "python"), "-I", "-B", packagePath("assets", "db", "alembic_sql.py")],
    more: {},
  };
}

/** Uses the Knex or Alembic that is installed in the user's project, at `root`. Throws a SqlFault where it cannot. */
export async function transcribe(programs: Programs, root: string, options: HostOptions): Promise<Transcript> {
  const { layout, dialect, migrations } = programs;
  const parts = (migrations.at(-1)?.file ?? "").split("/");
  const folders = parts.map((_, up) => join(root, ...parts.slice(0, -1 - up)));
  const { command, more } = layout === "Knex" ? knexCommand(programs, folders, root) : alembicCommand(folders);
  const last = { stdout: "", stderr: "" };
  const { timedOut, startError } = await runProcess(command, {
    cwd: tmpdir(),
    env: noEnvironment(),
    input: JSON.stringify({ dialect, migrations, ...more }),
    timeoutMs: options.seconds * 1000,
    signal: options.signal,
    registry: options.registry,
    sandbox: options.sandbox,
    onLine(line, stream) {
      last[stream] = line.trim() || last[stream];
    },
  });
  const transcript = transcriptSchema.safeParse(parsedJson(last.stdout)).data;
  if (transcript) return transcript;
  const why = timedOut ? `it did not finish in ${options.seconds} seconds` : oneLine(startError ?? last.stderr, 300);
  throw new SqlFault("unsupported", `${layout} could not run it: ${why || "it ended early"}`);
}
