import { expect, test } from "vitest";
import { CASES, FIRST } from "./mysql-cases.js";
import { after, judged } from "./support.js";

const FINDINGS = {
  safe: /^(WARN [^\n]*is renamed[^\n]*\n)?WARN [^\n]*Not proved[^\n]*$/,
  loses: /^BLOCK .*Data loss/m,
  unrestored: /^BLOCK .*does not restore the schema/m,
  fails: /^BLOCK .*(migration|rollback) fails/m,
  invents: /^BLOCK .*is added as NOT NULL/m,
};

test.each(CASES)("on MySQL, %s: %s", async (outcome, up, down) => {
  const { text, provedOn } = await judged(after(FIRST, up, down));
  expect([text, provedOn]).toEqual([expect.stringMatching(FINDINGS[outcome]), null]);
  if (outcome === "loses") expect(text).not.toMatch(/does not restore|fails/);
});
