import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { digestOf } from "../../src/workspace/manifests.js";
import { project, signal } from "../support/workspace.js";

const json = (value) => JSON.stringify(value, null, 2);
const logOf = (logDir) =>
  readdirSync(logDir)
    .map((name) => readFileSync(join(logDir, name), "utf8"))
    .join("");

test("a configured setup runs once, again for a changed manifest, and anew for a clean worktree", async () => {
  const { base, logDir, open, acquire, changed } = await project({ "go.mod": "module a\n", "a.txt": "a\n" });
  const workspace = open({ setup: "echo ran; echo spoilt > a.txt; echo x >> made" });
  const runs = () => logOf(logDir).match(/^ran$/gm).length;
  const first = await acquire(workspace);
  first.write({ "work.txt": "x" });
  expect(await first.tree.refresh(signal)).toEqual({ ok: true });
  expect([first.read("a.txt"), await changed(await first.tree.capture(base, "work"))]).toEqual(["a\n", ["work.txt"]]);
  await first.tree.release();

  const { tree, write, read } = await acquire(workspace);
  await tree.refresh(signal);
  expect([runs(), read("made")]).toEqual([1, "x\n"]);
  write({ "go.mod": "module b\n" });
  await tree.refresh(signal);
  expect([runs(), read("go.mod")]).toEqual([2, "module b\n"]);
  await tree.release();

  const clean = await acquire(workspace, "clean");
  await clean.tree.refresh(signal);
  await (await acquire(workspace, "read")).tree.refresh(signal);
  expect([runs(), clean.read("made")]).toEqual([3, "x\n"]);
});

test("a setup that fails or hangs says so, and is tried again", async () => {
  const { open, acquire } = await project();
  const failing = await acquire(open({ setup: "test -f tried || { touch tried; echo no network; exit 7; }" }));
  expect(await failing.tree.refresh(signal)).toEqual({
    ok: false,
    output: expect.stringMatching(/^no network[\s\S]*\(7\)/),
  });
  expect(await failing.tree.refresh(signal)).toEqual({ ok: true });
  const hanging = await acquire(open({ setup: "sleep 600", timeoutMs: 100 }));
  expect((await hanging.tree.refresh(signal)).output).toContain("ran out of time");
});

test("npm installs a new dependency, takes it back, and is not run for a script or a version", async () => {
  const manifest = { name: "app", version: "1.0.0" };
  const lock = json({ ...manifest, lockfileVersion: 3, packages: { "": manifest } });
  const { base, logDir, acquire, changed } = await project({
    ".gitignore": "node_modules\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
    "package.json": json(manifest),
    "package-lock.json": lock,
    "two/package.json": json({ name: "two", version: "1.0.0" }),
    "index.js": "",
  });
  const { tree, write, exists } = await acquire();
  write({ "package.json": json({ ...manifest, version: "2.0.0", scripts: { test: "true" } }) });
  expect([await tree.refresh(signal), exists(logDir), exists("node_modules")]).toEqual([{ ok: true }, false, false]);

  write({ "package.json": json({ ...manifest, dependencies: { two: "file:two" } }) });
  expect([await tree.refresh(signal), exists("node_modules/two")]).toEqual([{ ok: true }, true]);
  expect(await changed(await tree.capture(base, "work"))).toEqual(["package.json"]);
  await tree.refresh(signal);

  await tree.checkout(base);
  expect([await tree.refresh(signal), exists("node_modules/two")]).toEqual([{ ok: true }, false]);
  expect(logOf(logDir).match(/^\$ npm install/gm)).toHaveLength(2);
});

describe("a fresh clone", () => {
  const files = (scripts) => ({
    ".gitignore": "node_modules\ngenerated\n",
    ".npmrc": "offline=true\nupdate-notifier=false\n",
    "package.json": json({ name: "app", dependencies: { two: "file:two" }, scripts }),
    "two/package.json": json({ name: "two", version: "1.0.0" }),
    "two/index.js": "",
    "index.js": "",
  });

  test("is installed once, for every later worktree and run, and no agent spoils that", async () => {
    const { user, logDir, open, acquire } = await project(files({ postinstall: "echo made > generated" }));
    const workspace = open();
    const first = await acquire(workspace);
    expect(await first.tree.refresh(signal)).toEqual({ ok: true });
    first.write({ generated: "spoilt", "node_modules/two": null });
    const second = await acquire(workspace);
    await first.tree.release();
    for (const { tree, read } of [second, await acquire(open())]) {
      await tree.refresh(signal);
      expect([read("generated"), realpathSync(join(tree.path, "node_modules/two"))]).toEqual([
        "made\n",
        join(tree.path, "two"),
      ]);
    }
    expect([logOf(logDir).match(/^\$ npm install/gm).length, user.exists("node_modules")]).toEqual([1, false]);
  });

  test("has install scripts that see its history, and cannot reach the user's git config or hooks", async () => {
    const prepare =
      'git describe --tags > generated && git config core.hooksPath x && mkdir -p "$(git rev-parse --git-common-dir)/hooks/made"';
    const { user, acquire } = await project(files({ prepare }));
    user.git("tag", "v1.2.3");
    const before = user.read(".git/config");
    const { tree, read, git } = await acquire();
    expect([await tree.refresh(signal), read("generated")]).toEqual([{ ok: true }, "v1.2.3\n"]);
    expect([user.read(".git/config"), user.exists(".git/hooks/made")]).toEqual([before, false]);
    expect(git("config", "--default=", "core.hooksPath")).toBe("");
  });
});

describe("what counts as a change of dependencies", () => {
  const pyproject = '[project]\nversion = "1"\ndependencies = [\n  "a>=1",\n]\n[tool.ruff]\nline-length = 80\n';
  const locked = (own, other) => json({ version: own, packages: { "": { version: own }, "node_modules/a": other } });
  const uv = '[[package]]\nname = "me"\nversion = "1"\nsource = { editable = "." }\n[[package]]\nversion = "5"\n';

  test.each([
    ["package.json", '{"dependencies":{"a":"1","b":"1"}}', '\ufeff{ "dependencies": {"b":"1","a":"1"} }\r\n', false],
    ["package.json", "{}", '{"devDependencies":{"a":"1"}}', true],
    ["package.json", "{}", '{"overrides":{"a":"1"}}', true],
    ["package-lock.json", locked("1", "1"), locked("2", "1"), false],
    ["package-lock.json", locked("1", "1"), locked("1", "2"), true],
    ["pyproject.toml", pyproject, pyproject.replace('"1"', '"2"').replace("80", "99"), false],
    ["pyproject.toml", pyproject, pyproject.replace("a>=1", "a>=2"), true],
    ["pyproject.toml", pyproject, `${pyproject}[tool.poetry.group.dev.dependencies]\nb = "1"`, true],
    ["uv.lock", uv, uv.replace('"1"', '"2"'), false],
    ["uv.lock", uv, uv.replace('"5"', '"6"'), true],
    ["requirements.txt", "a==1\n", "# why\na==1  # pinned\r\n", false],
  ])("%s, case %#", (path, before, after, counts) => {
    expect(digestOf(path, before).dependencies !== digestOf(path, after).dependencies).toBe(counts);
  });
});
