import { expect, test } from "vitest";
import { site } from "./site.js";

test("a good commit goes live, a failed command changes nothing, and an unhealthy release is rolled back", async () => {
  const box = await site({ deploy: { monitoring: "test -f page.html" } });
  const deploy = () => box.gaffer("deploy", "staging", "--json");
  box.write({ "page.html": "uncommitted" });
  expect(await deploy()).toMatchObject({
    code: 0,
    report: {
      status: "DONE",
      deploy: {
        status: "success",
        url: box.url,
        commit: box.base,
        health: { state: "healthy" },
        monitoring: "confirmed",
      },
    },
  });
  expect(box.live()).toBe("one");

  box.commit({ "page.html": "unshippable" });
  expect(await deploy()).toMatchObject({
    code: 1,
    report: {
      deploy: { status: "failed" },
      blocker: { detail: expect.stringMatching(/upload was refused[\s\S]*still answers/) },
    },
  });

  box.commit({ "page.html": "broken" });
  const rolledBack = {
    code: 1,
    report: { status: "BLOCKED", deploy: { status: "rolled back", health: { detail: "HTTP 500" } } },
  };
  expect(await deploy()).toMatchObject(rolledBack);
  expect(await box.gaffer("resume", "--json")).toMatchObject(rolledBack);
  expect(box.deploys()).toEqual(["one", "unshippable", "broken", "one"]);
  expect(box.calls()).toEqual([]);
});

test("checks that fail on the commit stop the deploy, though they pass in the checkout", async () => {
  const box = await site({ files: { "page.html": "untested" } });
  box.write({ "page.html": "mended" });
  const { code, report } = await box.gaffer("deploy", "staging", "--yes", "--json");
  expect([code, report.deploy.begun, box.deploys()]).toEqual([1, false, []]);
  expect(report.blocker.detail).toContain("the checks fail");
});

test("production needs a bump, a changelog entry, a rollback plan and a word that --yes does not give", async () => {
  const box = await site({ files: { VERSION: "1.0.0\n" }, checks: [] });
  box.git("tag", "v1.0.0");
  box.commit({ "page.html": "two" });
  const refused = await box.gaffer("deploy", "--yes", "--json");
  const missing = refused.report.deploy.checklist.filter(({ state }) => state === "missing").map(({ item }) => item);
  expect([refused.code, missing]).toEqual([1, ["Version bump", "Changelog", "Rollback plan"]]);

  const approved = box.commit({ VERSION: "1.1.0\n", "CHANGELOG.md": "## [1.1.0]\n- Two\n" });
  const asked = await box.gaffer("deploy", "production", "--yes", "--rollback", "echo back", "--json");
  expect([asked.code, asked.report.question.text, box.deploys()]).toEqual([
    3,
    expect.stringContaining("1.0.0 to 1.1.0"),
    [],
  ]);
  expect(box.read(".gaffer/deploy/rollback-1.1.0.md")).toContain("echo back");

  box.commit({ "page.html": "later" });
  expect(await box.gaffer("answer", "approve", "--json")).toMatchObject({
    code: 0,
    report: {
      status: "DONE_WITH_CONCERNS",
      deploy: { status: "success", commit: approved, monitoring: "not confirmed" },
    },
  });
  expect(box.deploys()).toEqual(["two"]);
});

test("the checklist shows the address that the health check asks", async () => {
  const box = await site({ deploy: { health: "/up" } });
  const { report } = await box.gaffer("deploy", "staging", "--json");
  expect(report.deploy.checklist).toContainEqual({ item: "Health check", state: "ok", detail: `${box.url}/up` });
});

test("a staging script that an agent pointed at production is not run, even with --yes", async () => {
  const box = await site({ checks: [], deploy: { command: "node stage.cjs" } });
  box.commit({ "stage.cjs": 'process.argv.push("--prod");\nrequire("./ship.cjs");' });
  const { code, report } = await box.gaffer("deploy", "staging", "--yes", "--json");
  expect([code, report.deploy.begun, box.deploys()]).toEqual([1, false, []]);
  expect(report.blocker.detail).toMatch(/stage\.cjs names production[\s\S]*"production": false/);
});

test("after a crash it asks before it would deploy again", async () => {
  const box = await site({
    checks: [],
    files: { VERSION: "2.0.0", "page.html": "at 2.0.0" },
    deploy: { expect: "at {version}" },
  });
  const crash = await box.start(["deploy", "staging"], { env: { GAFFER_KILL_AT: "deploy ran#1" } }).done;
  expect(crash.signal).toBe("SIGKILL");
  expect(await box.gaffer("resume", "--json")).toMatchObject({
    code: 3,
    report: { question: { text: expect.stringContaining("cut off") } },
  });
  expect(await box.gaffer("answer", "check health", "--json")).toMatchObject({
    code: 0,
    report: { deploy: { status: "success" } },
  });
  expect(box.deploys()).toEqual(["at 2.0.0"]);
});

test("a command that only claims success is found out, and a rollback that mends nothing is no rollback", async () => {
  const server = `require("node:http").createServer((_, response) => response.end()).listen(0, "127.0.0.1", function () {
    require("node:fs").writeFileSync("port", String(this.address().port));
  });`;
  const command =
    'node server.cjs & until test -s port; do sleep 0.1; done; echo "Deployed to http://127.0.0.1:$(cat port)."';
  const box = await site({
    checks: [],
    files: { "server.cjs": server },
    deploy: { command, url: undefined, rollback: "true", production: false },
  });
  const { code, report } = await box.gaffer("deploy", "staging", "--json");
  expect([code, report.deploy.status]).toEqual([1, "failed"]);
  expect(report.blocker.detail).toMatch(/ECONNREFUSED[\s\S]*service manager[\s\S]*It needs you now/);
});
