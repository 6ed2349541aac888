import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { addTask, testSource, WORDS } from "../support/words.js";

const DRAFTS = { "lib/left.js": "// left, begun\n", "lib/big.js": "// big, begun\n", "lib/odd.js": "// odd, begun\n" };
const TEST = testSource(
  'import { readFileSync } from "node:fs";',
  'test("is right", () => assert.match(readFileSync("lib/big.js", "utf8"), /right/));',
);

/** The first worker runs out of context with all of `DRAFTS` written. `seen` is what each later call starts with. */
function splitInto(parts) {
  const seen = [];
  const look = (call) =>
    seen.push([
      call.role,
      call.task,
      ...[...Object.keys(DRAFTS), "test/big.test.js"].filter((path) => existsSync(join(call.cwd, path))),
    ]);
  const repo = project({
    files: WORDS,
    config: { checks: [] },
    roles: {
      planner: () => ({ plan: { goal: "Split", tasks: parts } }),
      tester(call) {
        if (call.nth > 0) look(call);
        else call.write({ "test/big.test.js": TEST });
      },
      worker(call) {
        if (repo.calls("planner").length === 0) {
          call.write(DRAFTS);
          call.emit({ type: "error", kind: "context", message: "full" });
          return null;
        }
        look(call);
        call.sh(`echo "// right" >> lib/${call.task}.js`);
      },
    },
  });
  return { repo, seen };
}

test("each part of a split task goes on from the work in its own files", async () => {
  const { repo, seen } = splitInto([addTask("big", { needs: ["left"] }), addTask("left")]);
  const { report } = await repo.runPlan([addTask("big", { files: ["lib"] })], "--yes");
  expect(repo.calls("planner")[0].prompt).toContain("has changed lib/big.js, lib/left.js, lib/odd.js");
  expect(seen).toEqual([
    ["worker", "left", "lib/left.js"],
    ["worker", "big", "lib/left.js", "lib/big.js"],
  ]);
  expect(repo.calls("worker").at(-1).prompt).toContain("Earlier work");
  expect(repo.git("show", `${report.branch}:lib/big.js`)).toBe("// big, begun\n// right");
  const [, commit] = report.notes.join().match(/lib\/odd.js. See it with: git show (\w+)/);
  expect(repo.git("show", `${commit}:lib/odd.js`)).toBe("// odd, begun");
});

test("a part's tester starts from the tests alone, and its worker from the code too", async () => {
  const tested = { tests: ["test/big.test.js"], checks: ["node --test test/big.test.js"] };
  const { repo, seen } = splitInto([addTask("left"), addTask("big", { needs: ["left"], ...tested })]);
  const { report } = await repo.runPlan([addTask("big", { files: ["lib"], ...tested })], "--yes");
  expect(seen.slice(1)).toEqual([
    ["tester", "big", "lib/left.js", "test/big.test.js"],
    ["worker", "big", "lib/left.js", "lib/big.js", "test/big.test.js"],
  ]);
  expect([report.status, report.rejections.map(({ gate }) => gate)]).toEqual(["DONE", ["timeout"]]);
  expect(repo.git("show", `${report.branch}:lib/big.js`)).toBe("// big, begun\n// right");
});
