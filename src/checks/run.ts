import { mkdtempSync, readFileSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { detached } from "../languages/report.js";
import type { Environment } from "../system/process/environment.js";
import { runProcess, shell } from "../system/process/supervisor.js";
import type { SpawnOptions } from "../system/process/types.js";
import type { Secrets } from "../system/secrets/index.js";
import { printable, unique } from "../system/text.js";
import { assemble } from "./assemble.js";
import { checkCommand, checkEnvironment } from "./environment.js";
import { lastTestsOf, noteTests } from "./footprint.js";
import type { CheckedFiles } from "./locate.js";
import { CappedLog } from "./log.js";
import { Output } from "./readers/output.js";
import { readInjected, readJunit, stampOf, survey } from "./reports.js";
import type { CheckResult } from "./result.js";
import { standInHome } from "./stand-in-home.js";

const LONGEST_LINE = 16_000;

export interface CheckOptions extends SpawnOptions {
  /** The file that gets the output, masked and capped. */
  log: string;
  timeoutMs: number;
  /** Aborting ends the check, and the call then rejects. */
  signal?: AbortSignal;
  secrets: Secrets;
  /** The entries of the home folder that it may write to, in a stand-in. */
  inHome?: ReadonlySet<string>;
}

async function runAndRead(command: string, env: Environment, options: CheckOptions) {
  const { cwd, registry, sandbox, timeoutMs, signal, secrets } = options;
  const output = new Output();
  const masks = { stdout: secrets.maskLines(), stderr: secrets.maskLines() };
  const log = new CappedLog(options.log);
  const onLine = (raw: string, stream: "stdout" | "stderr") => {
    // A secret that the cut goes through is not recognised, so the masked line is cut once more.
    const masked = masks[stream](printable(raw));
    const line = masked.length > LONGEST_LINE ? detached(masked, LONGEST_LINE) : masked;
    log.write(line);
    output.read(line, stream);
  };
  try {
    const maxLineBytes = 4 * LONGEST_LINE;
    const exit = await runProcess(shell(checkCommand(command)), {
      cwd,
      env,
      registry,
      sandbox,
      timeoutMs,
      signal,
      onLine,
      maxLineBytes,
    });
    output.end();
    return { exit, output };
  } finally {
    log.close();
  }
}

function spellingsOf(folder: string): string[] {
  try {
    return unique([realpathSync.native(folder), resolve(folder)]);
  } catch {
    return [resolve(folder)];
  }
}

function checkedFiles(cwd: string, projects: readonly string[]): CheckedFiles {
  // Thousands of diagnostics may be about one file.
  const known = new Map<string, boolean>();
  function isFile(path: string): boolean {
    const found = known.get(path) ?? stampOf(resolve(cwd, path)) !== undefined;
    if (known.size < 100_000) known.set(path, found);
    return found;
  }
  const lineOf = (path: string, line: number) => readFileSync(resolve(cwd, path), "utf8").split("\n")[line - 1];
  return { projects, isFile, lineOf };
}

/** Runs one check in a shell and reads what it found. A check that fails is a result, not an error. */
export async function runCheck(command: string, options: CheckOptions): Promise<CheckResult> {
  const { cwd, log, secrets } = options;
  const reports = mkdtempSync(join(tmpdir(), "gaffer-check-"));
  try {
    const before = survey(cwd, command);
    let given = { ...options.env, ...standInHome(reports, options.inHome ?? new Set()) };
    for (const build of before.builds) given = build.prepare(given, cwd, reports, before.xml.keys());
    const began = Date.now();
    const { exit, output } = await runAndRead(command, checkEnvironment(cwd, reports, given), options);
    const ms = Date.now() - began;
    const { xml, projects } = survey(cwd, command);
    const result = assemble({
      command,
      log,
      exit,
      output,
      ...(await readInjected(reports)),
      junit: await readJunit(before.xml, xml, cwd),
      roots: spellingsOf(cwd),
      mask: (text) => secrets.mask(text),
      files: checkedFiles(cwd, projects),
      earlier: lastTestsOf(command),
    });
    noteTests(command, result.tests);
    return { ...result, ms };
  } finally {
    // Nothing waits for it, and what cannot be removed is only a temporary folder.
    rm(reports, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}
