import type { Place } from "./report.js";

const JVM_FRAME = /^\s*at (?:\S*\/)?([\w.$]+)\.([^.(]+)\((\w+\.(\w+)):(\d+)\)/gm;
const LANGUAGES = new Map([["kt", "kotlin"]]);

function inClass(trace: string, owner: string, method: string): Place[] {
  const [outer = owner] = owner.split("$");
  const frames = [...trace.matchAll(JVM_FRAME)].filter(([, type = ""]) => type.split("$")[0] === outer);
  const [, , , file, extension = "", line] = frames.findLast(([, , name]) => name === method) ?? frames.at(-1) ?? [];
  const folders = ["src", "test", LANGUAGES.get(extension) ?? extension, ...outer.split(".").slice(0, -1)];
  return line ? [{ file: [...folders, file].join("/"), line: Number(line) }] : [];
}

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
  const places = inClass(own, test.owner, test.name);
  if (places.length > 0) return places;
  // Without a file, pytest gives the module as the class, and Vitest the file.
  const module = `${test.owner.replace(/(\.[A-Z]\w*)+$/, "").replaceAll(".", "/")}.py`;
  return (test.file ? [test.file] : [test.owner, module]).flatMap((file) => (file ? inFile(own, file) : []));
}
