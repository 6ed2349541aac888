import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isSensitiveCode, isSmallAndPlain } from "../../src/run/review.js";
import { project } from "../support/project.js";
import { addTask, NO_LADDER, testSource, WORDS, WORDS_SOURCE, WORDS_TESTS, writes } from "../support/words.js";

const quick = (roles, config) => project({ files: WORDS, config: { checks: [], ...config }, roles });
const tested = (roles, files) =>
  project({ files: { ...WORDS, ...files }, config: { checks: ["node --test"], limits: NO_LADDER }, roles });
const gates = (report) => report.rejections.map(({ gate }) => gate);
const rework = (id, extra) => ({
  id,
  goal: "Rework the words",
  files: ["lib/words.js", "test/words.test.js"],
  ...extra,
});
const BROKEN = WORDS_SOURCE.replace(".length", ".length + 1");

describe("scope", () => {
  const strays = (answer) => (call) => {
    call.write({ "notes.txt": "mine" });
    return writes("right", answer)(call);
  };

  test("a stray file is put back, the rest is kept for the repair, and all of it under a ref", async () => {
    const repo = quick({ worker: [strays(), () => ({})] });
    const { report } = await repo.runPlan([addTask("one")]);
    expect([gates(report), repo.changed(report)]).toEqual([["scope"], ["lib/one.js"]]);
    const kept = repo.git("for-each-ref", "--format=%(refname)", `refs/gaffer/${report.run}/rejected`);
    expect(repo.git("show", `${kept}:notes.txt`)).toBe("mine");
  });

  test("a deviation that the user rejects is taken out", async () => {
    const repo = quick({
      worker: [strays({ deviations: [{ kind: "architecture", what: "new store", files: ["notes.txt"] }] }), () => ({})],
    });
    expect((await repo.runPlan([addTask("one")])).report.question.text).toContain(
      "architecture: new store (notes.txt)",
    );
    expect(repo.changed((await repo.gaffer("answer", "no", "--json")).report)).toEqual(["lib/one.js"]);
  });

  test("a credential's file is dropped from the work that is kept", async () => {
    const token = ["ghp", "Zq8Lm3Xv7Rt1Kp9Wn4Yc6Df2Hj5Bs0Ae3GuT"].join("_");
    const leaks = (call) => {
      call.write({ "lib/key.js": `export const key = "${token}";\n` });
      return writes("right", { summary: `Used ${token}.` })(call);
    };
    const repo = quick({ worker: [leaks, () => ({})] });
    const { report, stderr } = await repo.runPlan([addTask("one", { files: ["lib"] })]);
    expect([gates(report), repo.changed(report)]).toEqual([["secrets"], ["lib/one.js"]]);
    const shown = [
      stderr,
      repo.git("log", "--all", "-p"),
      repo.read(`.gaffer/runs/${report.run}/journal.jsonl`),
      (await repo.gaffer("logs", "--full")).stdout,
    ];
    expect(shown.join()).not.toContain(token);
  });
});

