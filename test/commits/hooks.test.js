import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { missingTool } from "../../src/workspace/commit-fault.js";
import { until } from "../support/repo.js";
import { addTask, NO_LADDER, writes } from "../support/words.js";
import { words } from "./support.js";

const ONE = [addTask("one")];
const TICKET = 'grep -q "^SHOP-[0-9]" "$1" || { echo "start with a ticket number" >&2; exit 1; }';
const STAGES_ONE = "git diff --cached --name-only | grep -q lib/one.js || exit 0";
const journal = (repo) => repo.read(`.gaffer/runs/${readdirSync(join(repo.dir, ".gaffer/runs"))[0]}/journal.jsonl`);

describe("before any call", () => {
  test("a refused message stops the run, which goes on with the user's form", async () => {
    const repo = words();
    repo.hook("commit-msg", TICKET);
    const stopped = await repo.runPlan(ONE);
    expect(stopped.report.blocker.detail).toMatch(/ticket number.*gaffer resume --commit-message/s);
    expect(repo.calls()).toEqual([]);

    expect((await repo.gaffer("resume", "--commit-message", "SHOP-7 {titel}")).stderr).toContain("{subject}");
    const { report } = await repo.gaffer("resume", "--json", "--commit-message", "SHOP-7 {description}\nRefs: {task}");
    expect(repo.message(report)).toMatch(/^SHOP-7 export the right word.*\n\nDone.\n\nRefs: one\nGaffer-Run: /);
  });

  test("the config's form is tried, and the trial makes no commit", async () => {
    const repo = words({ config: { commitMessage: "SHOP-1 {subject}" } });
    repo.hook("commit-msg", TICKET);
    repo.hook("post-commit", `git log -1 --format=%s >> "${repo.root}/made"`);
    const { report } = await repo.runPlan(ONE);
    expect(report.status).toBe("DONE");
    expect(repo.read("../made")).toBe("SHOP-1 feat: export the right word from lib/one.js\n");
  });

  test.each([
    ["fails on the base", "echo the licence has run out; exit 1", /no agent has changed.*licence/s],
    ["lacks its tool", "git diff --cached --quiet || linter-not-installed", /is missing.*linter-not-installed/s],
  ])("a pre-commit hook that %s stops the run", async (_, script, cause) => {
    const repo = words();
    repo.hook("pre-commit", script);
    const { report } = await repo.gaffer("run", "Add a word", "--yes", "--json");
    expect(report.blocker.detail).toMatch(cause);
    expect(repo.calls()).toEqual([]);
  });

  test("a signer that fails stops the run", async () => {
    const repo = words();
    repo.git("config", "commit.gpgSign", "true");
    repo.git("config", "gpg.program", repo.script(".git/signer", "exit 2"));
    expect((await repo.runPlan(ONE)).report.blocker.detail).toMatch(/cannot make or sign/);
    expect(repo.calls()).toEqual([]);
  });

  test.each([
    ["refuses an empty commit", "! git diff --cached --quiet"],
    ["dislikes an old file when it is staged", "! git diff --cached --name-only | grep words.js"],
  ])("a hook that %s is no fault", async (_, script) => {
    const repo = words();
    repo.hook("pre-commit", script);
    expect((await repo.runPlan(ONE)).report.status).toBe("DONE");
  });

  test("a run may mend what the hook fails on: by itself where the checks fail too, or else on the user's word", async () => {
    const check = "test -f lib/one.js";
    const red = words({ config: { checks: [check] } });
    red.hook("pre-commit", check);
    expect((await red.runPlan(ONE)).code).toBe(0);

    const green = words();
    green.hook("pre-commit", check);
    expect((await green.runPlan(ONE)).report.status).toBe("BLOCKED");
    expect((await green.gaffer("resume")).code).toBe(1);
    expect((await green.gaffer("resume", "this run mends it")).code).toBe(0);
  });
});

