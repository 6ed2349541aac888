import { expect, test } from "vitest";
import { withCure } from "../../src/run/cure.js";

const shown = (kind, detail, cure) => withCure({ reason: "attempts", detail, cure }, { kind, run: "r1" }).detail;

test("a cure names its run unless a bare resume means it, and what an agent said stays as it was", () => {
  const cure = { advice: "To go on", resume: ['"why"', "--limit fixes=N"] };
  expect(shown("run", "Stuck.", { advice: "Then" })).toBe("Stuck.\nThen: gaffer resume");
  expect(shown("docs", "README lacks `gaffer resume`.", cure)).toBe(
    'README lacks `gaffer resume`.\nTo go on: gaffer resume --run r1 "why", or gaffer resume --run r1 --limit fixes=N',
  );
});

test("a stored blocker with its cure in the text still leads to the right run", () => {
  expect(shown("run", "To go on: gaffer resume")).toBe("To go on: gaffer resume");
  expect(shown("docs", "To go on: gaffer resume --run r1")).toBe("To go on: gaffer resume --run r1");
  expect(shown("docs", "To go on: gaffer resume")).toMatch(/\nTo resume this run, name it: gaffer resume --run r1$/);
  expect(shown("deploy", "Start a new deploy.")).toBe("Start a new deploy.");
});
