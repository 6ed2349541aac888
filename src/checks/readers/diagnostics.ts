import { detached } from "../../languages/report.js";
import type { Diagnostic } from "../result.js";

const MOST_DIAGNOSTICS = 20_000;
const FILE = String.raw`(?<file>(?:[A-Za-z]:)?[^\s:][^:]{0,400}?\.\w+)`;
const format = (source: string): RegExp => new RegExp(`^${source.replace("FILE", FILE)}$`);

const MAY_BE_FINDING = /\.\w+(:\[?|\()\d|━$|^[Ww]ould reformat|^\[warn\]/;
const FORMATS = [
  String.raw`FILE\((?<line>\d+),\d+\): (?<level>error|warning) (?<rule>[A-Z]+\d+): (?<message>.+)`, // tsc, MSBuild
  String.raw`FILE:(?<line>\d+):\d+ - (?<level>error|warning) (?<rule>TS\d+): (?<message>.+)`, // tsc --pretty
  String.raw`FILE:(?<line>\d+)(?::\d+){0,3}: (?:fatal )?(?<level>error|warning): (?<message>.+?)(?: +\[(?<rule>[\w=-]+)\])?`, // mypy, compilers
  String.raw`FILE:(?<line>\d+):\d+: (?<rule>[A-Z]+\d+|invalid-syntax):? (?:\[\*\] )?(?<message>.+)`, // Ruff, Flake8, Pylint
  String.raw`\[(?<level>ERROR|WARNING)\] FILE:\[(?<line>\d+)(?:,\d+)?\] (?<message>.+)`, // Maven
  "[Ww]ould reformat:? FILE", // Ruff, Black
  String.raw`\[warn\] (?!Code style issues)FILE`, // Prettier
].map(format);
const GENERIC = format(String.raw`(?:vet: )?FILE:(?<line>\d+)(?<column>:\d+)?: (?<message>.+)`);
/** A traceback's frame, a note and a warning explain no exit code. */
const NO_FINDING = /^(in \S+$|note: |\w*Warning\b)/;
const ESLINT = /^ +(?<line>\d+):\d+ +(?<level>error|warning) +(?<message>\S.*)$/;
const ESLINT_FILE = /^(?:[A-Za-z]:)?[^\s:][^:]*\.\w+$/;
const BIOME = format(String.raw`FILE(?::(?<line>\d+):\d+)? (?<rule>[\w/]+)(?: +FIXABLE)? *━+`);
const BIOME_MESSAGE = /^ {2}([×✖!⚠iℹ]) (.+)$/;
/** rustc and Ruff give the message first, and the place on the next line. */
const ARROW = format(String.raw` *--> FILE:(?<line>\d+):\d+`);
const HEADING =
  /^(?:(?<level>error|warning)(?:\[(?<code>[\w-]+)\])?:|(?<rule>[A-Z]+\d+|[a-z-]+(?=:)):?) +(?:\[\*\] )?(?<message>.+)$/;

/** A diagnostic whose `file` is as its tool printed it, and the folder in which that tool ran if it is known. */
export type Printed = Diagnostic & { folder?: string };

type Fields = Record<string, string | undefined>;

/** What compilers and linters found, from the lines that they print by default. */
export class Diagnostics {
  /** In the format of a tool that gaffer knows. */
  readonly known: Printed[] = [];
  /** Any other `file:line:column: message`. */
  readonly generic: Printed[] = [];
  /** `file:line: message`, which is also how a failing test tells its place. */
  readonly vague: Printed[] = [];
  private readonly overflowed = new Set<Diagnostic[]>();
  private previous = "";
  private folder: string | undefined;
  private eslintFile: string | undefined;
  private biome: Fields | undefined;
  private readonly fromMaven = new Set<string>();

  read(text: string, folder?: string): void {
    this.folder = folder;
    const line = text.slice(0, 1500);
    if (line === "") this.eslintFile = undefined;
    else if (!this.readContinuation(line) && MAY_BE_FINDING.test(line)) this.readWhole(line);
    this.previous = line;
  }

  private readContinuation(line: string): boolean {
    if (line.startsWith("Diagnostics not shown: ")) this.overflowed.add(this.known);
    if (!line.startsWith(" ") && !line.startsWith("-->")) return false;
    const [, sign, message] = (this.biome && BIOME_MESSAGE.exec(line)) || [];
    if (sign) {
      this.add(this.known, { ...this.biome, message, level: "×✖".includes(sign) ? "error" : "warning" });
      this.biome = undefined;
    }
    const place = ARROW.exec(line)?.groups;
    const heading = place && HEADING.exec(this.previous)?.groups;
    if (heading && !/^(note|help|info)$/.test(heading.rule ?? "")) {
      this.add(this.known, { ...place, ...heading, rule: heading.code ?? heading.rule });
    }
    const finding = ESLINT.exec(line)?.groups;
    if (finding && ESLINT_FILE.test(this.previous)) this.eslintFile = this.previous;
    if (finding && this.eslintFile) {
      const parts = (finding.message ?? "").trim().split(/ {2,}/);
      const rule = parts.length > 1 ? parts.pop() : undefined;
      this.add(this.known, { ...finding, file: this.eslintFile, rule, message: parts.join(" ") });
    }
    return true;
  }

  private readWhole(line: string): void {
    const known = FORMATS.find((pattern) => pattern.test(line))?.exec(line)?.groups;
    if (line.endsWith("━")) this.biome = BIOME.exec(line)?.groups;
    else if (known) {
      if (!this.isRepeated(line)) this.add(this.known, { message: "is not formatted", ...known });
    } else {
      const fields = GENERIC.exec(line)?.groups;
      if (fields && !NO_FINDING.test(fields.message ?? "")) this.add(fields.column ? this.generic : this.vague, fields);
    }
  }

  /** Maven prints each compiler error twice. */
  private isRepeated(line: string): boolean {
    if (!line.startsWith("[ERROR]") || this.fromMaven.size >= MOST_DIAGNOSTICS) return false;
    return this.fromMaven.size === this.fromMaven.add(detached(line, 400)).size;
  }

  private add(list: Diagnostic[], { file = "", line, rule, level, message = "" }: Fields): void {
    if (list.length >= MOST_DIAGNOSTICS) {
      this.overflowed.add(list);
      return;
    }
    const diagnostic: Printed = { file: detached(file, 500), message: detached(message.trim(), 400) };
    if (line) diagnostic.line = Number(line.slice(0, 9));
    if (rule) diagnostic.rule = detached(rule, 100);
    if (level?.toLowerCase() === "warning") diagnostic.warning = true;
    if (this.folder) diagnostic.folder = this.folder;
    list.push(diagnostic);
  }

  /** Whether one of the lists holds everything that was found. */
  isWhole(list: Diagnostic[]): boolean {
    return !this.overflowed.has(list);
  }
}
