import { createReadStream, statSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import type { Build, Format } from "../languages/language.js";
import { MOST_TESTS, Report } from "../languages/report.js";
import { anyOf, FORMATS, gathered, MANIFESTS } from "../languages/table.js";
import { entriesIn, namesIn } from "../system/files.js";
import { readLines } from "../system/process/lines.js";
import { eventReader } from "./readers/events.js";
import { junitReader } from "./readers/junit.js";

const MOST_FOLDERS = 4000;
/** Large, or holding XML that is a test's input and not its result. */
const PASSED_OVER =
  /^(node_modules|\.git|\.gaffer|\.?venv|\.tox|\.\w*_?cache|__pycache__|vendor|debug|release|(test-)?classes|resources|_*fixtures_*|testdata)$/;

const isStartFile = anyOf(({ runners }) => runners?.startFiles, /^Makefile$/);
const BUILDS = gathered(({ runners }) => runners?.build);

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
  /** The build tools that they use. */
  builds: Set<Build>;
}

export function survey(cwd: string, command: string): Survey {
  const named = command.split(/[\s="']+/).filter((word) => word.endsWith(".xml"));
  const files = named.map((path) => resolve(cwd, path));
  const projects: string[] = [];
  const builds = new Set<Build>();
  const folders = [cwd];
  for (let index = 0; index < Math.min(folders.length, MOST_FOLDERS); index++) {
    const folder = folders[index] ?? cwd;
    const entries = entriesIn(folder);
    const build = BUILDS.find(({ files }) => entries.some(({ name }) => files.test(name)));
    if (build) builds.add(build);
    if (build || entries.some(({ name }) => MANIFESTS.has(name) || isStartFile(name))) projects.push(folder);
    for (const entry of entries) {
      if (!entry.isDirectory()) {
        if (entry.name.endsWith(".xml")) files.push(join(folder, entry.name));
      } else if (!PASSED_OVER.test(entry.name) && entry.name !== build?.sources) folders.push(join(folder, entry.name));
    }
  }
  return { xml: new Map(files.map((file) => [file, stampOf(file) ?? ""])), projects, builds };
}

const foldersAbove = (path: string, root: string): string[] =>
  path.startsWith(root + sep) ? [dirname(path), ...foldersAbove(dirname(path), root)] : [];

/** The JUnit reports among the XML files that were written between two looks. */
export async function readJunit(before: XmlStamps, after: XmlStamps, cwd: string): Promise<Report[]> {
  const fresh = [...after].filter(([file, stamp]) => stamp && stamp !== before.get(file)).map(([file]) => file);
  const files = fresh.filter((file) => !BUILDS.some(({ copies }) => copies.test(file))).sort();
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
export async function readInjected(folder: string): Promise<{ injected: Report; written: Map<Format, Report> }> {
  const names = namesIn(folder).sort();
  async function read({ ending, reader }: NonNullable<Format["file"]>): Promise<Report> {
    const report = new Report();
    for (const name of names.filter((each) => each.endsWith(ending))) {
      const { read, end } = reader(report);
      await readLines(createReadStream(join(folder, name)), read, 256 * 1024);
      end();
    }
    return report;
  }
  const written = new Map<Format, Report>();
  for (const format of FORMATS) if (format.file) written.set(format, await read(format.file));
  return { injected: await read({ ending: ".jsonl", reader: eventReader }), written };
}
