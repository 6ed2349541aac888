import { execFileSync } from "node:child_process";
import { readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { scratch } from "./support.js";

test("compiled code is kept for the next process, and never used for other source or when it is cut", () => {
  const folder = scratch();
  const [loader, program, cache] = ["loader.cjs", "program.cjs", "code-cache/use.bin"].map((name) =>
    join(folder, name),
  );
  const entryPoints = ["src/ports/code-cache.ts"];
  buildSync({ entryPoints, bundle: true, platform: "node", outfile: loader, logLevel: "error" });
  const script = 'require(process.argv[1]).requireCompiled(process.argv[2], "use").word()';
  const word = () => execFileSync(process.execPath, ["-p", script, loader, program], { encoding: "utf8" }).trim();

  writeFileSync(program, 'exports.word = () => "one";');
  expect(word()).toBe("one");
  const { ino } = statSync(cache);
  expect([word(), statSync(cache).ino]).toEqual(["one", ino]);

  writeFileSync(program, 'exports.word = () => "two";');
  expect(word()).toBe("two");

  const { length } = readFileSync(cache);
  truncateSync(cache, length - 50);
  expect([word(), statSync(cache).size]).toEqual(["two", length]);
});
