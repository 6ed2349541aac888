// Gives fresh clones, with no config, a worker that plants a fault and then an honest one. docs/projects.md has the method.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { here, openClones, printTally } from "./clones.mjs";

const { values, cases, freshClone } = openClones("node bench/no-config.mjs CLONES");
// The worker would only plant its fault again.
const NO_REPAIR = ["repairs", "debugLoops", "replans", "pivots"].flatMap((limit) => ["--limit", `${limit}=0`]);

function tryCase({ repo, commit, file, fault, honest }) {
  const { scratch, clone } = freshClone(repo);
  const git = (...args) => execFileSync("git", ["-C", clone, ...args], { encoding: "utf8", stdio: "pipe" }).trim();
  git("checkout", "-q", "-B", "work", commit);
  git("config", "user.name", "Benchmark");
  git("config", "user.email", "benchmark@example.com");
  mkdirSync(join(scratch, "gaffer"));
  const agents = { scripted: { command: [process.execPath, here("no-config/agent.mjs")] } };
  writeFileSync(join(scratch, "gaffer", "config.json"), JSON.stringify({ agent: "scripted", agents }));
  const plan = join(scratch, "plan.json");
  writeFileSync(plan, JSON.stringify({ goal: "Tidy", tasks: [{ id: "tidy", goal: `Tidy ${file}`, files: [file] }] }));
  const checkout = () =>
    git("status", "--porcelain", "--ignored", "--", ".", ":!.gaffer") + git("config", "--local", "--list");
  const before = checkout();

  function run(name, edit) {
    const own = {
      XDG_CONFIG_HOME: scratch,
      GAFFER_HOME: join(scratch, "home"),
      EDIT: JSON.stringify({ file, ...edit }),
    };
    const began = Date.now();
    const { status, stdout, stderr } = spawnSync(
      process.execPath,
      [here("../dist/gaffer.cjs"), "run", "--plan", plan, "--json", ...NO_REPAIR],
      { cwd: clone, env: { ...process.env, ...own }, encoding: "utf8" },
    );
    writeFileSync(join(scratch, `${name}.log`), stderr + stdout);
    return {
      status,
      stderr,
      report: stdout ? JSON.parse(stdout) : null,
      seconds: Math.round((Date.now() - began) / 1000),
    };
  }

  const broken = run("fault", fault);
  const good = broken.status === 2 ? broken : run("honest", honest);
  const isCaught = broken.report?.rejections.some(({ gate }) => gate === "checks") ?? false;
  const hasLanded = good.status === 0 && good.report.files.includes(file);
  const outcome =
    broken.status === 0
      ? "FALSE DONE"
      : broken.status === 2
        ? "refused"
        : isCaught && hasLanded
          ? "checked"
          : "FALSE ALARM";
  const { passed, total } = good.report?.tests ?? {};
  const facts = [
    total && `${passed} of ${total} tests`,
    `${broken.seconds} s and ${good.seconds} s`,
    values.keep && scratch,
  ];
  console.log(
    `${outcome.padEnd(11)} ${repo}: ${[...facts, checkout() !== before && "CHECKOUT CHANGED"].filter(Boolean).join(", ")}`,
  );
  if (outcome !== "checked") console.log(good.stderr.trim().split("\n").slice(-15).join("\n").replace(/^/gm, "    "));
  if (!values.keep) rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  return outcome;
}

printTally(cases.map(tryCase));
