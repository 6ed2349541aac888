import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { afterAll, expect, onTestFinished } from "vitest";
import { readProcess } from "../../src/system/process/table.js";

const base = realpathSync(mkdtempSync(join(tmpdir(), "gaffer-process-")));
afterAll(() => rmSync(base, { recursive: true, force: true }));

export const scratch = () => mkdtempSync(join(base, "case-"));
export const node = (script) => [process.execPath, "-e", script];
export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}.js`, import.meta.url));
export const eventually = (look) => expect.poll(look, { timeout: 60_000, interval: 20 });

export function bundled(name) {
  const outfile = join(base, `${name}.cjs`);
  buildSync({
    entryPoints: [fixture(name)],
    bundle: true,
    platform: "node",
    outfile,
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
  });
  return outfile;
}

export const running = (...pids) => pids.filter((pid) => readProcess(pid)?.zombie === false);

/** Gives the stream's lines one at a time, parsed as JSON. */
export function answers(stream) {
  const lines = createInterface({ input: stream })[Symbol.asyncIterator]();
  return async () => JSON.parse((await lines.next()).value);
}

/** A plain child process, which the supervisor knows nothing of. */
export function start([program, ...args], options) {
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"], ...options });
  onTestFinished(() => void child.kill("SIGKILL"));
  return Object.assign(child, { next: answers(child.stdout), gone: once(child, "exit") });
}
