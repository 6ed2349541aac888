// What the coordinator sees for itself, whatever a worker reports.
import { chmodSync, cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { writeFiles } from "../../support/repo.js";
import { addTask, NO_LADDER, testSource, WORDS, writes } from "../../support/words.js";
import { useCluster } from "./support/cluster.js";

const cluster = useCluster();

test("a worker that passes off a new failure as an old one lands nothing", async () => {
  const c = cluster({
    config: { checks: ["! grep -rq broken lib"], limits: NO_LADDER },
    roles: { worker: writes("right but broken", {}) },
  });
  // A copy of gaffer to which no failure is new.
  const faulty = join(c.root, "faulty");
  for (const part of ["dist", "assets", "package.json"]) cpSync(part, join(faulty, part), { recursive: true });
  symlinkSync(resolve("node_modules"), join(faulty, "node_modules"));
  const program = join(faulty, "dist/program.cjs");
  writeFileSync(program, readFileSync(program, "utf8").replace(/function regression\(.*?\) ?\{/, "$&return null;"));
  await c.startWorker("one", { program: join(faulty, "dist/gaffer.cjs") });
  const { code, report } = await c.runRemote([addTask("a")]);

  expect(c.events("attempt.accepted")).toHaveLength(1);
  expect([code, c.changed(report)]).toEqual([1, []]);
  expect(report.rejections).toMatchObject([{ gate: "checks", detail: expect.stringContaining("on its worker") }]);
});

test("an old failure that only the coordinator has rejects no honest work", async () => {
  const c = cluster({
    files: { ...WORDS, "test/gpu.test.js": testSource('test("has a GPU", () => assert.ok(process.env.GPU));') },
    config: { checks: ["npm test"], limits: NO_LADDER },
    roles: { worker: writes("right", {}) },
  });
  await c.startWorker("one", { env: { GPU: "1" } });
  const { code, report, stderr } = await c.runRemote([addTask("a"), addTask("b", { needs: ["a"] })]);

  expect(code, stderr).toBe(0);
  expect(report.rejections).toEqual([]);
  expect(report.concerns).toMatchObject([{ concern: expect.stringMatching(/from before the run.*has a GPU/) }]);
});

test("the coordinator's commit hooks refuse, change and sign off a worker's commit", async () => {
  const c = cluster({ roles: { worker: [writes("right TODO", {}), writes("right", {})] } });
  const hooks = {
    "pre-commit": 'if grep TODO lib/a.js; then exit 1; fi; echo "// formatted" >> lib/a.js; git add lib/a.js',
    "commit-msg": 'echo "Hooked: yes" >> "$1"',
  };
  for (const [name, script] of Object.entries(hooks)) {
    writeFiles(c.dir, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(c.dir, ".git/hooks", name), 0o755);
  }
  await c.startWorker("one");
  const { code, report, stderr } = await c.runRemote([addTask("a")]);

  expect(code, stderr).toBe(0);
  expect(report.rejections).toMatchObject([{ gate: "checks", detail: expect.stringMatching(/hooks.*TODO/s) }]);
  expect(c.git("show", `${report.branch}:lib/a.js`)).toMatch(/"right";\n\/\/ formatted$/);
  expect(c.git("log", "--format=%B", `${c.base}..${report.branch}`)).toMatch(/Gaffer-Task: a\nHooked: yes$/);
});

test("a Git LFS pointer lands only if its content is not left behind on the worker", async () => {
  const pointer = (digit) => `version https://git-lfs.github.com/spec/v1\noid sha256:${digit.repeat(64)}\nsize 5000\n`;
  const adds = (digit) => (call) => {
    call.write({ [`${call.task}.bin`]: pointer(digit) });
    return writes("right", {})(call);
  };
  const c = cluster({
    files: { ...WORDS, ".gitattributes": "*.bin filter=lfs -text\n", "old.bin": pointer("1") },
    // These pointers have no real content, which an installed Git LFS would try to fetch.
    env: { GIT_CONFIG_NOSYSTEM: "1" },
    roles: { worker: (call) => adds({ copied: "1", fetched: "2", made: "3" }[call.task])(call) },
  });
  c.write({ [`.git/lfs/objects/22/22/${"2".repeat(64)}`]: "content" });
  await c.startWorker("one");
  const task = (id, ...needs) => addTask(id, { files: [`lib/${id}.js`, `${id}.bin`], needs });
  const { code, report } = await c.runRemote([task("copied"), task("fetched", "copied"), task("made", "fetched")]);

  expect([code, c.changed(report)]).toEqual([1, ["copied.bin", "fetched.bin", "lib/copied.js", "lib/fetched.js"]]);
  expect(JSON.stringify(report.blocker)).toMatch(/Git LFS.*made\.bin: lfs\/objects\/33\/33\/3{64}/);

  c.write({ [`.git/lfs/objects/33/33/${"3".repeat(64)}`]: "content" });
  const resumed = await c.gaffer("resume");
  expect([resumed.code, c.calls("worker").length], resumed.stderr).toEqual([0, 3]);
});
