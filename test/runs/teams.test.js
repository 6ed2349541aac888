import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { until } from "../support/repo.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

const ids = (count) => Array.from({ length: count }, (_, n) => `t${n}`);
const together = (repo, count) => until(() => repo.calls("worker").length >= count, "the whole team");

test("of four results that wait, the one that is red beside another goes back, and the branch is green at every commit", async () => {
  const repo = project({
    files: WORDS,
    config: { checks: ["test $(cat lib/*.js | grep -c claim) -le 1"], workers: 4 },
    roles: {
      async worker(call) {
        await together(repo, 4);
        writes(call.nth === 0 && ["t1", "t3"].includes(call.task) ? "right claim" : "right")(call);
      },
    },
  });
  const { report } = await repo.runPlan(ids(4).map((id) => addTask(id)));
  expect([report.commits.length, report.rejections.length, repo.calls("worker").length]).toEqual([4, 1, 5]);
  for (const { commit } of report.commits)
    expect(repo.git("diff", repo.base, commit).match(/claim/g)?.length ?? 0).toBeLessThanOrEqual(1);
  expect(new Set(repo.calls("worker").map(({ cwd }) => cwd)).size).toBeLessThanOrEqual(5);
});

test("a conflict over a declared deviation sends the later worker back to the new tip", async () => {
  const repo = project({
    files: { ...WORDS, "shared.txt": "" },
    config: { checks: [] },
    roles: {
      async worker(call) {
        await together(repo, 2);
        call.sh(`echo ${call.task} >> shared.txt`);
        return writes("right", { deviations: [{ kind: "blocking", what: "needed", files: ["shared.txt"] }] })(call);
      },
    },
  });
  const { report } = await repo.runPlan(ids(2).map((id) => addTask(id)));
  expect([report.status, report.rejections.length]).toEqual(["DONE", 1]);
  expect(repo.git("show", `${report.branch}:shared.txt`).split("\n").sort()).toEqual(ids(2));
});

test("when one worker strays and blocks, the other's result still lands, and a bare resume starts nothing new", async () => {
  const repo = project({
    files: WORDS,
    config: { checks: [], limits: NO_LADDER },
    roles: {
      async worker(call) {
        if (call.task === "t0") call.write({ "lib/t1.js": "mine now" });
        else await until(() => run.printed.stderr.includes("rejected"), "the other's rejection");
        writes("right")(call);
      },
    },
  });
  const run = repo.startPlan(ids(3).map((id) => addTask(id)));
  const { report } = await run.done;
  expect([report.tasks.map(({ state }) => state), repo.changed(report)]).toEqual([
    ["failed", "done", "pending"],
    ["lib/t1.js"],
  ]);
  expect((await repo.gaffer("resume", "--json")).report.usage.calls).toBe(2);
});

test("the budget is shared", async () => {
  const repo = project({
    files: WORDS,
    config: { checks: [], workers: 3 },
    roles: {
      worker: (call) => {
        call.emit({ type: "usage", inputTokens: 1, outputTokens: 1, costUsd: 0.4 });
        return call.ended;
      },
    },
  });
  const { report } = await repo.runPlan(
    ids(3).map((id) => addTask(id)),
    "--max-cost",
    "1",
  );
  expect([report.blocker.reason, report.usage.calls]).toEqual(["budget", 3]);
});

test("in a chain of 80 tasks, the last prompt is at most 1.2 times the twentieth", async () => {
  const script = `id=$(sed -n 's/^Export the right word from //p'); echo "export const word = 'right';" > $id; echo '{"status":"DONE","summary":"Added a word.","findings":[]}'`;
  const repo = project({
    files: WORDS,
    config: {
      checks: [],
      roles: { worker: { agent: "sh" } },
      agents: { sh: { command: ["sh", "-c", script], protocol: "text" } },
    },
  });
  const { report } = await repo.runPlan(
    ids(80).map((id, n) => addTask(id, { checks: [], needs: n > 0 ? [`t${n - 1}`] : [] })),
  );
  const events = repo
    .read(`.gaffer/runs/${report.run}/journal.jsonl`)
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const sizes = events
    .filter(({ type, role }) => type === "call.started" && role === "worker")
    .map(({ promptBytes }) => promptBytes);
  expect([report.commits.length, sizes.length]).toEqual([80, 80]);
  expect(sizes[79]).toBeLessThanOrEqual(1.2 * sizes[19]);
});
