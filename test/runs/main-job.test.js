import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { addTask, NO_LADDER, testSource, WORDS, writes } from "../support/words.js";

const quick = (roles, config) =>
  project({ files: WORDS, config: { checks: [], ...config }, roles: { worker: writes("right"), ...roles } });
const plans =
  (...tasks) =>
  () => ({ plan: { goal: "Add words", tasks } });

test("a three-task feature: every role in turn, a commit per task, a full report, 18,000 bytes of prompts", async () => {
  const ids = ["one", "two", "three"];
  const tasks = ids.map((id, n) =>
    addTask(id, { tests: [`test/${id}.test.js`], checks: [], needs: ids.slice(Math.max(0, n - 1), n) }),
  );
  const spending = (part) => (call) => {
    for (const _ of [1, 2]) call.emit({ type: "usage", inputTokens: 900, outputTokens: 100, costUsd: 0.01 });
    return part(call);
  };
  const repo = project({
    files: WORDS,
    roles: {
      scout: () => ({ summary: "Plain ESM.", files: [{ path: "lib/words.js", why: "the pattern" }] }),
      planner: () => ({ plan: { goal: "Add words", tasks, criteria: [{ text: "They read well" }] } }),
      tester: ({ task, write }) =>
        write({
          [`test/${task}.test.js`]: testSource(
            `import { ${task} } from "../lib/${task}.js";`,
            `test("${task}", () => assert.equal(${task}(), "right"));`,
          ),
        }),
      worker: spending(writes("right", { summary: "Added a word." })),
    },
  });
  const { code, report } = await repo.gaffer("run", "Add three words", "--yes", "--json");

  expect([code, report.status, report.planPath]).toEqual([0, "DONE", "clean"]);
  expect(
    repo
      .calls()
      .map(({ role }) => role)
      .join(" "),
  ).toBe("scout planner tester worker tester worker tester worker reviewer reviewer reviewer architect");
  expect(repo.calls().filter(({ readOnly }) => !readOnly)).toHaveLength(6);
  expect(repo.calls().reduce((bytes, { prompt }) => bytes + Buffer.byteLength(prompt), 0)).toBeLessThanOrEqual(18_000);
  expect(repo.calls("planner")[0].prompt).toContain("function shout(text) (lib/words.js)");
  expect(repo.calls("worker")[1].prompt).toMatch(
    /### one\nFiles: lib\/one.js, test\/one.test.js\nSignatures: .*one.*\nSummary: Added a word\./,
  );
  expect(repo.git("log", "--format=%an %s", `main..${report.branch}`).split("\n")).toEqual(
    ids.toReversed().map((id) => `Test feat: export the right word from lib/${id}.js`),
  );
  expect(report.tests).toEqual({ passed: 5, total: 5 });
  const markdown = repo.read(`.gaffer/runs/${report.run}/report.md`);
  expect(markdown).toContain("| worker (implement) two | played | 2,000 | 2 | 1,000 | $0.02 |");
  expect(markdown).toContain("| scout | played | unknown | unknown | unknown | unknown |");
  expect(markdown).toMatch(/They read well \| delivered/);
  expect(repo.git("status", "--porcelain")).toBe("");

  expect((await repo.gaffer("status", "--json")).report).toEqual(report);
  expect((await repo.gaffer("resume", "--json")).report).toEqual(report);
  expect((await repo.gaffer("runs")).stdout).toMatch(/DONE .* Add three words/);
  expect((await repo.gaffer("logs", "--task", "two")).stdout).toMatch(/tester two[\s\S]*Added a word/);
  expect((await repo.gaffer("status")).stdout).toContain("Next: gaffer merge");
  expect((await repo.gaffer("merge")).code).toBe(0);
  expect((await repo.gaffer("status")).stdout).toMatch(/, merged\)(?!.*Next)/s);
  expect((await repo.gaffer("merge")).stdout).toContain("merged already");
  expect(repo.git("rev-parse", "HEAD")).toBe(report.commit);
  expect((await repo.gaffer("clean", "--json")).report.logs).toEqual([report.run]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

describe("planning", () => {
  test("the user can have the plan changed, reject it, and come back to it", async () => {
    const repo = quick({ planner: [plans(addTask("one")), plans(addTask("two")), plans(addTask("three"))] });
    const asked = await repo.gaffer("run", "Add a word", "--json");
    expect([asked.code, asked.report.question.text]).toEqual([
      3,
      expect.stringMatching(/files: lib\/one.js\n +runs: grep/),
    ]);
    expect((await repo.gaffer("answer", "aprove")).code).toBe(2);
    expect((await repo.gaffer("answer", "call it two", "--json")).report.question.text).toContain("lib/two.js");
    expect(repo.calls("planner")[1].prompt).toContain("call it two");
    expect((await repo.gaffer("answer", "no", "--json")).report.blocker.reason).toBe("plan");
    expect((await repo.gaffer("resume", "--json")).report.status).toBe("BLOCKED");
    expect((await repo.gaffer("resume", "three would do", "--json")).code).toBe(3);
    expect(repo.calls("worker")).toEqual([]);
    expect(repo.changed((await repo.gaffer("answer", "yes", "--json")).report)).toEqual(["lib/three.js"]);
    expect(repo.calls("planner")).toHaveLength(3);
  });

  test("a plan that stays faulty is completed from the brief, and the user is told", async () => {
    const repo = quick({ planner: plans(addTask("one", { files: ["../one.js"], needs: ["ghost"] })) });
    const { report } = await repo.gaffer("run", "Add lib/one.js", "--yes", "--json");
    expect([report.status, report.planPath, repo.changed(report)]).toEqual([
      "DONE_WITH_CONCERNS",
      "curated",
      ["lib/one.js"],
    ]);
    expect(repo.calls("planner")[1].prompt).toMatch(/ghost[\s\S]*outside the repo/);
  });

  test("with no plan and no file to go on, the run blocks", async () => {
    const repo = quick({});
    const { code, report } = await repo.gaffer("run", "Make it better", "--yes", "--json");
    expect([code, report.blocker.reason, report.branch, repo.calls().length]).toEqual([1, "plan", null, 3]);
  });

  test("a role can have an agent and a model of its own, and can ask the user", async () => {
    const question = { unknown: "Which word?", why: "Unsaid.", options: ["one", "two"] };
    const repo = quick(
      { planner: [() => ({ status: "NEEDS_CONTEXT", question }), plans(addTask("two"))] },
      { roles: { planner: { model: "big" } } },
    );
    await repo.gaffer("run", "Add a word", "--yes", "--model", "usual");
    expect((await repo.gaffer("answer", "2")).code).toBe(0);
    expect(repo.calls().map(({ model }) => model)).toEqual(["usual", "big", "big", "usual"]);
    for (const { prompt } of repo.calls().slice(2)) expect(prompt).toContain('"Which word?", the user said: two');
  });
});

describe("commits", () => {
  const hook = (repo, script) => {
    repo.write({ ".git/hooks/pre-commit": `#!/bin/sh\n${script}\n` });
    chmodSync(join(repo.dir, ".git/hooks/pre-commit"), 0o755);
  };

  test("a hook that fails is a failed check, and the repair hears why", async () => {
    const repo = quick({ worker: [writes("right TODO"), writes("right")] });
    hook(repo, "if grep -q TODO lib/one.js; then echo no TODOs here; exit 1; fi");
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, report.rejections.map(({ gate }) => gate)]).toEqual(["DONE", ["checks"]]);
    expect(repo.calls("worker")[1].prompt).toContain("no TODOs here");
  });

  test("what a hook rewrites is checked again", async () => {
    const repo = quick({}, { limits: NO_LADDER });
    hook(repo, "echo spoiled > lib/one.js; git add lib/one.js");
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, repo.changed(report)]).toEqual(["BLOCKED", []]);
    expect(report.rejections[0].detail).toContain("found: spoiled");
  });

  test("an agent's own commits are folded into one", async () => {
    const repo = quick({
      worker(call) {
        for (const word of ["draft", "right"]) {
          writes(word)(call);
          call.sh(`git add -A && git commit -qm ${word}`);
        }
      },
    });
    const { report } = await repo.runPlan([addTask("one")]);
    expect(repo.git("log", "--all", "--format=%s").split("\n").sort()).toEqual(["Start", report.commits[0].subject]);
  });

  test("an agent that writes to the user's checkout is stopped and reported", async () => {
    const repo = quick({
      worker: [
        (call) => {
          call.sh(`echo oops > "${repo.dir}/stray.txt"`);
          call.emit({
            type: "tool",
            name: "bash",
            kind: "execute",
            args: `cd ${repo.dir} && echo oops > stray.txt`,
            result: "",
          });
          return call.ended;
        },
        writes("right"),
      ],
    });
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, report.rejections[0].gate]).toEqual(["DONE_WITH_CONCERNS", "scope"]);
    expect(report.concerns[0].concern).toContain("stray.txt");
  });

  test("merge refuses a blocked run, and a branch that changed after it was verified", async () => {
    const repo = quick({ worker: [writes("wrong"), writes("right")] }, { limits: NO_LADDER });
    await repo.runPlan([addTask("one")]);
    expect((await repo.gaffer("merge")).stderr).toMatch(/is blocked/);
    const { report } = await repo.gaffer("resume", "use the right word", "--json");
    repo.git(
      "branch",
      "-f",
      report.branch,
      repo.git("commit-tree", `${report.branch}^{tree}`, "-p", report.branch, "-m", "mine"),
    );
    expect((await repo.gaffer("merge")).stderr).toMatch(/has changed since/);
    expect(repo.git("rev-parse", "HEAD")).toBe(repo.base);
  });
});

