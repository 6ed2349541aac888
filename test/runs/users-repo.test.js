// What git alone keeps from an agent, and what ends with gaffer. Neither needs a sandbox.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isAlive } from "../../src/system/process/identity.js";
import { project } from "../support/project.js";
import { scratch, until, writeFiles } from "../support/repo.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

test("a worker's stash, refs, config and hooks are its own, and it sees the user's history and identity", async () => {
  let seen;
  const worker = (call) => {
    const sh = (line) => call.sh(`export HOME='${repo.home}'; ${line}`);
    seen = sh("git stash list; git describe; git log -1 --format=%s main; git config user.signingKey");
    seen += sh("git config --local remote.origin.url; git symbolic-ref refs/remotes/origin/HEAD");
    sh("git stash; git stash pop || true; git stash clear; git tag -d v1; git branch -f main HEAD; git branch -D mine");
    sh(
      "git config user.name Other; git config core.hooksPath x; echo 'exit 1' >$(git rev-parse --git-dir)/hooks/pre-commit",
    );
    writes("right")(call);
    sh("git checkout -qb work; git add -A; git commit -qm Work; git gc -q --prune=now");
  };
  const repo = project({ files: WORDS, config: { sandbox: "off" }, roles: { worker } });
  writeFiles(repo.home, {
    ".gitconfig": `[includeIf "gitdir:${repo.dir}/"]\n\tpath = work.config\n`,
    "work.config": "[user]\n\tsigningKey = for work\n",
  });
  repo.git("tag", "-am", "One", "v1");
  repo.git("branch", "mine");
  repo.git("config", "remote.origin.url", 'a "b" \\c');
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main");
  repo.write({ "lib/words.js": "// unfinished\n" });
  repo.git("stash");
  const state = () => [
    repo.git("for-each-ref").replace(/^.*gaffer.*\n/gm, ""),
    repo.read(".git/config"),
    repo.git("stash", "show", "-p"),
  ];
  const before = state();

  const { report } = await repo.runPlan([addTask("one")]);
  expect([report.status, repo.changed(report), seen]).toEqual([
    "DONE",
    ["lib/one.js"],
    'v1\nStart\nfor work\na "b" \\c\nrefs/remotes/origin/main\n',
  ]);
  expect([state(), repo.exists(".git/hooks/pre-commit")]).toEqual([before, false]);
  expect(repo.git("log", "-1", "--format=%an", report.branch)).toBe("Test");
  repo.git("fsck", "--connectivity-only");
});

test.each(["agent", "check", "install"])("when gaffer is killed, so is its %s with its daemon", async (who) => {
  const pids = join(scratch(), "pids");
  writeFiles(".", { [pids]: "" });
  const stays = `trap '' TERM; (setsid sleep 600 & echo $! >>${pids}); echo $$ >>${pids}; sleep 600`;
  const config = {
    agent: { agent: "stays", agents: { stays: { command: ["sh", "-c", stays] } } },
    check: { checks: [stays] },
    install: { setup: stays },
  }[who];
  const run = project({ files: WORDS, config }).startPlan([addTask("one")]);
  const started = () => readFileSync(pids, "utf8").split("\n").filter(Boolean).map(Number);
  await until(() => started().length === 2, "both processes");
  const living = () => started().filter((pid) => isAlive({ pid, start: 0 }));
  expect(living()).toHaveLength(2);
  run.child.kill("SIGKILL");
  await until(() => living().length === 0, "them to end");
});

test("a worker's `git config --global` stays its own, and it still has the user's", async () => {
  const seen = join(scratch(), "seen");
  const worker = `read -r _; git config --global a.b c; git config a.b >${seen}; git config x.y >>${seen}`;
  const config = {
    sandbox: "off",
    limits: NO_LADDER,
    agent: "own",
    agents: { own: { command: ["sh", "-c", worker] } },
  };
  const repo = project({ files: WORDS, config });
  writeFiles(repo.home, { ".gitconfig": "[x]\ny = z\n" });
  await repo.runPlan([addTask("one")]);
  expect([readFileSync(seen, "utf8"), repo.read("../home/.gitconfig")]).toEqual(["c\nz\n", "[x]\ny = z\n"]);
});
