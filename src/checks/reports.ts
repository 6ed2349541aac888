import { createReadStream, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { entriesIn, namesIn } from "../system/files.js";
import { readLines } from "../system/process/lines.js";
import { eventReader } from "./readers/events.js";
import { goJsonReader } from "./readers/go.js";
import { junitReader } from "./readers/junit.js";
import { MOST_TESTS, Report } from "./readers/report.js";

const MOST_FOLDERS = 4000;
/** Large, or holding XML that is a test's input and not its result. */
const PASSED_OVER =
  /^(node_modules|\.git|\.gaffer|\.?venv|\.tox|\.\w*_?cache|__pycache__|vendor|debug|release|(test-)?classes|resources|_*fixtures_*|testdata)$/;

const MANIFEST = /^(package\.json|tsconfig\.json|pyproject\.toml|setup\.(py|cfg)|go\.mod|Cargo\.toml|Makefile)$/;

/** For each XML file, something that changes when the file is written. */
type XmlStamps = Map<string, string>;

export function stampOf(path: string): string | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

interface Survey {
  /** Nearest first, with those that the command names. */
  xml: XmlStamps;
  /** The folders that hold a manifest. */
  projects: string[];
  /** One of them is Maven's or Gradle's. */
  hasJvmBuild: boolean;
}

export function survey(cwd: string, command: string): Survey {
  const named = command.split(/[\s="']+/).filter((word) => word.endsWith(".xml"));
  const files = named.map((path) => resolve(cwd, path));
  const projects: string[] = [];
  let hasJvmBuild = false;
  const folders = [cwd];
  for (let index = 0; index < Math.min(folders.length, MOST_FOLDERS); index++) {
    const folder = folders[index] ?? cwd;
    const entries = entriesIn(folder);
    // Java's deep source folders would use up the search before it reached the last module's reports.
    const isModule = entries.some(({ name }) => /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/.test(name));
    hasJvmBuild ||= isModule;
    if (isModule || entries.some(({ name }) => MANIFEST.test(name))) projects.push(folder);
    for (const entry of entries) {
      if (!entry.isDirectory()) {
        if (entry.name.endsWith(".xml")) files.push(join(folder, entry.name));
      } else if (!PASSED_OVER.test(entry.name) && !(isModule && entry.name === "src"))
        folders.push(join(folder, entry.name));
    }
  }
  return { xml: new Map(files.map((file) => [file, stampOf(file) ?? ""])), projects, hasJvmBuild };
}

const foldersAbove = (path: string, root: string): string[] =>
  path.startsWith(root + sep) ? [dirname(path), ...foldersAbove(dirname(path), root)] : [];

/** The JUnit reports among the XML files that were written between two looks. */
export async function readJunit(before: XmlStamps, after: XmlStamps, cwd: string): Promise<Report[]> {
  const fresh = [...after].filter(([file, stamp]) => stamp && stamp !== before.get(file)).map(([file]) => file);
  // TestNG and Failsafe leave a second copy of Surefire's results.
  const files = fresh.filter((file) => !/surefire-reports[\\/].+[\\/]/.test(file)).sort();
  const reports: Report[] = [];
  let tests = 0;
  for (const file of files) {
    const report = new Report();
    report.folders = foldersAbove(file, resolve(cwd));
    const reader = junitReader(report);
    try {
      for await (const chunk of createReadStream(file, "utf8")) reader.read(String(chunk));
    } catch {
      report.damage();
    }
    reports.push(report);
    tests += report.tests.length;
    if (tests < MOST_TESTS) continue;
    report.damage();
    break;
  }
  return reports;
}

/** What the reporters and shims of `assets/reporters/` wrote into a folder. */
export async function readInjected(folder: string): Promise<{ injected: Report; go: Report }> {
  const [injected, go] = [new Report(), new Report()];
  const names = namesIn(folder);
  for (const name of names.filter((each) => /\.(jsonl|gojson)$/.test(each)).sort()) {
    const reader = name.endsWith(".jsonl") ? eventReader(injected) : goJsonReader(go);
    await readLines(createReadStream(join(folder, name)), reader.read, 256 * 1024);
    reader.end();
  }
  return { injected, go };
}
