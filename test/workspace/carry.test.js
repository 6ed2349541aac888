import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  realpathSync,
  symlinkSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { relocateText } from "../../src/workspace/relocate.js";
import { scratch, writeFiles } from "../support/repo.js";
import { project, setEnv } from "../support/workspace.js";

const IGNORE = "node_modules/\n.env*\ndist\nvendor\n.pnp.*\n.yarn/*\n*.egg-info\n_version.py\n";
const SITE = "lib/python3.12/site-packages";
const filled = (paths) => Object.fromEntries(paths.map((path) => [path, "x"]));

function link(folder, path, target) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  symlinkSync(target, join(folder, path));
}

test("what a project needs is carried for work, and nothing for reading", async () => {
  const { user, open, acquire } = await project({
    ".gitignore": `${IGNORE}local.json\ngenerated\n*.log\ntarget\n.idea\ndata\n`,
    "package.json": '{ "scripts": { "build": "tsc" } }',
    "Cargo.toml": "",
    "p/a/i.js": "",
    "src/m/__init__.py": "",
  });
  const needed = [
    ...["node_modules/x/i.js", "p/a/node_modules/y/i.js", ".env", "conf/.env.test", "vendor/v", ".pnp.cjs"],
    ...[".yarn/install-state.gz", "src/m.egg-info/PKG-INFO", "src/m/_version.py", ".venv/pyvenv.cfg"],
    ...["settings/local.json", "src/generated/api.js"],
  ];
  const others = ["dist/out.js", "notes.txt", "debug.log", "target/debug/app", ".idea/x", "data/huge"];
  user.write({ ...filled([...needed, ...others]), ".venv/.gitignore": "*" });
  truncateSync(join(user.dir, "data/huge"), 300 << 20);
  const workspace = open();
  expect([...needed, ...others].filter((await acquire(workspace)).exists)).toEqual(needed);
  expect(needed.filter((await acquire(workspace, "read")).exists)).toEqual([]);
});

test("a new file beside a carried one is still the agent's work", async () => {
  const { user, base, acquire, changed } = await project({ ".gitignore": "local.json\n" });
  user.write({ "settings/local.json": "{}" });
  const { tree, write } = await acquire();
  write({ "settings/shared.json": "{}" });
  expect(await changed(await tree.capture(base, "work"))).toEqual(["settings/shared.json"]);
});

test("`carry` replaces the default, and stays inside the repo", async () => {
  const { user, open, acquire } = await project({ ".gitignore": IGNORE, "p/a/i.js": "" });
  const named = ["dist/gen/x", "dist/deep/a.wasm", "p/a/.env", "local [1].json"];
  const others = ["dist/other", "node_modules/x/a.wasm", ".env"];
  user.write(filled([...named, ...others]));
  const carry = ["./dist\\gen/", "**/*.wasm", "p/*/.env", "local [1].json", "absent", "p/a/i.js"];
  expect([...named, ...others].filter((await acquire(open({ carry }))).exists)).toEqual(named);
  for (const path of ["../x", "/etc", "~/.ssh", "a/../../x"]) expect(() => open({ carry: [path] })).toThrow("outside");
});

test("carried files are never captured or cleaned away, whatever .gitignore says", async () => {
  const { user, base, acquire, changed } = await project({ ".gitignore": IGNORE });
  user.write({ ".env": "KEY=1", "vendor/v": "x" });
  const { tree, write, git, read } = await acquire();
  write({ ".gitignore": "!.env\n" });
  git("add", "-A");
  const candidate = await tree.capture(base, "work");
  expect(await changed(candidate)).toEqual([".gitignore"]);
  await tree.checkout(base);
  await tree.checkout(candidate);
  expect([read(".env"), read("vendor/v")]).toEqual(["KEY=1", "x"]);
});

test("no write reaches the user's copies, by a link or otherwise", async () => {
  const { user, acquire } = await project({ ".gitignore": IGNORE, "p/a/i.js": "a" });
  const [store, alias] = [scratch(), join(scratch(), "alias")];
  writeFiles(store, { "x/i.js": "x", env: "x" });
  symlinkSync(user.dir, alias);
  link(user.dir, "node_modules", store);
  link(user.dir, ".env", join(store, "env"));
  link(store, "absolute", join(user.dir, "p/a"));
  link(store, "aliased", join(alias, "p/a"));
  link(store, "inner", join(store, "x"));
  link(store, "tool", process.execPath);
  link(user.dir, "p/a/node_modules/relative", "..");
  const { tree, write, read } = await acquire();
  const packages = ["node_modules/absolute", "node_modules/aliased", "p/a/node_modules/relative"];
  for (const path of packages) expect(realpathSync(join(tree.path, path))).toBe(join(tree.path, "p/a"));
  write({ ".env": "new", "node_modules/inner/i.js": "new" });
  expect([read("node_modules/x/i.js"), user.read("node_modules/x/i.js"), user.read(".env")]).toEqual(["new", "x", "x"]);
  expect(readlinkSync(join(tree.path, "node_modules/tool"))).toBe(process.execPath);
});

