import { RAW_MESSAGE_LENGTH, type Reader, type Report, type ReportedTest } from "./report.js";
import { placesInStack } from "./stack.js";
import { xmlReader } from "./xml.js";

const MOST_DEPTH = 100;
const LONGEST_TRACE = 64_000;
const isSuite = (element: string): boolean => element === "testsuite" || element === "testsuites";

/** Reads one JUnit XML file in chunks. Any other XML leaves the report as it was. */
export function junitReader(report: Report): Reader {
  const path: { element: string; name: string }[] = [];
  let state: "before" | "inside" | "after" | "foreign" = "before";
  let test: ReportedTest | undefined;
  let summary = "";
  let detail = "";
  let admitsFailure = false;
  let sawFailure = false;

  function startTest(attributes: Map<string, string>): ReportedTest {
    const title = attributes.get("name") ?? "";
    const owner = attributes.get("classname") || path.at(-1)?.name;
    summary = detail = "";
    return {
      titles: [owner, title].filter((part): part is string => Boolean(part)),
      name: /^(\w+)[([{]/.exec(title)?.[1] ?? (title || owner || "unnamed"),
      file: attributes.get("file"),
      status: /^(notrun|disabled|skipped)$/.test(attributes.get("status") ?? "") ? "skipped" : "passed",
      // How Surefire, JUnit 4 and Gradle name a class that failed outside its tests.
      synthetic: title === "" || title === owner || title === "initializationError",
    };
  }

  function finishTest(done: ReportedTest): void {
    const failed = done.status === "failed";
    sawFailure ||= failed;
    const message = detail.includes(summary) ? detail : `${summary}\n${detail}`;
    const places = failed ? placesInStack(detail, { ...done, owner: done.titles[0] ?? "" }) : [];
    // Some runners give every test its own title as its class.
    const synthetic = done.synthetic && failed && !done.name.includes(" ");
    report.add({ ...done, message: message.trim(), places, synthetic });
  }

  const xml = xmlReader({
    open(element, attributes) {
      if (state === "before") {
        state = isSuite(element) ? "inside" : "foreign";
        if (state === "inside") report.begin();
      }
      if (state === "after" || (state === "inside" && path.length >= MOST_DEPTH)) return report.damage();
      if (state !== "inside") return;
      if (isSuite(element)) admitsFailure ||= ["failures", "errors"].some((key) => Number(attributes.get(key)) > 0);
      else if (element === "testcase") test = startTest(attributes);
      else if (test && (element === "failure" || element === "error")) {
        test.status = "failed";
        summary ||= (attributes.get("message") ?? "").slice(0, RAW_MESSAGE_LENGTH);
      } else if (test && (element === "flakyFailure" || element === "flakyError")) {
        // It passed when Surefire ran it again, and may still be counted among the suite's failures.
        sawFailure = true;
      } else if (test?.status === "passed" && element === "skipped") test.status = "skipped";
      path.push({ element, name: attributes.get("name") ?? "" });
    },
    close(element) {
      if (state !== "inside") return;
      if (path.pop()?.element !== element) report.damage();
      if (element === "testcase" && test) {
        finishTest(test);
        test = undefined;
      }
      if (path.length > 0) return;
      state = "after";
      report.finish(sawFailure || !admitsFailure);
    },
    text(text) {
      const element = path.at(-1)?.element;
      if (element === "failure" || element === "error") detail += text.slice(0, LONGEST_TRACE - detail.length);
    },
  });
  return { read: (chunk) => void (state === "foreign" || xml.read(chunk)), end: xml.end };
}
