// What gaffer adds to the agents' own time. Usage: node bench/speed.mjs [CASE...]
import { CASES } from "./speed/cases.mjs";

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES);
if (!names.every((name) => name in CASES)) {
  console.error(`The cases are: ${Object.keys(CASES).join(", ")}`);
  process.exit(2);
}
console.log("| what | goal | measured |\n|---|---|---|");
for (const name of names) for (const row of CASES[name]()) console.log(`| ${row.join(" | ")} |`);
