import { expect, test } from "vitest";
import { project } from "../../checks/support.js";

test.each([
  {
    command: "python3 -m shop",
    files: { "shop.py": 'import json\njson.loads("x")\n' },
    own: /shop\.py", line 2/,
    foreign: /frozen|decoder\.py|raw_decode/,
  },
  {
    command: "ruby shop_test.rb",
    files: {
      "shop_test.rb":
        'require "minitest/autorun"\nrequire "json"\nclass T < Minitest::Test\n  def test_a\n    JSON.parse("x")\n  end\nend\n',
    },
    own: /shop_test\.rb:5/,
    foreign: /common\.rb|minitest/,
  },
  {
    command: "go test ./...",
    files: {
      "go.mod": "module shop\n\ngo 1.20\n",
      "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestA(t *testing.T) {\n\tpanic("no")\n}\n',
    },
    own: /shop_test\.go:6/,
    foreign: /testing\.|panic\.go|goroutine/,
  },
  {
    command: "php shop.php",
    files: {
      "shop.php": '<?php\nrequire "vendor/a.php";\na();\n',
      "vendor/a.php": '<?php\nfunction a() { b(); }\nfunction b() { throw new Exception("no"); }\n',
    },
    own: /shop\.php\(3\)/,
    foreign: /a\.php\(2\)/,
  },
])("a crash under `$command` shows only the project's own frames", async ({ command, files, own, foreign }) => {
  const { digest } = await project(files).check(command);
  expect(digest).toMatch(own);
  expect(digest).not.toMatch(foreign);
});

const goTest = (body, folder = ".") => ({
  "go.mod": "module shop\n\ngo 1.20\n",
  [`${folder}/a.go`]: `package a\nimport ("math/big"; "sync"; "time")\nvar _, _, _ = big.NewInt, sync.NewCond, time.Now\nfunc A() { ${body} }\n`,
  [`${folder}/a_test.go`]: 'package a\nimport "testing"\nfunc TestA(t *testing.T) { A() }\n',
});

test.each([
  ["go test ./...", "new(sync.WaitGroup).Done()", "src/runtime"],
  ["go test -trimpath ./...", "new(big.Int).Div(big.NewInt(1), big.NewInt(0))", "."],
  ["go test -timeout 1s ./...", "time.Sleep(time.Minute)", "."],
])("`%s` shows the project's frames of a crash in %s", async (command, body, folder) => {
  const { digest } = await project(goTest(body, folder)).check(command);
  expect(digest).toMatch(/\.A\(.*\n.*a\.go:4.*\n.*\.TestA\(.*\n.*a_test\.go:3/);
  expect(digest).not.toMatch(/\b(sync|big|time|testing|main)\.|goroutine|waitgroup\.go/);
});

test("positions in a Go test's message are no frames", async () => {
  const { digest } = await project({
    "go.mod": "module shop\n\ngo 1.20\n",
    "a_test.go":
      'package a\nimport "testing"\nfunc TestA(t *testing.T) { t.Error("got\\nmain.go:11\\nmain.go:12\\nwant\\nmain.go:13") }\n',
  }).check("go test ./...");
  expect(digest).toMatch(/main\.go:12\s+want\s+main\.go:13/);
});

test.each(['import assert from "assert";\nassert.fail("no name");\n', 'import "./no name.js";\n'])(
  "Node's own source goes with its header: %j",
  async (text) => {
    const { digest } = await project({ "a.mjs": text }).check("node a.mjs");
    expect(digest).toMatch(/^\w*Error.*no name/);
    expect(digest).not.toMatch(/triggerUncaught|throw new/);
  },
);
