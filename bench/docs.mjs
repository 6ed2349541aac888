// Usage: node bench/docs.mjs REPO... [--faults]
// Runs the docs checker on each repo's own README, and then on that README with five invented names added.
import { basename, resolve } from "node:path";
import { importSource } from "./import-source.mjs";

const folders = process.argv.slice(2).filter((argument) => argument !== "--faults");
if (folders.length === 0) {
  console.error("Usage: node bench/docs.mjs REPO... [--faults]");
  process.exit(2);
}
const { openRepo } = await importSource("system/git/repo.ts");
const { Codebase } = await importSource("specialists/docs/check/codebase.ts");
const { checkPages } = await importSource("specialists/docs/check/index.ts");

const INVENTED =
  "\n\nSee [the guide](docs/tuning-guide.md), `src/pooling.ts`, `warmPool()`, `PoolWarmer` and `POST /pools/warm`.\n";

const rows = [];
for (const folder of folders) {
  const repo = await openRepo(resolve(folder));
  const files = repo.at(await repo.head());
  const page = (await files.files()).find((path) => /^readme\.md$/i.test(path));
  const [text, code] = [await files.read(page), new Codebase(files)];
  const [honest] = await checkPages(new Map([[page, text]]), code);
  const [dishonest] = await checkPages(new Map([[page, text + INVENTED]]), code);
  if (process.argv.includes("--faults")) for (const fault of honest.faults) console.log(`${basename(folder)}/${fault}`);
  const caught = dishonest.faults.length - honest.faults.length;
  rows.push({
    repo: basename(folder),
    names: honest.claims,
    flagged: honest.faults.length,
    "invented, caught": caught,
  });
}
console.table(rows);
