// Adds up the suites' reports. Usage: node count.mjs REPORTS_FOLDER FAILED_STEPS
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, failedSteps] = process.argv.slice(2);
const reports = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
const sum = (field) => reports.reduce((total, report) => total + report[field], 0);

// Named again here, since a log's end may be all that anyone sees of it.
for (const file of reports.flatMap((report) => report.testResults)) {
  if (file.message) console.log(`FAILED ${file.name}\n${file.message.slice(0, 1500)}`);
  for (const test of file.assertionResults.filter(({ status }) => status !== "passed")) {
    console.log(`FAILED ${file.name}: ${test.fullName}\n${test.failureMessages.join("\n").slice(0, 1500)}`);
  }
}

// A step can fail with no failed test: the linter, or a suite that could not start. A skipped test is a failure too.
const failed = Math.max(sum("numFailedTests") + sum("numPendingTests"), Number(failedSteps));
console.log(`${sum("numPassedTests")} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
