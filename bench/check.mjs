// Runs `gaffer check`, with no config, on the latest code commits of real repositories. docs/check.md has the method.
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, openClones, printTally } from "./clones.mjs";

const { values, cases, freshClone } = openClones("node bench/check.mjs CLONES [--commits N]", {
  commits: { type: "string", default: "10" },
});
const CODE = ["js", "cjs", "mjs", "jsx", "ts", "tsx", "py", "go", "rs", "java"].map((ending) => `*.${ending}`);

function tryRepo({ repo, commit: newest }) {
  const { scratch, clone } = freshClone(repo);
  const log = ["log", "--first-parent", `-${values.commits}`, "--format=%H", newest, "--", ...CODE];
  const commits = execFileSync("git", log, { cwd: clone, encoding: "utf8" }).trim().split("\n").reverse();
  const verdicts = commits.map((commit) => {
    const began = Date.now();
    const { stdout, stderr } = spawnSync(
      process.execPath,
      [here("../dist/gaffer.cjs"), "check", "--json", "--base", `${commit}^`, "--head", commit],
      {
        cwd: clone,
        env: { ...process.env, XDG_CONFIG_HOME: scratch, GAFFER_HOME: join(scratch, "home") },
        encoding: "utf8",
      },
    );
    writeFileSync(join(scratch, `${commit.slice(0, 7)}.log`), stderr + stdout);
    const { verdict = "refused", findings = [], checks = [] } = stdout ? JSON.parse(stdout) : {};
    const passed = checks.reduce((sum, { tests }) => sum + (tests?.passed ?? 0), 0);
    const seconds = Math.round((Date.now() - began) / 1000);
    console.log(`${verdict.padEnd(7)} ${repo} ${commit.slice(0, 7)}: ${passed} tests pass, ${seconds} s`);
    for (const { severity, rule, file = "", message } of findings.slice(0, 5))
      console.log(`    ${severity} ${rule} ${file}: ${message.replace(/\s+/g, " ").slice(0, 200)}`);
    if (!stdout) console.log(stderr.trim().split("\n").slice(-6).join("\n").replace(/^/gm, "    "));
    return verdict;
  });
  if (values.keep) console.log(`kept    ${scratch}`);
  else rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  return verdicts;
}

printTally(cases.flatMap(tryRepo));
