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
