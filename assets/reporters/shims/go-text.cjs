// Saves the JSON of `go test -json`, and prints it as the text that the user's command asked for.
const { openSync, writeSync } = require("node:fs");
const { createInterface } = require("node:readline");

const MOST_HELD = 100_000;
const [report, style] = process.argv.slice(2);
const file = openSync(report, "a");
/** What each running test has printed. Without -v it is shown only if the test does not pass. */
const held = new Map();

function textOf(line) {
  if (style === "json" || !line.startsWith("{")) return `${line}\n`;
  const { Action, Package, Test, Output = "" } = JSON.parse(line);
  if (style === "verbose") return Output;
  if (/^(=== (RUN|PAUSE|CONT|NAME)|PASS\n|coverage: )/.test(Output)) return "";
  const key = `${Package} ${Test}`;
  if (Test && Output) held.set(key, ((held.get(key) ?? "") + Output).slice(0, MOST_HELD));
  if (Test && (Action === "pass" || Action === "skip")) held.delete(key);
  if (Action !== "fail") return Test ? "" : Output;
  const shown = Test ? [key] : [...held.keys()].filter((each) => each.startsWith(`${Package} `));
  const text = shown.map((each) => held.get(each) ?? "").join("");
  for (const each of shown) held.delete(each);
  return text;
}

process.stdout.on("error", () => {});
createInterface({ input: process.stdin }).on("line", (line) => {
  writeSync(file, `${line}\n`);
  try {
    process.stdout.write(textOf(line));
  } catch {
    process.stdout.write(`${line}\n`);
  }
});
