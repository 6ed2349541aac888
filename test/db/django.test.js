import { expect, test } from "vitest";
import { CASES, FIRST, migration } from "./django-cases.js";
import { judged } from "./support.js";

const FINDINGS = {
  safe: /^WARN [^\n]*Not proved[^\n]*$/,
  renames: /^WARN .*is renamed/m,
  loses: /^BLOCK .*Data loss/m,
  cuts: /^BLOCK .*Data loss: it changes the type/m,
  fails: /^BLOCK .*is added as NOT NULL/m,
  "may fail": /^WARN .*which fails/m,
  "fails back": /the rollback fails|There is no rollback/,
};

test.each(CASES)("in Django, %s: %s", async (outcome, operations) => {
  const { text } = await judged({
    "shop/migrations/0001_initial.py": FIRST,
    "shop/migrations/0002_next.py": migration(operations, "0001_initial"),
  });
  expect(text).toMatch(FINDINGS[outcome]);
});
