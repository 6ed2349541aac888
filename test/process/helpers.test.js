import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readLines } from "../../src/system/process/lines.js";
import { runQuick, spawnDetached } from "../../src/system/process/quick.js";
import { findProgram } from "../../src/system/process/which.js";
import { eventually, node, running, scratch } from "./support.js";

const cwd = scratch();

describe("readLines", () => {
  async function linesOf(text, size, maxBytes) {
    const bytes = Buffer.from(text);
    const count = Math.ceil(bytes.length / size);
    const chunks = Array.from({ length: count }, (_, index) => bytes.subarray(index * size, (index + 1) * size));
    const lines = [];
    await readLines(Readable.from(chunks), (line) => lines.push(line), maxBytes);
    return lines;
  }

  test("gives the same lines however the bytes are chunked", async () => {
    const line = fc.string({ unit: fc.constantFrom("a", "é", "😀", "\u2028", "\rb") });
    const property = fc.asyncProperty(
      fc.array(line),
      fc.constantFrom("\n", "\r\n"),
      fc.integer({ min: 1, max: 9 }),
      async (lines, end, size) => {
        expect(await linesOf(lines.map((text) => text + end).join(""), size)).toEqual(lines);
      },
    );
    await fc.assert(property, { seed: 1 });
  });

  test("cuts an overlong line between characters and goes on with the next", async () => {
    expect(await linesOf(`${"€".repeat(1000)}\nnext\nlast`, 7, 10)).toEqual(["€€€", "next", "last"]);
  });

  test("gives the last line of a stream that breaks", async () => {
    const stream = new PassThrough();
    const lines = [];
    const reading = readLines(stream, (line) => lines.push(line));
    stream.once("data", () => stream.destroy(new Error("broken"))).write("half");
    await reading;
    expect(lines).toEqual(["half"]);
  });
});

describe("runQuick", () => {
  test("passes bytes through unchanged", async () => {
    const input = Buffer.alloc(3_000_000, Buffer.from([0, 255, 10, 13]));
    const result = await runQuick(node('process.stdin.pipe(process.stdout); console.error("note")'), { cwd, input });
    expect(result.stdout.equals(input)).toBe(true);
    expect([result.code, result.stderr]).toEqual([0, "note\n"]);
  });

  test("never passes off cut output as a success", async () => {
    const result = await runQuick(node('console.log("x".repeat(500))'), { cwd, maxBytes: 100 });
    expect(result).toMatchObject({ code: null, truncated: true, stdout: Buffer.alloc(100, "x") });
  });

  test("reports a missing program, and rejects when aborted", async () => {
    expect((await runQuick(["gaffer-no-such-program"], { cwd })).startError).toMatch(/not found/);
    const waiting = runQuick(node("setTimeout(() => {}, 200_000)"), { cwd, signal: AbortSignal.timeout(50) });
    await expect(waiting).rejects.toMatchObject({ name: "TimeoutError" });
  });

  test("does not wait for a daemon that keeps the pipes open", async () => {
    const { stdout } = await runQuick(["/bin/sh", "-c", "sleep 200 & echo $!"], { cwd });
    const pid = Number(stdout);
    expect(running(pid)).toEqual([pid]);
    process.kill(pid);
  });
});

test("spawnDetached logs to a file, and throws when it cannot start", async () => {
  const logFile = join(cwd, "logs", "detached.log");
  const pid = spawnDetached(node("console.error(String(process.pid))"), { cwd, logFile });
  await eventually(() => readFileSync(logFile, "utf8")).toBe(`${pid}\n`);
  expect(() => spawnDetached(["gaffer-no-such-program"], { cwd, logFile })).toThrow(/cannot start/);
});

test("findProgram takes the first executable file on the PATH", () => {
  const [folder, plain, real] = [scratch(), scratch(), scratch()];
  mkdirSync(join(folder, "tool"));
  writeFileSync(join(plain, "tool"), "");
  writeFileSync(join(real, "tool"), "", { mode: 0o755 });
  expect(findProgram("tool", { env: { PATH: [folder, plain, real].join(delimiter) } })).toBe(join(real, "tool"));
  expect(findProgram("tool", { cwd: real, env: { PATH: "" } })).toBeNull();
  expect(findProgram("./tool", { cwd: real })).toBe(join(real, "tool"));
});