test.each(["clean", "another run"])("%s gets pristine files, and only what differs is copied", async (next) => {
  const { user, open, acquire } = await project({ ".gitignore": IGNORE });
  const names = ["same", "edited", "removed", "theirs", "dropped", "mode", "folder/x"];
  user.write({ ...filled(names.map((name) => `node_modules/${name}`)), "node_modules/big": Buffer.alloc(17 << 20, 1) });
  utimesSync(join(user.dir, "node_modules/edited"), 1000, 1000);
  await sleep(50);
  const workspace = open();
  const first = await acquire(workspace);
  const at = (name) => join(first.tree.path, "node_modules", name);
  const untouched = () => ["same", "big"].map((name) => lstatSync(at(name)).ctimeMs);
  const before = untouched();
  first.write({ "node_modules/edited": "y", "node_modules/removed": null, "node_modules/extra/x": "", "dist/x": "" });
  first.write({ "node_modules/folder": null, ".env": "the agent's" });
  link(first.tree.path, "node_modules/folder", join(user.dir, "node_modules"));
  utimesSync(at("edited"), 1000, 1000);
  chmodSync(at("mode"), 0o755);
  chmodSync(at("extra"), 0o500);
  user.write({ "node_modules/theirs": "y", "node_modules/dropped": null });
  await first.tree.release();

  const again = await acquire(workspace);
  expect([again.tree.path, again.read("node_modules/edited")]).toEqual([first.tree.path, "y"]);
  await again.tree.release();

  const { tree, sh, exists } = await (next === "clean" ? acquire(workspace, "clean") : acquire(open()));
  expect(tree.path).toBe(first.tree.path);
  expect(sh(`diff -r node_modules "${user.dir}/node_modules" || echo differs`)).toBe("");
  expect([exists("dist"), exists(".env"), lstatSync(at("mode")).mode & 0o111]).toEqual([false, false, 0]);
  expect(untouched()).toEqual(before);
});

test("a venv and package shims name the worktree", async () => {
  const { user, acquire } = await project({ ".gitignore": `${IGNORE}.venv\n`, "src/m.py": "" });
  const files = (root) => ({
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    ".venv/bin/activate": `VIRTUAL_ENV="${root}/.venv"\n`,
    [`.venv/${SITE}/__editable__.m.pth`]: `${root}/src\n${user.dir}-other/src\n${root}`,
    [`.venv/${SITE}/__editable___m_finder.py`]: `MAPPING = {'m': '${root}/src/m'}\n`,
    [`.venv/${SITE}/m-1.dist-info/RECORD`]: `${root}/.venv/${SITE}/m.pth,sha256=x,9\n`,
    [`.venv/${SITE}/m.egg-link`]: `${root}\n.`,
    [`.venv/${SITE}/plain.py`]: `PLACE = "${user.dir}"\n`,
    "node_modules/.bin/tool": `export NODE_PATH="${root}/node_modules/.pnpm:${root}/node_modules"\n`,
  });
  user.write(files(user.dir));
  const tools = join(user.dir, "dist/bin");
  setEnv({ PATH: `${user.dir}/node_modules/.bin:${tools}:${process.env.PATH}`, PYTHONPATH: `${user.dir}/src:/lib` });
  const { tree, read } = await acquire();
  for (const [path, text] of Object.entries(files(tree.path))) expect(read(path)).toBe(text);
  const own = [".venv/bin", "node_modules/.bin", "dist/bin"].map((path) => join(tree.path, path));
  expect(tree.env.PATH.split(":").slice(0, 4)).toEqual([...own, tools]);
  expect(tree.env).toMatchObject({ VIRTUAL_ENV: join(tree.path, ".venv"), PYTHONPATH: `${tree.path}/src:/lib` });
});

test("a script's first line is moved, by way of sh where the new path has a space", () => {
  const script = "#!/repo/.venv/bin/python3\nimport m\n";
  expect(relocateText(script, [["/repo", "/new"]])).toBe("#!/new/.venv/bin/python3\nimport m\n");
  expect(relocateText(script, [["/repo", "/a b"]])).toBe(
    `#!/bin/sh\n'''exec' "/a b/.venv/bin/python3" "$0" "$@"\n' '''\nimport m\n`,
  );
  expect(relocateText('"file:///repo" "/repo" "/x/repo"', [["/repo", "/a b"]])).toBe(
    '"file:///a%20b" "/a b" "/x/repo"',
  );
});

test("an editable install in a venv outside the repo is overtaken by PYTHONPATH", async () => {
  const { user, acquire } = await project();
  const venv = scratch();
  writeFiles(join(venv, SITE), {
    "a.pth": `import os\n${user.dir}/src\n/elsewhere\n`,
    "__editable___b_finder.py": `MAPPING = {'b': '${user.dir}/lib/b', 'c.d': '${user.dir}/c/d'}`,
  });
  setEnv({ VIRTUAL_ENV: venv, PYTHONPATH: "" });
  const { tree } = await acquire();
  expect(tree.env.PYTHONPATH.split(":").sort()).toEqual([tree.path, `${tree.path}/lib`, `${tree.path}/src`]);
});
