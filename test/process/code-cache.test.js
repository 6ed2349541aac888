import { execFileSync } from "node:child_process";
import { chownSync, existsSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { scratch } from "./support.js";

const saying = (word) => `(function (module, exports) { exports.word = () => "${word}"; })`;

function install() {
  const folder = scratch();
  const [loader, program, cache] = ["loader.cjs", "program.cjs", "code-cache/use.bin"].map((name) =>
    join(folder, name),
  );
  const entryPoints = ["src/system/code-cache.ts"];
  buildSync({ entryPoints, bundle: true, platform: "node", outfile: loader, logLevel: "error" });
  const script = 'require(process.argv[1]).requireCompiled(process.argv[2], "use").word()';
  const env = { ...process.env, HOME: scratch(), XDG_CACHE_HOME: undefined };
  const word = () => execFileSync(process.execPath, ["-p", script, loader, program], { encoding: "utf8", env }).trim();
  return { folder, program, cache, word };
}

test("compiled code is kept for the next process, and never used for other source or when it is cut", () => {
  const { program, cache, word } = install();
  writeFileSync(program, saying("one"));
  expect(word()).toBe("one");
  const { ino } = statSync(cache);
  expect([word(), statSync(cache).ino]).toEqual(["one", ino]);

  writeFileSync(program, saying("two"));
  expect(word()).toBe("two");

  const { length } = readFileSync(cache);
  truncateSync(cache, length - 50);
  expect([word(), statSync(cache).size]).toEqual(["two", length]);
});

test.runIf(process.getuid?.() === 0)("root leaves nothing in a user's install, which the user could not remove", () => {
  const { folder, program, word } = install();
  writeFileSync(program, saying("one"));
  chownSync(folder, 12345, 12345);
  expect([word(), existsSync(join(folder, "code-cache"))]).toEqual(["one", false]);
});

test("compiled code that is damaged is made again, and never run", () => {
  const { program, cache, word } = install();
  writeFileSync(program, saying("marker"));
  word();
  writeFileSync(cache, readFileSync(cache, "latin1").replace("marker", "broken"), "latin1");
  expect([word(), readFileSync(cache).includes("marker")]).toEqual(["marker", true]);
});
