// AVA has no reporters but its own, so this listens where its workers' news arrives.
const { realpathSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { beginReport, claim, describeError } = require("./report.cjs");

const BESIDE_TESTS = /^(hook-failed|uncaught-exception|unhandled-rejection|internal-error|worker-failed|process-exit)$/;

function messageOf({ err, type }) {
  if (!err) return type;
  const details = (err.formattedDetails ?? err.values ?? []).map(({ label, formatted }) => `${label}\n${formatted}`);
  const message = [err.message, ...details, err.formattedError].filter(Boolean).join("\n");
  return describeError({ name: err.name, message, stack: err.stack });
}

function listen(status) {
  const report = beginReport();
  process.on("exit", () =>
    report.end(
      status.stats.remainingTests === 0 &&
        status.stats.finishedWorkers + status.stats.failedWorkers >= status.stats.files,
    ),
  );
  return (event) => {
    const { type, title, testFile: file } = event;
    const record = (status, message) => report.test({ file, titles: [title], status, message });
    if (type === "test-passed") record(event.knownFailing ? "skipped" : "passed");
    else if (type === "test-failed") record("failed", messageOf(event));
    else if (type === "selected-test" && (event.skip || event.todo)) record("skipped");
    else if (BESIDE_TESTS.test(type)) report.failure(file, title ? [title] : [], messageOf(event));
  };
}

exports.watch = () => {
  const root = /^.*[\\/]ava[\\/]/.exec(realpathSync(process.argv[1]))?.[0];
  if (!root) return;
  claim();
  import(pathToFileURL(`${root}lib/run-status.js`).href).then(
    ({ default: { prototype } }) => {
      const { emitStateChange } = prototype;
      let hear;
      prototype.emitStateChange = function (event) {
        hear ??= listen(this);
        hear(event);
        return emitStateChange.call(this, event);
      };
    },
    // An AVA that is built otherwise still prints its counts.
    () => {},
  );
};
