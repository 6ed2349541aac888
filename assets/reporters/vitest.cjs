const { mkdirSync, writeFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { addArguments, beginReport, claim, describeError } = require("./report.cjs");
const trial = require("./trial.cjs");

const folder = process.env.GAFFER_REPORTS;
const STATUSES = { pass: "passed", fail: "failed" };
const messageOf = (errors) => errors?.map(describeError).join("\n");

class VitestReporter {
  onInit(vitest) {
    this.report = beginReport();
    // Vitest 3 cannot close a pool of threads that it has cut short, and hangs.
    for (const { config } of trial.stopsAtFailure ? [vitest, ...(vitest.projects ?? [])] : [])
      if (/threads/i.test(config.pool)) config.bail = 0;
  }

  /** Vitest 3 and later. */
  onTestRunEnd(modules, errors, reason) {
    this.onFinished(
      modules.map((module) => module.task),
      errors,
      undefined,
      reason === "interrupted",
    );
  }

  onFinished(files = [], errors = [], _coverage = undefined, interrupted = false) {
    const { report } = this;
    if (!report) return;
    this.report = undefined;
    let whole = !interrupted;
    const visit = (task, file, titles) => {
      const { state, errors: own } = task.result ?? {};
      const message = messageOf(own);
      if (task.tasks) {
        if (state === "fail" && own?.length) report.failure(file, titles, message);
        for (const child of task.tasks) visit(child, file, [...titles, child.name]);
      } else if (task.mode === "run" && [undefined, "run", "queued"].includes(state)) whole = false;
      else report.test({ file, titles, message, status: STATUSES[state] ?? "skipped" });
    };
    for (const file of files) visit(file, file.filepath, file.projectName ? [file.projectName] : []);
    for (const error of errors) report.failure(undefined, ["Unhandled error"], describeError(error));
    report.end(whole);
  }
}

exports.attach = () => {
  if (["list", "bench", "init"].includes(process.argv[2])) return;
  claim();
  // Vitest loads a reporter through Vite, which would give it a second copy of these modules.
  globalThis[Symbol.for("gaffer.vitest")] = VitestReporter;
  // Vite may refuse to read a file outside the project, but leaves one in a node_modules folder to Node.
  const entry = join(folder, "node_modules", `gaffer-${process.pid}.mjs`);
  mkdirSync(dirname(entry), { recursive: true });
  writeFileSync(entry, 'export default globalThis[Symbol.for("gaffer.vitest")];');
  const chosen = process.argv.some((arg) => /^--reporters?(=|$)/.test(arg));
  addArguments(...(chosen ? [] : ["--reporter=default"]), `--reporter=${entry}`);
  if (!trial.isTrial) return;
  trial.dropCoverageFlags();
  const flags = ["--coverage.enabled=false", "--passWithNoTests", ...(trial.stopsAtFailure ? ["--bail=1"] : [])];
  // Vitest refuses a flag that is given twice.
  const isNew = (flag) => !process.argv.some((arg) => arg.split("=")[0] === flag.split("=")[0]);
  addArguments(...(trial.files ?? []), ...flags.filter(isNew));
};
