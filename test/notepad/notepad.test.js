import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { build } from "esbuild";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addNote, clearWorkingMemory, pruneNotepad, readNotepad } from "../../src/run/notepad/index.js";
import { scratch, writeFiles } from "../support/repo.js";

function withNotepad(content) {
  const root = scratch();
  writeFiles(root, { ".gaffer/notepad.md": content });
  return root;
}
const onDisk = (root) => readFileSync(join(root, ".gaffer/notepad.md"), "utf8");
const untimed = (notes) => notes.map((note) => note.replace(/^\[.*?\] /, ""));

const STALE = "- [2020-01-01 09:00] stale\n  still stale\n\n  and this\n";
const HAND_WRITTEN = `My title

# priority context:
Uses pnpm
\`\`\`md
## Working Memory
[2020-01-01T00:00:00Z] an example
\`\`\`

##WORKING MEMORY (this week)
${STALE}my own line
[2020-01-01](https://example.com) is a link

Ideas
-----
[2020-01-01T00:00:00Z] a dated idea

## Manual
[2020-01-01T00:00:00Z] staging is in Oslo`;

test("an absent notepad is empty, and reading or pruning does not create it", async () => {
  const root = scratch();
  expect(readNotepad(root)).toEqual({ text: "", priority: "", recent: [], manual: "" });
  expect([await pruneNotepad(root), await clearWorkingMemory(root), readdirSync(root)]).toEqual([0, 0, []]);
  await expect(addNote(root, "working", " \n")).rejects.toThrow(/empty/);
});

test.each(["\n", "\r\n", "\r"])("with %j line ends, only gaffer's kind of note is ever removed", async (newline) => {
  const asSaved = (text) => `\ufeff${text.replaceAll("\n", newline)}`;
  const root = withNotepad(asSaved(HAND_WRITTEN));
  await addNote(root, "working", "fresh\nclue");
  expect(new Set(onDisk(root).match(/\r\n?|\n/g))).toEqual(new Set([newline]));
  expect(await pruneNotepad(root)).toBe(1);
  const { priority, recent, manual } = readNotepad(root);
  expect(priority).toMatch(/^Uses pnpm.*an example\n```$/s);
  expect(untimed(recent)).toEqual(["fresh\nclue", "my own line\n[2020-01-01](https://example.com) is a link"]);
  expect(manual).toContain("Oslo");
  expect(await clearWorkingMemory(root)).toBe(1);
  expect(onDisk(root)).toBe(asSaved(HAND_WRITTEN.replace(STALE, "")));
});

test("a note is recent for 7 days", () => {
  const root = withNotepad("## Working Memory\n[2030-01-01T02:00:00+02:00] clue\n");
  const recentAt = (time) => untimed(readNotepad(root, Date.parse(time)).recent);
  expect([recentAt("2030-01-07T23:59:00Z"), recentAt("2030-01-08T00:01:00Z")]).toEqual([["clue"], []]);
});

test("priority notes add up, and warn past 500 characters without being cut", async () => {
  const root = scratch();
  expect(await addNote(root, "priority", "😀".repeat(500))).toEqual({});
  expect((await addNote(root, "priority", "LAST")).warning).toMatch(/500/);
  expect(readNotepad(root).priority).toBe(`${"😀".repeat(500)}\n\nLAST`);
});

test("a missing section is added, also to a file in UTF-16 with a fence left open", async () => {
  const root = withNotepad(Buffer.from("\ufeffcafé\n```\nmine", "utf16le"));
  await addNote(root, "manual", "one");
  await addNote(root, "manual", "two");
  expect(readNotepad(root)).toMatchObject({ text: "café\n```\nmine\n\n## MANUAL\none\n\ntwo\n", manual: "one\n\ntwo" });
});

test("no note can pass for a heading, a fence or another note", async () => {
  const line = fc.constantFrom(
    "word",
    "",
    "  deep",
    "## MANUAL",
    "# Working Memory",
    "```",
    "---",
    "MANUAL",
    "[2020-01-01] x",
  );
  const text = fc.array(line, { minLength: 1, maxLength: 4 }).map((lines) => lines.join("\n").trim() || "word");
  const notes = fc.array(fc.tuple(fc.constantFrom("priority", "working", "manual"), text), { maxLength: 5 });
  const words = (text) => text.match(/[^\s-]+/g) ?? [];
  await fc.assert(
    fc.asyncProperty(notes, async (added) => {
      const root = scratch();
      for (const [section, note] of added) await addNote(root, section, note);
      const of = (wanted) => added.filter(([section]) => section === wanted).map(([, note]) => note);
      expect(await pruneNotepad(root)).toBe(0);
      expect(untimed(readNotepad(root).recent)).toEqual(of("working"));
      expect(await clearWorkingMemory(root)).toBe(of("working").length);
      for (const section of ["priority", "manual"]) {
        expect(words(readNotepad(root)[section])).toEqual(words(of(section).join(" ")));
      }
    }),
    { seed: 3, numRuns: 60 },
  );
});

test("notes from many processes at once all arrive", async () => {
  const root = scratch();
  const outfile = join(root, "notepad.cjs");
  await build({
    entryPoints: ["src/run/notepad/index.ts"],
    outfile,
    bundle: true,
    platform: "node",
    define: { "import.meta.url": JSON.stringify(pathToFileURL(outfile).href) },
  });
  const script = `const [, file, root, name] = process.argv;
    for (let n = 0; n < 5; n++) require(file).addNote(root, "working", name + n);`;
  const names = [..."abcdef"];
  await Promise.all(names.map((name) => promisify(execFile)(process.execPath, ["-e", script, outfile, root, name])));
  expect(untimed(readNotepad(root).recent).sort()).toEqual(
    names.flatMap((name) => [0, 1, 2, 3, 4].map((n) => name + n)),
  );
});

test("a notepad may be larger than other files, but not of countless lines", async () => {
  const root = withNotepad(`## Working Memory\n[2020-01-01] ${"stale ".repeat(1_000_000)}\n`);
  expect(await pruneNotepad(root)).toBe(1);
  await expect(addNote(root, "manual", "a\n".repeat(1_000_001))).rejects.toThrow(/no room/);
  expect(() => readNotepad(withNotepad("a\n".repeat(1_000_001)))).toThrow(/limit of 1,000,000 lines/);
});
