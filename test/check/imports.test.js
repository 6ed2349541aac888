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
