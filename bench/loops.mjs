// Usage: node bench/loops.mjs TRACES.jsonl
// One run a line: { resolved: true | false | null, steps: { tool, kind, args, result, error, changed }[] }.
import { readFileSync } from "node:fs";
import { importSource } from "./import-source.mjs";

const [file] = process.argv.slice(2);
if (!file) {
  console.error("Usage: node bench/loops.mjs TRACES.jsonl");
  process.exit(2);
}
const { createLoopDetector } = await importSource("agents/loops/detector.ts");

function replay({ resolved, steps }) {
  const detector = createLoopDetector();
  const verdicts = steps.map(({ tool, ...step }) => detector.observe({ name: tool, ...step }));
  const stop = verdicts.indexOf("stop");
  return { resolved, verdicts, saved: stop < 0 ? 0 : steps.length - stop - 1 };
}

const runs = readFileSync(file, "utf8")
  .split("\n")
  .filter((line) => line.trim())
  .map((line) => replay(JSON.parse(line)));

function figures(resolved) {
  const group = runs.filter((run) => run.resolved === resolved);
  const given = (verdict) => group.filter((run) => run.verdicts.includes(verdict)).length;
  return {
    runs: group.length,
    stopped: given("stop"),
    warned: given("warn"),
    steps: group.reduce((sum, run) => sum + run.verdicts.length, 0),
    "steps after a stop": group.reduce((sum, run) => sum + run.saved, 0),
  };
}

console.table({ failed: figures(false), good: figures(true) });
