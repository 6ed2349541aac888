import { expect, test } from "vitest";
import { MATH, manifest, shop } from "./shop.js";

const about = ({ findings }) => findings.map(({ rule, file, line }) => `${rule} ${file}${line ? `:${line}` : ""}`);

test("a new import of a file that is not there warns, though no check loads it", async () => {
  const box = shop({ files: { "src/cli.js": "console.log(1);\n", "src/nope.test.js": "" } });
  box.write({
    "src/cli.js": 'console.log(1);\nrequire("./nope");\n',
    "src/page.ts": 'export { a } from "../lib/a.js";\nimport "./page.css";\nawait import("./late.js");\n',
    "tool/main.py": "from .nope import a\nfrom . import absent\n",
    "tool/__init__.py": "",
    "tool/main.rb": 'require_relative "lib/nope"\n',
    "tool/main.php": "<?php\nrequire_once __DIR__ . '/lib/nope.php';\n",
    "tool/main.c": '#include "../include/nope.h"\n',
    "tool/main.rs": "mod nope;\n",
  });
  const report = await box.check();
  expect(report.verdict).toBe("WARN");
  expect(about(report)).toEqual(
    [
      ...["src/cli.js:2", "src/page.ts:1", "src/page.ts:2", "src/page.ts:3", "tool/main.c:1", "tool/main.php:2"],
      ...["tool/main.py:1", "tool/main.py:2", "tool/main.rb:1", "tool/main.rs:1"],
    ].map((place) => `missing ${place}`),
  );
  expect(report.findings[0].message).toBe("src/cli.js imports `./nope`, and there is no such file.");
});

test("an import that is answered in another way, or may fail, is no finding", async () => {
  const box = shop({
    files: {
      ...manifest({ test: "node --test", prepack: "node stamp.js > src/version.js" }),
      ".gitignore": "src/local.ts\n",
      "src/old.js": 'require("./never");\n',
      "src/moved.js": 'require("./never");\n',
    },
    config: { checks: ["echo > src/made.js", "npm test"] },
  });
  box.git("rm", "-q", "src/moved.js");
  const specifiers = [
    ...["./typed.js", "./data", "./data.json?raw", "./Card", "./native", "./inner", "./$types", "@/alias", "left-pad"],
    ...["./local.js", "./version.js", "./made.js", "../dist/a.js", "./__generated__/q", "../../beside/a.js"],
  ];
  box.write({
    "src/old.js": 'require("./never");\nconsole.log(1);\n',
    "src/deep/moved.js": 'require("./never");\n',
    "src/page.ts": specifiers.map((each) => `import "${each}";\n`).join(""),
    "src/optional.js": `// require("./a");
      try { require("./b"); } catch {}
      if (existsSync("c.js")) require("./c.js");
      import("./d.js").catch(() => {});
      console.log('require("./e")');\n`,
    ...Object.fromEntries(
      ["typed.ts", "data.json", "Card.vue", "native.ios.js", "inner/package.json"].map((name) => [`src/${name}`, "{}"]),
    ),
    "templates/app/main.js": 'require("./settings.js");\n',
    "tool/__init__.py": '__version__ = "1"\n',
    "__init__.py": "NAME = 1\n",
    "addon.py": "from . import NAME\n",
    "stubs/__init__.pyi": "class Table: ...\n",
    "stubs/schema.pyi": "from . import Table\n",
    "tool/fast.pyx": "",
    "tool/space/a.py": "",
    "tool/main.py": `from . import __version__, fast
from .space import a
from .shop_pb2 import Cart
import requests
try:
    from .speedups import b
except ImportError:
    pass\n`,
    "tool/main.rb": 'require "json"\nbegin\n  require_relative "nope"\nrescue LoadError\nend\n',
    "tool/main.php": "<?php\nrequire __DIR__ . '/../vendor/autoload.php';\n",
    "tool/config.h.in": "",
    "tool/main.c": '#include "zlib.h"\n#include "./config.h"\n',
    "tool/main.rs": '#[path = "b.rs"]\nmod a;\nmod b;\nmod c {}\n',
    "tool/b.rs": "",
  });
  expect(about(await box.check())).toEqual([]);
});

test("a rule that ignores all compiled files does not excuse a missing source", async () => {
  const box = shop({ files: { ".gitignore": "web/**/*.js\n*.d.ts\n" } });
  box.write({ "web/page.ts": 'import "./nope.js";\n' });
  expect(about(await box.check())).toEqual(["missing web/page.ts:1"]);
});

