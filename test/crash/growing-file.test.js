import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { eachJsonLine } from "../../src/run/journal/growing-file.js";
import { scratch } from "../process/support.js";

test("every whole line is read once, whatever its length, its letters and its neighbours, and a torn one never", () => {
  const path = join(scratch(), "lines");
  const sound = fc
    .tuple(fc.constantFrom("a", "é", "😀"), fc.constantFrom(0, 1, 900, 16_384, 65_535, 65_536, 200_000))
    .map(([letter, count]) => JSON.stringify(letter.repeat(count)));
  const DAMAGED = ["", "1,2", "[1", "{", '"a'];
  const line = fc.oneof({ arbitrary: sound, weight: 3 }, fc.constantFrom(...DAMAGED));
  const property = fc.property(fc.array(line, { maxLength: 8 }), line, (lines, torn) => {
    writeFileSync(path, `skipped\n${lines.map((text) => `${text}\n`).join("")}${torn}`);
    const seen = [];
    eachJsonLine(path, 8, (...visited) => seen.push(visited));
    let end = 8;
    const wanted = lines.map((text, index) => {
      end += Buffer.byteLength(text) + 1;
      return [DAMAGED.includes(text) ? undefined : JSON.parse(text), end, index === lines.length - 1 && torn === ""];
    });
    expect(seen).toEqual(wanted);
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});
