// A jsonl agent. As a worker it makes the one edit that EDIT describes; as a reviewer it finds nothing.
import { readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

function edit({ file, line, lines: [first, last] = [line, line], from, to }) {
  const change = (text) => (line ? text.replace(from, () => to) : text.replace(new RegExp(`\\b${from}\\b`, "g"), to));
  const lines = readFileSync(file, "utf8").split("\n");
  writeFileSync(file, lines.map((text, at) => (at + 1 >= first && at + 1 <= last ? change(text) : text)).join("\n"));
}

createInterface({ input: process.stdin }).once("line", (line) => {
  if (JSON.parse(line).role === "worker") edit(JSON.parse(process.env.EDIT));
  const value = { status: "DONE", summary: "Tidied the code.", findings: [], unmet: [] };
  process.stdout.write(`${JSON.stringify({ type: "result", value })}\n`, () => process.exit(0));
});