test("deleting a file that an untouched file imports warns", async () => {
  const gone = {
    "src/util/index.js": "",
    "src/aliased.ts": "",
    "src/look.css": "",
    "tool/util.py": "",
    "lib/util.rb": "",
    "lib/Util.php": "<?php\nnamespace App;\nclass Util {}\n",
    "lib/util.h": "",
    "lib/util.rs": "",
    "src/ported.js": "",
  };
  const box = shop({
    files: {
      ...gone,
      "tsconfig.json": JSON.stringify({ compilerOptions: { paths: { "@/*": ["src/*"] } } }),
      "src/cli.ts": 'import "./util";\nimport "@/aliased";\nimport "./look.css";\nimport "./ported.js";\n',
      "src/util/other.js": "",
      "tool/__init__.py": "",
      "tool/main.py": "from tool import util\n",
      "lib/main.rb": 'require "util"\n',
      "lib/main.php": "<?php\nuse App\\Util;\n",
      "lib/main.c": '#include "util.h"\n',
      "lib/main.rs": "mod util;\n",
    },
  });
  box.git("rm", "-q", ...Object.keys(gone));
  box.write({ "src/ported.ts": "", "lib/main.php": "<?php\nuse App\\Util;\nnew Util();\n" });
  const report = await box.check();
  expect(about(report)).toEqual(
    [
      ...["lib/main.c:1", "lib/main.php:2", "lib/main.rb:1", "lib/main.rs:1"],
      ...["src/cli.ts:1", "src/cli.ts:2", "src/cli.ts:3", "tool/main.py:1"],
    ].map((place) => `missing ${place}`),
  );
  expect(report.findings[0].message).toBe("lib/main.c imports lib/util.h, which the change deletes.");
});

test("a copy of a library may give way to the library", async () => {
  const box = shop({
    files: { "six.py": "", "tool.py": "import six\n" },
    config: { checks: ["npm test"], setup: ":" },
  });
  box.git("rm", "-q", "six.py");
  box.write({ "requirements.txt": "six\n" });
  expect(about(await box.check())).toEqual([]);
});

test("a missing file is not told twice, beside a broken test or a lost export", async () => {
  const user = 'const { a } = require("./util.js");\na();\n';
  const box = shop({ files: { "src/util.js": "exports.a = () => 1;\n", "src/cli.js": user } });
  box.git("rm", "-q", "src/util.js");
  expect((await box.check()).found).toEqual(["warn breaking"]);
  box.write({ "src/math.js": `${MATH}require("./nope.js");\n` });
  expect((await box.check()).found).not.toContain("warn missing");
});

test("an ignored file in gen/ is named, unless something in the repository makes it", async () => {
  const box = shop({ files: { ".gitignore": "gen/\n" } });
  box.write({ "gen/limit.js": "exports.limit = 1;\n", "src/math.js": `${MATH}require("../gen/limit.js");\n` });
  expect(about(await box.check())).toEqual(["ignored gen/limit.js"]);
  box.write({ "gen/limit.js": "// Generated by a tool.\nexports.limit = 1;\n" });
  expect(about(await box.check())).toEqual([]);
  box.write({ "gen/limit.js": "exports.limit = 2;\n", "buf.yaml": "out: gen\n" });
  expect(about(await box.check())).toEqual([]);
});

const empty = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const importing = (...specifiers) => specifiers.map((each) => `import "${each}";\n`).join("");
const lines = (file, ...numbers) => numbers.map((line) => `missing ${file}:${line}`);

/** The findings of a change. A file that is `null` is deleted. */
async function findingsOf(files, change) {
  const box = shop({ files, config: { checks: ["npm test"], setup: ":", evidence: "off" } });
  for (const [path, text] of Object.entries(change))
    text === null ? box.git("rm", "-q", path) : box.write({ [path]: text });
  return about(await box.check());
}

test("a file that only shares the name does not answer an import", async () => {
  const files = empty(
    ...["db.sql", "user.service.ts", "config.example.js", "data.json", "api.py", "k/index.js", "c.cjs", "m.ts"],
    ...["Button.scss", "pkg/__init__.py", "pkg/settings.yaml"],
  );
  const change = {
    "n.js": `${importing("./db.js", "./user", "./config.js", "./data.js", "./api.js", "./k.js", "./c.js", "./m.mjs")}import B from "./Button";\n`,
    "pkg/n.py": "from .settings import a\n",
  };
  expect(await findingsOf(files, change)).toEqual([...lines("n.js", 1, 2, 3, 4, 5, 6, 7, 8, 9), "missing pkg/n.py:1"]);
});

test("only a new file stands in for a deleted one", async () => {
  const gone = ["db.js", "data.js", "typed.js", "k.js", "Card.js", "pkg/stubbed.py", "pkg/v.py"];
  const files = {
    ...empty(...gone, "db.sql", "data.json", "typed.d.ts", "pkg/__init__.py", "pkg/stubbed.pyi"),
    "n.js": importing("./db.js", "./data", "./typed.js", "./k.js", "./Card"),
    "n.py": "import pkg.stubbed\nimport pkg.v\nfrom pkg import v\n",
  };
  const change = {
    ...Object.fromEntries(gone.map((path) => [path, null])),
    ...empty("k/index.js", "Card.vue", "pkg/v.pyx"),
  };
  expect(await findingsOf(files, change)).toEqual([...lines("n.js", 1, 2, 3, 4), "missing n.py:1"]);
});

