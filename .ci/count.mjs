// Adds up the suites' reports. Usage: node count.mjs REPORTS_FOLDER FAILED_STEPS
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const [folder, failedSteps] = process.argv.slice(2);
const reports = readdirSync(folder).map((name) => JSON.parse(readFileSync(join(folder, name), "utf8")));
const sum = (field) => reports.reduce((total, report) => total + report[field], 0);

// A step can fail with no failed test: the linter, or a suite that could not start. A skipped test is a failure too.
const failed = Math.max(sum("numFailedTests") + sum("numPendingTests"), Number(failedSteps));
console.log(`${sum("numPassedTests")} passed, ${failed} failed`);
process.exit(failed > 0 ? 1 : 0);
