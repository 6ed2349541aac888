import { expect, test } from "vitest";
import { pathWith } from "../support/path.js";
import { project } from "../support/project.js";
import { writeFiles } from "../support/repo.js";
import { WORDS } from "../support/words.js";

async function doctor({ programs = ["git", "node", "npm"], config, change, inHome }) {
  const app = project({ files: WORDS, config, env: { PATH: pathWith(...programs) } });
  change?.(app);
  const { code, report } = await app.start(["doctor", "--json"], { cwd: inHome ? app.home : app.dir }).done;
  // These PATHs have no sandbox on them.
  const faults = report.findings.filter(({ area, level }) => level !== "ok" && area !== "sandbox");
  for (const { cure } of faults) expect(cure).toMatch(/\w+ \w+/);
  return { app, code, findings: report.findings, faults: faults.map(({ area, text }) => `${area}: ${text}`) };
}

test("a sound project is ready, and is left as it was", async () => {
  const { app, code, findings, faults } = await doctor({});
  expect([code, faults]).toEqual([0, []]);
  expect(findings).toContainEqual({
    area: "checks",
    level: "ok",
    text: 'npm test (the "test" script of package.json)',
  });
  expect(app.git("status", "--porcelain", "--ignored")).toBe("");
});

test("every problem is told at once", async () => {
  const { code, faults } = await doctor({
    config: { fallback: "codex", checks: ["no-such-runner --all"] },
    change: (app) => app.git("config", "user.name", ""),
  });
  expect(code).toBe(2);
  expect(faults).toEqual([
    expect.stringMatching(/^repo: .*identity/),
    expect.stringMatching(/^codex: .*not installed/),
    expect.stringMatching(/^checks: no-such-runner --all cannot run/),
  ]);
});

test("it goes on past a bad config, a missing git and a folder that is no repo", async () => {
  const noAgent = expect.stringMatching(/^agent: No agent is installed/);
  expect((await doctor({ config: { wrokers: 2 } })).faults).toEqual([
    expect.stringMatching(/^config: .*wrokers/),
    noAgent,
  ]);
  expect((await doctor({ programs: [] })).faults).toEqual(["git: git was not found."]);
  expect((await doctor({ inHome: true })).faults).toEqual([expect.stringMatching(/not in a git repository/), noAgent]);
});

test("a host that is set up around the user's own entries says so", async () => {
  const app = project({ files: WORDS, env: { PATH: pathWith("git", "node", "npm") } });
  writeFiles(app.home, { ".claude/settings.json": '{"statusLine":{"type":"command","command":"mine"}}' });
  await app.gaffer("setup", "--claude");
  const { findings } = (await app.gaffer("doctor", "--json")).report;
  expect(findings.at(-1).text).toBe("Claude Code is set up, with your own status line.");
});