test("a namespace package or the standard library answers for a deleted file", async () => {
  const gone = ["pkg/sub/__init__.py", "tomllib.py", "lib/json.rb", "compat/stdbool.h", "email/sender.py"];
  const files = {
    ...empty(...gone, "pkg/__init__.py", "pkg/sub/a.py", "email/__init__.py"),
    "n.py": "from pkg.sub import a\nimport tomllib\nimport email.sender\n",
    "lib/n.rb": 'require "json"\n',
    "n.c": '#include "stdbool.h"\n',
  };
  expect(await findingsOf(files, Object.fromEntries(gone.map((path) => [path, null])))).toEqual(["missing n.py:3"]);
});

test("what a bundler finds or a build makes is not missing", async () => {
  const files = {
    ...empty(
      "shared/msg.ts",
      "src/i@2x.png",
      "src/post.mdx",
      "src/st.scss",
      "src/Foo.res",
      "src/m.d.mts",
      "c/parser.y",
    ),
    "tsconfig.json": '{"compilerOptions":{"rootDirs":["src","shared"]}}',
    "pkg/__init__.py": "",
    "CMakeLists.txt": "pybind11_add_module(_core ext.c)\n",
    "meson.build": "py.extension_module('_mes', 'ext.c')\n",
    "ext/x/extconf.rb": 'create_makefile("x/x_ext")\n',
    "configure.ac": "AC_CONFIG_HEADERS([config.h])\n",
  };
  const change = {
    "src/n.ts": `${importing("./msg", "./i.png", "./post", "./st", "./Foo.res.js", "./Foo.bs.js", "./m.mjs")}import("./opt.js").then(ok, fail);\n`,
    "pkg/n.py":
      "from ._core import c\nfrom ._mes import m\nfrom . import _core, __name__, __path__, __file__, __doc__\n",
    "lib/x.rb": 'require_relative "x/x_ext"\nrequire_relative "x/x_ext.so"\n',
    "c/a.c": '#include "../config.h"\n#include "./parser.tab.h"\n',
  };
  expect(await findingsOf(files, change)).toEqual([]);
});

test("only a guard against the file's absence excuses an import", async () => {
  const change = {
    "n.js": `if (existing) require("./a.js");
      try { f(); } catch { require("./b.js"); }
      if (existsSync("c.js")) require("./c.js"); else require("./d.js");
      import("./e.js").then(ok);\n`,
    "n.py":
      "try:\n  from .a import a\nexcept KeyError:\n  pass\nwith suppress(KeyError):\n  from .b import b\ntry:\n  from .c import c\nexcept:\n  pass\n",
    "n.rb": 'begin\n  require_relative "a"\nrescue KeyError\nend\n',
  };
  expect(await findingsOf({}, change)).toEqual([
    ...lines("n.js", 1, 2, 3, 4),
    ...lines("n.py", 2, 6),
    "missing n.rb:2",
  ]);
});

test("a manifest that offers or runs a file does not make it, and a package must have what is asked of it", async () => {
  const files = {
    "package.json": JSON.stringify({ main: "src/api.js", scripts: { test: "node --test", start: "node src/cli.js" } }),
    ...empty("pkg/__init__.py", "pkg/sub/__init__.py", "pkg/sub/a.py", "pkg/fast.pyx"),
  };
  const change = {
    "src/n.js": importing("./api.js", "./cli.js"),
    "pkg/six.py": "",
    "pkg/m.py": "from .six.moves.urllib import parse\n",
    "pkg/n.py": "from .sub import nope\nfrom .sub import a\nfrom .fast import f\n",
  };
  expect(await findingsOf(files, change)).toEqual(["missing pkg/n.py:1", ...lines("src/n.js", 1, 2)]);
});

test("a deleted file is missed through inherited paths and a workspace's subpath", async () => {
  const files = {
    ...empty("packages/a/src/used.js", "src/zed.ts"),
    "packages/a/package.json": '{"name":"@x/a"}',
    "config/base.json": '{"compilerOptions":{"paths":{"@/*":["../src/*"]}}}',
    "tsconfig.json": '{"extends":"./config/base"}',
    "src/n.ts": importing("@/zed", "@x/a/src/used.js"),
  };
  const change = { "packages/a/src/used.js": null, "src/zed.ts": null };
  expect(await findingsOf(files, change)).toEqual(lines("src/n.ts", 1, 2));
});

test.each([
  ["make.sh", "node --import tsx scripts/c.ts --out src/gen\n", []],
  ["scripts/c.js", 'const out = require("path").join(__dirname, "../src/gen");\n', []],
  ["src/p.js", 'import {\n  a\n} from\n  "./gen/api.js";\n', ["ignored src/gen/api.js"]],
  ["src/o.js", '// next gen parser\nconst kind = "gen"; // see other/gen\n', ["ignored src/gen/api.js"]],
])("gen/ is made only by a file that names it as a path: %s", async (path, text, expected) => {
  const change = {
    "src/n.js": 'import { a } from "./gen/api.js";\n',
    "src/gen/api.js": "export const a = 1;\n",
  };
  expect(await findingsOf({ ".gitignore": "gen/\n", [path]: text }, change)).toEqual(expected);
});
