import type { Place } from "../../languages/report.js";
import { gathered } from "../../languages/table.js";

function inFile(trace: string, file: string): Place[] {
  const name = file.replace(/^\.\//, "").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
  const lines = [...trace.matchAll(new RegExp(`(?<![\\w.-])${name}(?::|", line )(\\d+)`, "g"))];
  // Python prints the outermost frame first, and other languages print it last.
  const line = lines.at(file.endsWith(".py") ? 0 : -1)?.[1];
  return line ? [{ file, line: Number(line) }] : [];
}

/** The outermost frame of a test's own code in a stack trace, as a JUnit report gives it. */
export function placesInStack(trace: string, test: { file?: string; owner: string; name: string }): Place[] {
  const [own = ""] = trace.split(/^Caused by: /m);
  const places = gathered(({ runners }) => runners?.placesInTrace?.(own, test.owner, test.name));
  if (places.length > 0) return places;
  // Without a file, pytest gives the module as the class, and Vitest the file.
  const module = `${test.owner.replace(/(\.[A-Z]\w*)+$/, "").replaceAll(".", "/")}.py`;
  return (test.file ? [test.file] : [test.owner, module]).flatMap((file) => (file ? inFile(own, file) : []));
}
