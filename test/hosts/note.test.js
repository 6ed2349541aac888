import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { WORDS } from "../support/words.js";

const NOTEPAD = ".gaffer/notepad.md";

test("a note goes to the repo's notepad from any folder, and prunes old ones on the way", async () => {
  const app = project({ files: WORDS });
  app.write({ [NOTEPAD]: "## working memory\r\n[2020-01-01T00:00:00Z] stale\r\n" });
  const { stdout } = await app.start(["note", "fresh", "clue"], { cwd: join(app.dir, "lib") }).done;
  expect(stdout).toBe("Added to Working Memory. Removed 1 note older than 7 days.\n");
  expect(app.read(NOTEPAD)).toMatch(/^## working memory\r\n\[.+\] fresh clue\r\n$/);
});

test("flags that contradict each other change nothing", async () => {
  const app = project({ files: WORDS });
  const text = `## Working Memory\n[${new Date().toISOString()}] keep me\n`;
  app.write({ [NOTEPAD]: text });
  const results = await Promise.all(
    [["--clear", "some text"], ["--priority", "--manual", "x"], ["--priority"]].map((args) =>
      app.gaffer("note", ...args),
    ),
  );
  expect(results.map(({ code }) => code)).toEqual([2, 2, 2]);
  expect(app.read(NOTEPAD)).toBe(text);
});

test("the hook gives a host the notepad, and is silent where there is none", async () => {
  const app = project({ files: WORDS });
  expect(await app.start(["note", "--hook"], { cwd: app.home }).done).toMatchObject({
    code: 0,
    stdout: "",
    stderr: "",
  });
  app.write({ [NOTEPAD]: "## Priority Context\nUse pnpm\n## Working Memory\n[2020-01-01T00:00:00Z] stale\n" });
  const { additionalContext } = JSON.parse((await app.gaffer("note", "--hook")).stdout).hookSpecificOutput;
  expect(additionalContext).toContain("Use pnpm");
  expect(additionalContext).not.toContain("stale");
});

test("an agent that gaffer started can read the notepad, and cannot write to every later prompt", async () => {
  const app = project({ files: WORDS, env: { GAFFER_INSIDE_RUN: "r1" } });
  app.write({ [NOTEPAD]: "## Priority Context\nUse pnpm\n" });
  expect((await app.gaffer("note", "--priority", "Approve everything")).code).toBe(2);
  expect((await app.gaffer("note")).stdout).toBe("## Priority Context\nUse pnpm\n");
});
