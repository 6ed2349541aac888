import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eachLine } from "../../src/run/journal/growing-file.js";
import { scratch } from "../process/support.js";

test("every whole line is read once, whatever its length and letters, and a torn one never", () => {
  const path = join(scratch(), "lines");
  const line = fc
    .tuple(fc.constantFrom("a", "é", "😀"), fc.constantFrom(0, 1, 900, 16_384, 65_535, 65_536, 200_000))
    .map(([letter, count]) => letter.repeat(count));
  const property = fc.property(fc.array(line, { maxLength: 8 }), line, (lines, torn) => {
    writeFileSync(path, `skipped\n${lines.map((text) => `${text}\n`).join("")}${torn}`);
    const seen = [];
    eachLine(path, 8, (...visited) => seen.push(visited));
    let end = 8;
    const wanted = lines.map((text, index) => {
      end += Buffer.byteLength(text) + 1;
      return [text, end, index === lines.length - 1 && torn === ""];
    });
    expect(seen).toEqual(wanted);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});
