// A real full disk: a small tmpfs, which only this suite's own namespaces may mount.
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { siteFor } from "../../crash/fixture.js";
import { SCENARIOS, task, writes } from "../../crash/scenarios.js";
import { reference, seeded, survives } from "../../crash/support.js";

const onSmallDisk = (disk, scenario) => ({
  ...scenario,
  setUp: (site) => execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", site.path(disk)]),
  tearDown: (site) => execFileSync("umount", ["--lazy", site.path(disk)]),
});
const filler = (disk) => `${disk === "repo" ? "repo/.git" : disk}/filler`;
const fill = (site, disk) => spawnSync("sh", ["-c", 'cat /dev/zero > "$0"', site.path(filler(disk))]);
const makeRoom = (site, disk) => rmSync(site.path(filler(disk)), { force: true });
const fillsOnce = (disk) => `[ -e "$SITE/filled" ] || { : > "$SITE/filled"; cat /dev/zero > "$SITE/${filler(disk)}"; }`;

let ref;

describe.each([
  ["the repo's disk", "repo"],
  ["GAFFER_HOME", "state"],
])("%s fills up", (_, disk) => {
  const copies = `cp lib/b.txt "$SITE/${filler(disk)}.copy"`;
  test.each([
    [
      "before a worker has written",
      [task("b")],
      { role: "worker", task: "b", sh: [fillsOnce(disk), "echo right > lib/b.txt"] },
    ],
    ["after a worker has written", [task("b")], writes("b", "right", { sh: fillsOnce(disk) })],
    ["under a check", [task("b", { checks: [`sh -c '${fillsOnce(disk)}; ${copies}'`] })], writes("b", "right")],
  ])("%s: no rejection, nothing accepted is lost, and it resumes", async (_, tasks, rule) => {
    // The sandbox would keep the command from filling that disk.
    const config = { workers: 1, sandbox: "off" };
    const scenario = { plan: [task("a"), ...tasks], rules: [writes("a", "right"), rule], config };
    const site = siteFor(onSmallDisk(disk, scenario));
    const stopped = await site.run().done;
    expect(stopped.code).not.toBe(0);
    expect(stopped.stdout + stopped.stderr).toMatch(/Free some disk space/);
    const accepted = site.repo.git("rev-parse", "gaffer/feat/add-words");
    expect(site.repo.git("show", `${accepted}:lib/a.txt`)).toBe("right");
    expect((await site.gaffer("clean")).code, "clean works on a full disk").toBe(0);

    makeRoom(site, disk);
    const { code, report } = await site.gaffer("resume");
    expect([code, report.rejections, report.tasks.map(({ attempts }) => attempts)]).toEqual([0, [], [1, 1]]);
    expect(site.repo.git("rev-parse", `${report.branch}~1`)).toBe(accepted);
    expect(site.repo.git("show", `${report.branch}:lib/b.txt`)).toBe("right");
  });

  test("again and again, at random moments: the run ends as if it never had", async () => {
    ref ??= await reference(SCENARIOS.goal);
    const random = seeded(11);
    let fills = 0;
    await survives({ ...ref, scenario: onSmallDisk(disk, ref.scenario) }, (site) => {
      makeRoom(site, disk);
      const strike = () => {
        fills++;
        fill(site, disk);
      };
      return fills < 10 ? { after: { points: 10 + Math.floor(random() * 40), ms: 0 }, strike } : {};
    });
    expect(fills).toBeGreaterThan(3);
  }, 600_000);
});

test("earlier work that does not fit into its worktree waits for room, and is not dropped as a conflict", async () => {
  const rules = [
    writes("a", "right", { purpose: "fix" }),
    writes("a", "wrong", { sh: "yes | head -c 4000000 > lib/long.txt" }),
  ];
  const site = siteFor(onSmallDisk("state", { plan: [task("a", { files: ["lib/*.txt"] })], rules }));
  await site.runUntil("after attempt.rejected#1");
  for (const { path } of site.worktrees()) rmSync(join(path, "lib/long.txt"), { force: true });
  fill(site, "state");
  truncateSync(site.path(filler("state")), statSync(site.path(filler("state"))).size - 2_000_000);
  const stopped = await site.gaffer("resume");
  expect(stopped.stdout).toMatch(/Free some disk space/);

  makeRoom(site, "state");
  const { code, report } = await site.gaffer("resume");
  expect([code, report.rejections.length]).toEqual([0, 1]);
  expect(site.repo.git("cat-file", "-s", `${report.branch}:lib/long.txt`)).toBe("4000000");
});

test("clean frees worktrees from a GAFFER_HOME that has not a byte left", async () => {
  const site = siteFor(onSmallDisk("state", { plan: [task("a")], rules: [writes("a", "right")] }));
  await site.run().done;
  fill(site, "state");
  expect((await site.gaffer("clean")).report).toMatchObject({ worktrees: 1 });
});