describe("after the work", () => {
  test.each([
    ["commit-msg", `${STAGES_ONE}\n${TICKET}`],
    ["pre-commit", `${STAGES_ONE}\nlinter-not-installed lib`],
  ])("a %s hook that no worker can satisfy costs no call, and the work lands later", async (name, script) => {
    const repo = words({ worker: writes("right linter-not-installed-disable") });
    repo.hook(name, script);
    const { report } = await repo.runPlan(ONE);
    expect([report.blocker.reason, report.rejections]).toEqual(["environment", []]);
    repo.hook(name, "true");
    const resumed = await repo.gaffer("resume", "--json");
    expect([resumed.report.status, repo.landed(resumed.report)]).toEqual(["DONE", ["lib/one.js"]]);
    expect(repo.calls("worker")).toHaveLength(1);
  });

  test("a hook that breaks midway lets the other worker finish, and both land with no new call", async () => {
    const repo = words({
      async worker(call) {
        repo.hook("pre-commit", "echo broken; exit 1");
        if (call.task === "two") await until(() => journal(repo).includes("blocked:commit"), "the first refusal");
        return writes("right")(call);
      },
    });
    const { report } = await repo.runPlan([addTask("one"), addTask("two")]);
    expect(report.blocker.detail).toMatch(/broken.*The work is kept/s);
    repo.hook("pre-commit", "true");
    expect(repo.landed((await repo.gaffer("resume", "--json")).report)).toEqual(["lib/one.js", "lib/two.js"]);
    expect(repo.calls("worker")).toHaveLength(2);
  });

  test("a signer that fails later keeps the work", async () => {
    const repo = words({
      worker(call) {
        repo.script(".git/signer", "exit 2");
        return writes("right")(call);
      },
    });
    const signs = `cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo '-----BEGIN PGP SIGNATURE-----'`;
    repo.git("config", "commit.gpgSign", "true");
    repo.git("config", "gpg.program", repo.script(".git/signer", signs));
    expect((await repo.runPlan(ONE)).report.blocker.detail).toMatch(/cannot make or sign.*work is kept/s);
    repo.script(".git/signer", signs);
    expect([(await repo.gaffer("resume")).code, repo.calls("worker").length]).toEqual([0, 1]);
  });

  test("a worker's subject that is refused gives way to gaffer's own", async () => {
    const repo = words({ worker: writes("right", { commitSubject: "Added stuff" }) });
    repo.hook("commit-msg", 'grep -q "^feat: " "$1"');
    const { report } = await repo.runPlan(ONE);
    expect(repo.message(report)).toMatch(/^feat: export the right word/);
    expect(repo.calls("worker")).toHaveLength(1);
  });

  test("a missing program that the worker's own code calls is the worker's to repair", async () => {
    const script = (text) => (call) => call.write({ "lib/one.js": `${text} right\n` });
    const repo = words({ worker: [script("tool-of-its-own"), script("echo")] });
    repo.hook("pre-commit", `${STAGES_ONE}\nsh lib/one.js`);
    const { report } = await repo.runPlan(ONE);
    expect([report.status, report.rejections.map(({ gate }) => gate)]).toEqual(["DONE", ["checks"]]);
  });
});

test("a hook finds its parts in the git folder", async () => {
  const repo = words({ config: { limits: NO_LADDER } });
  repo.hook(
    "pre-commit",
    'for part in "$(git rev-parse --git-common-dir)"/hooks/pre-commit.d/*; do ! test -x "$part" || "$part" || exit; done',
  );
  repo.hook("pre-commit.d/no-one.sh", `${STAGES_ONE}\necho not that file; exit 1`);
  const { report } = await repo.runPlan(ONE);
  expect(report.rejections).toMatchObject([{ detail: expect.stringContaining("not that file") }]);
});

test("hooks are tried in a clone of depth 1", async () => {
  const repo = words();
  repo.write({
    ".git/shallow": `${repo.commit({ "a.txt": "a" })}\n`,
    [`.git/objects/${repo.base.replace(/../, "$&/")}`]: null,
  });
  repo.hook("pre-commit", "true");
  expect((await repo.runPlan(ONE)).report.status).toBe("DONE");
});

test.each([
  [".husky/pre-commit: 4: eslint: not found", "eslint"],
  [".git/hooks/pre-commit: line 2: ruff: command not found", "ruff"],
  ["sh: 1: lint-staged: not found", "lint-staged"],
  ["/usr/bin/env: ‘ruby’: No such file or directory", "ruby"],
  ["Executable `shellcheck` not found", "shellcheck"],
  ["✖ prettier --write failed without output (ENOENT).", "prettier"],
  ["/usr/bin/python3: No module named pre_commit", "pre_commit"],
  ["Error: not found", undefined],
  ["Error: ENOENT: no such file or directory, open 'a.json'", undefined],
  ["src/a.js:3: user: not found", undefined],
])("in %j, the missing tool is %s", (line, tool) => {
  expect(missingTool(`${line}\n\`git commit\` failed (1)`)).toBe(tool);
});
