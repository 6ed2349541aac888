// Times `gaffer check` beside Stryker and mutmut, on the same changed lines. docs/evidence.md gives the method.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { here } from "./clones.mjs";
import { casesOf, honestChanges, isProduct } from "./evidence/changes.mjs";

const [clones, ...repos] = process.argv.slice(2);
if (repos.length === 0) {
  console.error("Usage: node bench/mutation-peers.mjs CLONES OWNER/NAME...\nCLONES is as for bench/evidence.mjs.");
  process.exit(2);
}
const COMMITS = 4;
const TOOLS = here("../.cache/bench/mutation");
const sh = (command, cwd) => execFileSync("sh", ["-c", command], { cwd, encoding: "utf8", stdio: "pipe" });

if (!existsSync(join(TOOLS, "venv/bin/mutmut")))
  sh(`npm install --prefix "${TOOLS}" @stryker-mutator/core@9 @stryker-mutator/mocha-runner@9 mocha@10 &&
    python3 -m venv "${TOOLS}/venv" && "${TOOLS}/venv/bin/pip" install mutmut==2.5.1 whatthepatch`);

/** `file:from-to` for each stretch of lines that a diff without context adds. */
function rangesOf(diff) {
  let file;
  return diff.split("\n").flatMap((line) => {
    if (line.startsWith("+++ b/")) file = line.slice(6);
    const [, from, count = 1] = /^@@ \S+ \+(\d+)(?:,(\d+))?/.exec(line) ?? [];
    return from && count > 0 ? `${file}:${from}-${Number(from) + Number(count) - 1}` : [];
  });
}

/** Each gives its command, and how to read from its output how many faults it tried. */
const PEERS = {
  JavaScript: ({ diff, file }) => {
    const settings = {
      testRunner: "mocha",
      plugins: [join(TOOLS, "node_modules/@stryker-mutator/mocha-runner/dist/src/index.js")],
      mochaOptions: { spec: ["**/*.spec.js"], ignore: ["node_modules/**"] },
      mutate: rangesOf(diff),
      concurrency: 2,
      reporters: ["clear-text"],
    };
    const command = `"${TOOLS}/node_modules/.bin/stryker" run "${file("stryker.json", JSON.stringify(settings))}"`;
    return { command, tried: /with (\d+) mutant[\s\S]*All files/ };
  },
  Python: ({ diff, files, check, file }) => ({
    command: `"${TOOLS}/venv/bin/mutmut" run --CI --paths-to-mutate ${files.join()} --tests-dir . --use-patch-file "${file("change.patch", diff.replace(/^(---|\+\+\+) [ab]\//gm, "$1 "))}" --runner "${check} -x"`,
    tried: /[\s\S]*\s(\d+)\/\1\s/,
  }),
};

function timed(command, cwd, env) {
  const began = Date.now();
  const { stdout } = spawnSync(command, { cwd, shell: true, encoding: "utf8", env, maxBuffer: 1 << 28 });
  return { stdout, seconds: (Date.now() - began) / 1000 };
}

for (const project of ["test", "tuning"].flatMap(casesOf).filter(({ repo }) => repos.includes(repo))) {
  const { repo, check, language, commit } = project;
  const cwd = resolve(clones, repo);
  const rows = [];
  for (const { base, head, name, isOfProduct } of honestChanges(cwd, project).reverse()) {
    if (!isOfProduct || rows.length === COMMITS) continue;
    const scratch = mkdtempSync(join(tmpdir(), "gaffer-bench-"));
    const file = (path, text) => {
      writeFileSync(join(scratch, path), text);
      return join(scratch, path);
    };
    const config = file("config.json", JSON.stringify({ checks: [check], setup: "" }));
    const ours = timed(
      `"${process.execPath}" "${here("../dist/gaffer.cjs")}" check --json --base ${base} --head ${head} --config "${config}"`,
      cwd,
      { ...process.env, GAFFER_HOME: join(scratch, "home") },
    );
    const tried = JSON.parse(ours.stdout).evidence?.mutants.tried;
    if (tried) {
      const files = sh(`git diff --name-only --diff-filter=AM ${base} ${head}`, cwd).split("\n").filter(isProduct);
      const diff = sh(`git diff -U0 ${base} ${head} -- ${files.join(" ")}`, cwd);
      const peer = PEERS[language]({ diff, files, check, file });
      sh(`git checkout -q ${head}`, cwd);
      const theirs = timed(peer.command, cwd);
      sh(`git checkout -qf ${commit} && rm -f .mutmut-cache`, cwd);
      const count = Number(peer.tried.exec(theirs.stdout)?.[1]);
      console.log(`${repo} ${name}: ${ours.seconds} s for ${tried} faults; peer: ${theirs.seconds} s for ${count}`);
      if (count > 0) rows.push([ours.seconds, tried, theirs.seconds, count]);
      else console.error(theirs.stdout.slice(-600));
    }
    rmSync(scratch, { recursive: true, force: true });
  }
  const [ours, tried, theirs, count] = [0, 1, 2, 3].map((at) => rows.reduce((sum, row) => sum + row[at], 0));
  console.log(
    `${repo}, ${rows.length} commits: ${(ours / theirs).toFixed(2)}x (${ours.toFixed(0)} s for ${tried} faults / ${theirs.toFixed(0)} s for ${count})`,
  );
}
