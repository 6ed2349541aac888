import sax, { type Tag } from "sax";
import { RAW_MESSAGE_LENGTH, type Reader, type Report, type ReportedTest } from "../../languages/report.js";
import { placesInStack } from "./stack.js";

const MOST_DEPTH = 100;
const LONGEST_TRACE = 64_000;
// A failure's whole message is an attribute, and may be far longer than sax allows by default.
Object.assign(sax, { MAX_BUFFER_LENGTH: 4_000_000 });
const isSuite = (element: string): boolean => element === "testsuite" || element === "testsuites";

/** Reads one JUnit XML file in chunks, since it holds all that tests print. Any other XML leaves the report as it was. */
export function junitReader(report: Report): Reader {
  const path: { element: string; name: string }[] = [];
  let state: "before" | "inside" | "after" | "ignored" = "before";
  let test: ReportedTest | undefined;
  let summary = "";
  let detail = "";
  let admitsFailure = false;
  let sawFailure = false;

  function startTest(attributes: Tag["attributes"]): ReportedTest {
    const title = attributes.name ?? "";
    const owner = attributes.classname || path.at(-1)?.name;
    summary = detail = "";
    return {
      titles: [owner, title].filter((part): part is string => Boolean(part)),
      name: /^(\w+)[([{]/.exec(title)?.[1] ?? (title || owner || "unnamed"),
      file: attributes.file,
      status: /^(notrun|disabled|skipped)$/.test(attributes.status ?? "") ? "skipped" : "passed",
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

  const xml = sax.parser(true);
  xml.onopentag = (tag) => {
    // Without namespaces, attributes are plain strings.
    const { name: element, attributes } = tag as Tag;
    if (state === "before") {
      state = isSuite(element) ? "inside" : "ignored";
      if (state === "inside") report.begin();
    }
    if (state === "after") return report.damage();
    if (path.length >= MOST_DEPTH) state = "ignored";
    if (state !== "inside") return;
    if (isSuite(element)) admitsFailure ||= ["failures", "errors"].some((key) => Number(attributes[key]) > 0);
    else if (element === "testcase") test = startTest(attributes);
    else if (test && (element === "failure" || element === "error")) {
      test.status = "failed";
      summary ||= (attributes.message ?? "").slice(0, RAW_MESSAGE_LENGTH);
    } else if (test && (element === "flakyFailure" || element === "flakyError")) {
      // It passed when Surefire ran it again, and may still be counted among the suite's failures.
      sawFailure = true;
    } else if (test?.status === "passed" && element === "skipped") test.status = "skipped";
    path.push({ element, name: attributes.name ?? "" });
  };
  xml.onclosetag = (element) => {
    if (state !== "inside") return;
    path.pop();
    if (element === "testcase" && test) {
      finishTest(test);
      test = undefined;
    }
    if (path.length > 0) return;
    state = "after";
    report.finish(sawFailure || !admitsFailure);
  };
  xml.ontext = xml.oncdata = (text) => {
    const element = path.at(-1)?.element;
    if (element === "failure" || element === "error") detail += text.slice(0, LONGEST_TRACE - detail.length);
  };
  xml.onerror = ({ message }) => {
    // Runners leave a bare `&` or a terminal's escape in messages, which loses no test.
    if (state === "inside" && !message.includes("entity")) report.damage();
    if (message.startsWith("Max buffer")) state = "ignored";
    xml.resume();
  };
  return { read: (chunk) => void (state === "ignored" || xml.write(chunk)), end() {} };
}