test("the text protocol drives a plain program, in a folder with spaces and accents", async () => {
  const script = `grep -q "Target Files" && echo right > lib/one.js; echo 'Sure! {"status":"DONE","summary":"ok"}'`;
  const repo = project({
    files: WORDS,
    folder: "mon dépôt",
    config: { checks: [], agent: "sh", agents: { sh: { command: ["sh", "-c", script], protocol: "text" } } },
  });
  const { report } = await repo.runPlan([addTask("one")]);
  expect([report.status, report.usage.costUsd]).toEqual(["DONE", null]);
});

test("bad input gets one message with its cause, before any agent runs and without leaving a run", async () => {
  const repo = quick({});
  symlinkSync(repo.home, join(repo.dir, "out"));
  repo.commit();
  const refusal = async (result, cause) => {
    const { code, stdout, stderr } = await result;
    expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(cause)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  };
  await refusal(repo.runPlan([addTask("one", { files: ["out/x.js"] })]), /out\/x.js.*symbolic link/);
  await refusal(repo.runPlan([addTask("one", { checks: ["no-such-program x"] })]), /no-such-program/);
  await refusal(repo.gaffer("run", " "), /goal is empty/);
  await refusal(repo.gaffer("run", "x", "--agent", "nobody"), /nobody/);
  await refusal(repo.gaffer("run", "x", "--max-cost", "lots"), /dollars/);
  await refusal(repo.gaffer("run", "x", "--limit", "repiars=1"), /repairs/);
  await refusal(repo.start(["run", "x"], { env: { GAFFER_INSIDE_RUN: "r1" } }).done, /may not start/);
  await refusal(repo.start(["run", "x"], { cwd: repo.home }).done, /git/);
  repo.write({
    ".gaffer/config.json": JSON.stringify({ agent: "played", agents: repo.agents, checks: ["no-such-runner"] }),
  });
  await refusal(repo.gaffer("run", "x"), /no-such-runner` cannot start/);
  repo.git("config", "user.useConfigOnly", "true");
  repo.git("config", "--unset", "user.email");
  await refusal(repo.gaffer("run", "x"), /user\.email/);
  repo.git("checkout", "-q", "--orphan", "empty");
  await refusal(repo.gaffer("run", "x"), /commit/);
  await refusal(repo.gaffer("status"), /no run/);
  expect(repo.calls()).toEqual([]);
});
