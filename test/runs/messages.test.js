import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { project } from "../support/project.js";
import { scratch, until, writeFiles } from "../support/repo.js";
import { addTask, WORDS, writes } from "../support/words.js";

const STEER = "name the argument amount";
const hangs = (call) => call.ended;
const means = (intent) => () => ({ intent });
const quick = (roles, config) => project({ files: WORDS, config: { checks: [], ...config }, roles });
const called = (repo, role) => until(() => repo.calls(role).length > 0, `the ${role}`);

describe("a message that the classifier has not answered", () => {
  async function cutOff(stop, intent) {
    const repo = quick({ worker: [hangs, writes("right")], classifier: [hangs, means(intent)] });
    const run = repo.startPlan([addTask("one")]);
    await called(repo, "worker");
    const saying = repo.gaffer("say", STEER);
    await called(repo, "classifier");
    stop(run, repo);
    await run.done;
    return { repo, said: await saying, resumed: await repo.gaffer("resume", "--json", "--max-cost", "5000") };
  }
  const pause = ({ child }) => child.kill("SIGINT");

  test.each([
    ["a pause", pause],
    ["a crash", ({ child }) => child.kill("SIGKILL")],
    ["the budget", (_run, repo) => repo.calls("worker")[0].emit({ type: "usage", costUsd: 1000 })],
  ])("outlives %s, and is in the next worker's prompt", async (_what, stop) => {
    const { repo, said, resumed } = await cutOff(stop, "steer");
    expect([said.code, said.stdout]).toEqual([0, expect.stringContaining("The message is kept")]);
    expect(resumed.report.status).toBe("DONE");
    expect(repo.calls("worker")[1].prompt.split(STEER)).toHaveLength(2);
  });

  test("does not stop the run that the user has since resumed", async () => {
    expect((await cutOff(pause, "cancel")).resumed.report.status).toBe("DONE");
  });
});

test("a steer that a live worker takes is no concern", async () => {
  const repo = quick({
    classifier: means("steer"),
    worker: (call) => until(() => call.steers.length > 0, "the steer").then(() => writes("right")(call)),
  });
  const run = repo.startPlan([addTask("one")]);
  await called(repo, "worker");
  expect((await repo.gaffer("say", STEER)).stdout).toContain("Steering the work");
  expect((await run.done).report.status).toBe("DONE");
});

describe("a steer to a text agent", () => {
  /** Its nth call keeps its prompt, waits to be let go, and writes the nth task's file. */
  async function steerFirstOf(tasks) {
    const folder = scratch();
    const source = `const fs = require("node:fs"), [folder, ...ids] = process.argv.slice(1);
      const id = ids.find((each) => !fs.existsSync(folder + "/" + each));
      fs.writeFileSync(folder + "/" + id, fs.readFileSync(0));
      setInterval(() => {
        if (!fs.existsSync(folder + "/go")) return;
        fs.mkdirSync("lib", { recursive: true });
        fs.writeFileSync("lib/" + id + ".js", "// right\\n");
        fs.writeSync(1, JSON.stringify({ status: "DONE", summary: "Done." }));
        process.exit(0);
      }, 20);`;
    const plain = { protocol: "text", command: [process.execPath, "-e", source, folder, ...tasks.map(({ id }) => id)] };
    const repo = quick({ classifier: means("steer") }, { agents: { plain }, roles: { worker: { agent: "plain" } } });
    const run = repo.startPlan(tasks, "--workers", "1");
    await until(() => existsSync(join(folder, "one")), "the first call");
    const { stdout } = await repo.gaffer("say", STEER);
    writeFiles(folder, { go: "" });
    return { stdout, report: (await run.done).report, promptOf: (id) => readFileSync(join(folder, id), "utf8") };
  }

  test("is applied at the next call, and the user is told so", async () => {
    const { stdout, report, promptOf } = await steerFirstOf([addTask("one"), addTask("two")]);
    expect(stdout).toMatch(/plain cannot take that in mid-call.*next call/);
    expect(promptOf("two")).toContain(STEER);
    expect(report.status).toBe("DONE");
  });

  test("is a concern if no worker is called again", async () => {
    const { report } = await steerFirstOf([addTask("one")]);
    expect(report.concerns).toMatchObject([{ concern: expect.stringMatching(`No worker heard.*${STEER}`) }]);
  });
});