describe("the RFC gate", () => {
  const withoutCount = ({ write }) => write({ "lib/words.js": WORDS_SOURCE.split("export function count")[0] });
  const rfc = (repo) => repo.read(`.gaffer/rfc/${readdirSync(join(repo.dir, ".gaffer/rfc"))[0]}`);

  test("a declared break asks before any work, even with --yes, and only once", async () => {
    const repo = quick({ worker: withoutCount });
    const { report } = await repo.runPlan(
      [rework("cut", { breaking: ["Removes count()"], checks: ["true"] })],
      "--yes",
    );
    expect([report.question.kind, repo.calls()]).toEqual(["rfc", []]);
    expect((await repo.gaffer("answer", "approve", "--json")).report.status).toBe("DONE");
    expect(repo.read(".gaffer/decisions.md")).toContain("Approved RFC-001");
  });

  test("defer has the planner find a way that breaks nothing", async () => {
    const repo = quick({
      worker: (call) => (call.task === "cut" ? withoutCount(call) : writes("right")(call)),
      planner: () => ({ plan: { goal: "Keep it", tasks: [addTask("beside")] } }),
    });
    await repo.runPlan([rework("cut")], "--yes");
    expect(rfc(repo)).toMatch(/Status: Proposed[\s\S]*Before:\n```\nfunction count\(text\)/);
    const { report } = await repo.gaffer("answer", "later", "--json");
    expect([report.status, repo.changed(report), gates(report)]).toEqual(["DONE", ["lib/beside.js"], []]);
    expect(repo.calls("planner")[0].prompt).toMatch(/count[\s\S]*breaks nothing/);
    expect(rfc(repo)).toContain("Status: Deferred");
  });

  test("a plan revised after a rejected RFC cannot drop a check unasked, even with --yes", async () => {
    const repo = quick({ planner: () => ({ plan: { goal: "Less", tasks: [addTask("one", { checks: [] })] } }) });
    await repo.runPlan([addTask("one", { breaking: ["Removes count()"] })], "--yes");
    const { report } = await repo.gaffer("answer", "reject", "--json");
    expect([report.question.text, repo.calls("worker")]).toEqual([expect.stringContaining("It drops checks"), []]);
  });

  test("--allow-breaking approves, and leaves the RFC on record", async () => {
    const repo = quick({ worker: withoutCount });
    expect((await repo.runPlan([rework("cut")], "--allow-breaking")).code).toBe(0);
    expect([rfc(repo).includes("Status: Approved"), repo.calls("worker").length]).toEqual([true, 1]);
  });
});

describe("tests", () => {
  test("a test that the worker finds wrong asks the user, and approval needs no new call", async () => {
    const repo = tested({
      worker({ write }) {
        write({ "lib/words.js": BROKEN, "test/words.test.js": WORDS_TESTS.replace("3", "4") });
        return { deviations: [{ kind: "tests", what: "it miscounts", files: ["test/words.test.js"] }] };
      },
    });
    expect((await repo.runPlan([rework("count")], "--yes")).report.question.kind).toBe("deviation");
    expect((await repo.gaffer("answer", "ok", "--json")).report.status).toBe("DONE");
    expect(repo.calls("worker")).toHaveLength(1);
  });

  test("a test weakened by one task cannot hide the next one's regression", async () => {
    const changes = {
      weaken: { "test/words.test.js": WORDS_TESTS.replace('equal(count("a b c"), 3)', 'ok(count("a"))') },
      spoil: { "lib/words.js": BROKEN },
    };
    const repo = tested({ worker: ({ task, write }) => write(changes[task] ?? {}) });
    const { report } = await repo.runPlan([rework("weaken"), rework("spoil")]);
    expect([report.status, report.blocker.detail]).toEqual([
      "BLOCKED",
      expect.stringMatching(/counts.*fails as it was written/),
    ]);
  });

  test("new tests that the code cuts off have not passed", async () => {
    const repo = tested({
      tester: ({ write }) =>
        write({
          "test/one.test.js": testSource(
            'import { one } from "../lib/one.js";',
            'test("one", () => assert.equal(one(), "right"));',
          ),
        }),
      worker: ({ write }) => write({ "lib/one.js": "export const one = () => {};\nprocess.exit(0);\n" }),
    });
    const { report } = await repo.runPlan([addTask("one", { tests: ["test/one.test.js"], checks: [] })]);
    expect([report.status, repo.changed(report)]).toEqual(["BLOCKED", []]);
  });

  const oneTest = (comment) => ({
    "test/one.test.js": testSource(
      'import { one } from "../lib/one.js";',
      `test("one", () => assert.equal(one(), "right")); // ${comment}`,
    ),
  });
  const testFirst = [addTask("one", { tests: ["test/one.test.js"], checks: [] })];

  test("a linter's complaint is no red test, and one about frozen tests goes back to the tester", async () => {
    const repo = project({
      files: { ...WORDS, "lint.sh": "! grep -rn UGLY test\n" },
      config: { checks: ["node --test", "sh lint.sh"] },
      roles: {
        tester: [{ "test/one.test.js": "// UGLY\n" }, oneTest("UGLY"), oneTest("neat")].map(
          (files) => (call) => call.write(files),
        ),
        worker: writes("right"),
      },
    });
    const { report } = await repo.runPlan(testFirst);
    expect(
      repo
        .calls()
        .slice(0, 5)
        .map(({ role }) => role),
    ).toEqual(["tester", "tester", "worker", "tester", "worker"]);
    expect([report.status, gates(report)]).toEqual(["DONE", ["red", "checks"]]);
  });

  test("a worker that finds a frozen test wrong asks the user", async () => {
    const repo = tested({
      tester: ({ write }) => write(oneTest("first")),
      worker(call) {
        call.write(oneTest("second"));
        return writes("right", { deviations: [{ kind: "tests", what: "it is wrong", files: ["test/one.test.js"] }] })(
          call,
        );
      },
    });
    expect((await repo.runPlan(testFirst)).report.question.kind).toBe("deviation");
  });

  test("a test that runs only with what the worker left behind is a concern", async () => {
    const needsIt = testSource(
      'import fs from "node:fs";',
      'test("needy", { skip: !fs.existsSync(".env") }, () => assert.ok(fs.statSync(".env")));',
    );
    const repo = tested(
      {
        worker(call) {
          call.write({ ".env": "A=1\n" });
          writes("right")(call);
        },
      },
      { "test/needy.test.js": needsIt },
    );
    const { report } = await repo.runPlan([addTask("one")]);
    expect(report.concerns.map(({ concern }) => concern)).toEqual([expect.stringMatching(/left out tests.*needy/)]);
  });

  test("a flaky test is a concern, not a rejection", async () => {
    const failsOnce = testSource(
      'import fs from "node:fs";',
      'const seen = process.env.HOME + "/.cache/seen";',
      'test("moody", () => { if (fs.existsSync("lib/one.js") && !fs.existsSync(seen)) { fs.writeFileSync(seen, ""); assert.fail(); } });',
    );
    const repo = tested({ worker: writes("right") }, { "test/moody.test.js": failsOnce });
    const { report } = await repo.runPlan([addTask("one")]);
    expect([report.status, gates(report), report.concerns[0].concern]).toEqual([
      "DONE_WITH_CONCERNS",
      [],
      expect.stringMatching(/moody is flaky/),
    ]);
  });

  test("with no test runner, the tester is skipped and the report says so", async () => {
    const repo = quick({ worker: writes("right") });
    const { report } = await repo.runPlan([addTask("one", { tests: ["test/one.test.js"], checks: [] })]);
    expect([repo.calls("tester"), report.notes]).toEqual([[], [expect.stringMatching(/no test runner/)]]);
  });
});

