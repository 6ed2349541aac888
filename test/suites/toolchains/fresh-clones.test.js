// Fresh clones with no config, installed by the real package managers. gaffer has to fetch those that the machine lacks.
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../../support/project.js";

const json = JSON.stringify;
const python = (folder, pyproject) => ({
  ".gitignore": ".venv\n*.egg-info\n",
  [`${folder}pyproject.toml`]: `[build-system]\nrequires = ["flit_core"]\nbuild-backend = "flit_core.buildapi"\n[project]\nname = "sums"\nversion = "1"\ndescription = ""\nrequires-python = ">=3.10"\n${pyproject}`,
  [`${folder}src/sums/__init__.py`]: "def add(a, b):\n    return a + b\n",
  [`${folder}tests/test_add.py`]: "import idna\nfrom sums import add\n\ndef test_add():\n    assert add(1, 2) == 3\n",
});
const GROUP = '[dependency-groups]\ntests = ["pytest", "idna"]\n';

const CASES = {
  "pip, with a dependency group, in a subfolder": ["api/src/sums/__init__.py", python("api/", GROUP)],
  uv: ["src/sums/__init__.py", { ...python("", GROUP), "uv.lock": 'version = 1\nrequires-python = ">=3.10"\n' }],
  "a pnpm workspace whose tests import a sibling's build": [
    "packages/sums/src/index.js",
    {
      ".gitignore": "node_modules\ndist\n",
      "package.json": json({ private: true, scripts: { test: "pnpm -r test" } }),
      "pnpm-workspace.yaml": "packages:\n  - packages/*\n",
      "packages/sums/package.json": json({
        name: "sums",
        main: "dist/index.js",
        scripts: { build: "mkdir -p dist && cp src/* dist" },
      }),
      "packages/sums/src/index.js": "exports.add = (a, b) => a + b;\n",
      "packages/app/package.json": json({
        name: "app",
        dependencies: { sums: "workspace:*" },
        scripts: { test: "node --test" },
      }),
      "packages/app/add.test.js":
        'require("node:test")("adds", () => require("node:assert").equal(require("sums").add(1, 2), 3));\n',
    },
  ],
  "Cargo, with a target folder that all checkouts share": [
    "src/lib.rs",
    {
      ".gitignore": "target\nCargo.lock\n",
      "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n",
    },
  ],
};

test.each(Object.entries(CASES))("%s", { timeout: 600_000 }, async (_, [file, files]) => {
  const { VIRTUAL_ENV, XDG_CONFIG_HOME, GAFFER_HOME, HOME, ...machine } = process.env;
  const env = { RUSTUP_HOME: join(homedir(), ".rustup"), PYENV_ROOT: join(homedir(), ".pyenv"), ...machine };
  let sum;
  const worker = (call) => call.write({ [file]: files[file].replace("a + b", sum) });
  const box = project({
    files,
    env,
    config: { limits: { repairs: 0, debugLoops: 0, replans: 0, pivots: 0 } },
    roles: { worker },
  });
  box.env.CARGO_TARGET_DIR = join(box.home, "target");
  const run = (text) => {
    sum = text;
    return box.runPlan([{ id: "tidy", goal: "Tidy up", files: [file] }]);
  };
  const broken = await run("a - b");
  expect(broken.report?.rejections, broken.stderr).toMatchObject([{ gate: "checks" }]);
  const honest = await run("b + a");
  expect(honest.report, honest.stderr).toMatchObject({ status: "DONE", tests: { passed: 1, total: 1 } });
  expect(box.git("status", "--porcelain", "--ignored", "--", ".", ":!.gaffer")).toBe("");
});
