import fc from "fast-check";
import { expect, test } from "vitest";
import { shellEffect, withoutShell } from "../../src/agents/shell-effect.js";
import { OpenTools, shellCall } from "../../src/agents/tools.js";

test.each([
  ["cat src/a.ts", "read", false],
  ["cd app && sed -n '1,40p' a.py | nl", "read", false],
  ["git -C app --no-pager diff", "read", false],
  ["rg -n 'a > b; rm x' src 2>/dev/null", "search", false],
  ['grep -ri "=>" . | head', "search", false],
  ["npm test 2>&1 | tail -20", "execute", false],
  ["CI=1 go test ./... > test.log", "execute", false],
  ["pytest | tee /tmp/run.log", "execute", false],
  ["cargo fmt --check", "execute", false],
  ["python - <<'EOF'\nif a > b: print(open('a.py').read())\nEOF", "execute", false],
  ["cat a.js # && rm a.js", "read", false],
  ["{ echo a; echo b; } > a.txt", "edit", true],
  ["echo hi>a.txt", "edit", true],
  ["cat > a.py <<EOF\nnpm test\nEOF", "edit", true],
  ["printf x | tee -a 'my notes.md'", "edit", true],
  ["sed -i.bak s/a/b/ a.js", "edit", true],
  ["perl -0pi -e s/a/b/ a.js", "edit", true],
  ["git checkout -- a.js", "edit", true],
  ["find . -name '*.orig' | xargs rm", "edit", true],
  ["sed -i s/a/b/ a.js && npm test", "execute", true],
  ["npx eslint --fix .", "execute", true],
  ["python3 - <<'EOF'\nopen('a.py', 'w').write(text)\nEOF", "execute", true],
])("%s", (command, kind, writes) => expect(shellEffect(command)).toEqual({ kind, writes }));

test("any command comes back whole out of its shell's quotes", () => {
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."ab '\"\\$\n;é") }), (command) => {
      expect(withoutShell(`/bin/bash -lc '${command.replaceAll("'", `'"'"'`)}'`)).toBe(command);
    }),
    { seed: 1 },
  );
});

function stepOf(command, output, error) {
  const events = [];
  const tools = new OpenTools((event) => events.push(event), false);
  tools.start("1", shellCall("shell", command));
  tools.end("1", output, error);
  tools.endAll();
  expect(events.map(({ type }) => type)).toEqual(["tool_start", "tool"]);
  return events[1];
}

test("a write stands when a later command fails, but not when it failed itself", () => {
  expect(stepOf("sed -i s/a/b/ a.js && npm test", "1 failed", true).changed).toBe(true);
  expect(stepOf("rm gone.js", "No such file", true).changed).toBe(false);
  expect(stepOf("touch /a && npm test", "touch: Read-only file system", true).changed).toBe(false);
});

test("long results are cut, and stay apart if they differ only in the middle", () => {
  const resultWith = (middle) => stepOf("make", `${"a".repeat(50_000)}${middle}${"z".repeat(50_000)}`, false).result;
  expect(resultWith("x").length).toBeLessThan(9000);
  expect(resultWith("x")).toBe(resultWith("x"));
  expect(resultWith("x")).not.toBe(resultWith("y"));
});
