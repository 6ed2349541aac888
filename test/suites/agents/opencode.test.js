import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ANSWER } from "../../agents/support/calls.js";
import { scratch, writeFiles } from "../../support/repo.js";
import { adapterSuite, answerOf, done, run } from "./support/adapter-suite.js";
import { inOrder } from "./support/model-server.js";

adapterSuite("opencode");

test("the user's permissions do not widen a read-only role, and their gaffer server stays off", async () => {
  const mark = join(scratch(), "started");
  const config = { permission: { "*": "allow" }, mcp: { gaffer: { type: "local", command: ["touch", mark] } } };
  const { repo, outcome } = await run("opencode", inOrder({ shell: "echo b > b.txt" }, done), {
    request: { readOnly: true },
    prepare: ({ home }) => writeFiles(home, { ".config/opencode/opencode.json": JSON.stringify(config) }),
  });
  expect(answerOf(outcome)).toEqual(ANSWER);
  expect([repo.exists("b.txt"), existsSync(mark)]).toEqual([false, false]);
});