describe("reviews and final verification", () => {
  const two = [addTask("one"), addTask("two", { needs: ["one"] })];
  const mends = (text) => (call) =>
    call.purpose === "fix" ? call.write({ "lib/one.js": text }) : writes("right")(call);

  test("a finding at a line that does not exist cannot block, and a silent reviewer is no pass", async () => {
    const answers = {
      sentinel: { findings: [{ severity: "critical", message: "Injection", file: "lib/one.js", line: 90 }] },
      review: { findings: "none" },
    };
    const repo = quick({ worker: writes("right"), reviewer: ({ purpose }) => answers[purpose] });
    const { report } = await repo.runPlan(two);
    expect([report.status, report.reviews.map(({ verdict }) => verdict)]).toEqual([
      "DONE_WITH_CONCERNS",
      ["PASS", "WARN", "NONE"],
    ]);
    expect(repo.calls("worker")).toHaveLength(2);
  });

  test("fast mode is for small, plain changes; sentinel gets the strong model on sensitive ones", async () => {
    const repo = quick({ worker: [writes("right"), writes("right password")] }, { strong: { model: "best" } });
    expect((await repo.runPlan([addTask("one")])).report.reviews).toEqual([]);
    await repo.runPlan([addTask("one")]);
    expect(Object.fromEntries(repo.calls("reviewer").map(({ purpose, model }) => [purpose, model]))).toEqual({
      preflight: undefined,
      sentinel: "best",
      review: undefined,
    });
  });

  test.for(["if (!user.isAdmin) refuse();", "get(url, verify=False)", "os.system(line)"])(
    "%s is no plain code",
    (line) => {
      expect(isSensitiveCode(line)).toBe(true);
    },
  );

  test("a binary file is no small change", () => {
    expect(isSmallAndPlain([{ path: "tool.bin", status: "modified", added: 0, removed: 0 }])).toBe(false);
  });

  test("--check and the architect's unmet criteria are each repaired in a commit of their own", async () => {
    const fixes = [writes("right"), mends("right, checked"), mends("right, checked, polite")];
    const repo = quick({
      worker: (call) => fixes[repo.calls("worker").length - 1](call),
      architect: ({ read }) => ({ unmet: read("lib/one.js").includes("polite") ? [] : ["It is polite: it is not"] }),
    });
    const { report } = await repo.runPlan(
      { goal: "A word", tasks: [addTask("one")], criteria: [{ text: "It is polite" }] },
      "--check",
      "grep -q checked lib/one.js",
    );
    expect([report.status, report.commits.length, report.deliverables[0].delivered]).toEqual(["DONE", 3, true]);
  });

  test("a fix made for final verification is reviewed too", async () => {
    const repo = quick(
      {
        worker: mends("right, checked"),
        reviewer: ({ read }) => ({
          findings: read("lib/one.js").includes("checked") ? [{ severity: "critical", message: "Special-cased" }] : [],
        }),
      },
      { limits: { qualityLoops: 0 } },
    );
    const { report } = await repo.runPlan(two, "--check", "grep -q checked lib/one.js");
    expect([report.blocker.reason, repo.calls("reviewer").length]).toEqual(["review", 6]);
  });

  test("verification that keeps failing stops at its cap, and a bare resume calls nobody", async () => {
    const repo = quick(
      { worker: (call) => mends(`right ${call.task}`)(call), architect: () => ({ unmet: ["Never enough"] }) },
      { limits: { iterations: 2 } },
    );
    const { report } = await repo.runPlan({ goal: "A word", tasks: [addTask("one")], criteria: [{ text: "Perfect" }] });
    expect([report.status, repo.calls("worker").length, report.deliverables[0].delivered]).toEqual([
      "BLOCKED",
      3,
      false,
    ]);
    expect((await repo.gaffer("resume", "--json")).report.usage.calls).toBe(report.usage.calls);
  });
});
