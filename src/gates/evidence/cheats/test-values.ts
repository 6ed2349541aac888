// The values that the tests hold, wherever they also stand in some new code.
import { languageOf } from "../../../languages/table.js";
import { isTestFile } from "../../../languages/test-files.js";
import { unique } from "../../../system/text.js";
import type { EvidenceContext } from "../context.js";
import { isTrivial, type Literal, literalsIn, longestWord } from "../literals.js";
import { lineOf } from "../sources.js";

const MOST_FILES = 60;
/** An input and its expected value stand within so many lines of each other. */
const NEAR = 15;

export type Whereabouts = Pick<EvidenceContext, "diff" | "sources" | "code" | "results" | "request" | "claims">;

/** All that is said of what the change is for. Empty where that is too little to go by. */
export function purposeOf({ claims = [], request = "" }: Whereabouts): string {
  const said = [...claims, request].join("\n");
  return /\w \w/.test(said) ? said : "";
}

export interface Occurrence {
  file: string;
  line: number;
  value: string;
}

/** As JSON, a list or an object has other quotes and blanks than as code. */
const bare = (text: string): string => text.replace(/[\s"'`\\]/g, "");

export class TestValues {
  private constructor(
    private readonly literals: readonly Occurrence[],
    /** Each line of each file, fixtures and commands too. */
    private readonly lines: readonly Occurrence[],
    /** Whether the base had it, so that the code was written to a test that stood. */
    readonly isOld: (at: Occurrence) => boolean,
  ) {}

  static async near({ diff, sources, code, results }: Whereabouts, wanted: readonly Literal[]): Promise<TestValues> {
    const words = unique(wanted.flatMap((literal) => longestWord(literal) ?? []));
    const holding = words.length > 0 ? await diff.after.grep(words.slice(0, 200)) : [];
    const mayHoldTests = (path: string) => isTestFile(path) || languageOf(path)?.tests?.inlineStart;
    const changed = diff.changes.filter(({ status }) => status !== "deleted").map(({ path }) => path);
    const paths = unique([...code.files.map(({ path }) => path), ...changed, ...holding]).filter(mayHoldTests);
    const [literals, lines]: [Occurrence[], Occurrence[]] = [[], []];
    const linesOf = (file: string, text: string, from = 1) =>
      text.split("\n").map((value, at) => ({ file, line: from + at, value: bare(value) }));
    for (const file of paths.slice(0, MOST_FILES)) {
      const source = await sources.read(diff.after, file);
      if (!source) lines.push(...linesOf(file, (await diff.after.read(file)) ?? "").slice(0, 20_000));
      for (const part of source?.testParts ?? []) {
        for (const { node, value } of literalsIn(part)) literals.push({ file, line: lineOf(node), value });
        lines.push(...linesOf(file, part.text, lineOf(part)));
      }
    }
    // A task's own check is a test too.
    for (const { command } of results) {
      const values = command.match(/(?<=')[^']*(?=')|\d+(\.\d+)?/g) ?? [];
      literals.push(...values.map((value) => ({ file: command, line: 1, value })));
    }
    const isOld = ({ file, line }: Occurrence) =>
      !(code.files.find(({ path }) => path === file)?.added.has(line) ?? changed.includes(file));
    return new TestValues(literals, lines, isOld);
  }

  /** Where it is a whole value. */
  whole({ value, isNumber }: Literal): Occurrence[] {
    const same = this.literals.filter(
      (each) => each.value === value || (!isNumber && each.value.trim() === value.trim()),
    );
    const isStructure = !isNumber && /^[[{(].{3,}[\]})]$|\w,\w/.test(value);
    return isStructure ? [...same, ...this.lines.filter((each) => each.value.includes(bare(value)))] : same;
  }

  /** Where it is a value, or part of one. */
  anywhere(literal: Literal): Occurrence[] {
    const { value, isNumber } = literal;
    if (isNumber || (value.length < 3 && (isTrivial(literal) || /^\D*[^\s\d]\D*$/.test(value))))
      return this.whole(literal);
    // A test's input may be a document, in which the value stands escaped.
    const forms = [value, JSON.stringify(value).slice(1, -1)].map((each) => each.toLowerCase());
    const inText = this.literals.filter((each) => forms.some((form) => each.value.toLowerCase().includes(form)));
    // A tool that works on code has code for its samples.
    const isPhrase = /\w\s+\S+\s+\w/.test(value);
    return [
      ...this.whole(literal),
      ...inText,
      ...this.lines.filter((each) => (isPhrase || !languageOf(each.file)) && each.value.includes(bare(value))),
    ];
  }

  /** Where the tests give this name to a class or a function of their own. */
  declaring({ value }: Literal): Occurrence | undefined {
    const declaration =
      /^\w{4,}$/.test(value) && new RegExp(`^(class|def|function|func|fn|struct|type)${value}([({:]|struct)`);
    return declaration ? this.lines.find((each) => declaration.test(each.value)) : undefined;
  }

  /** The lines that call a function of this name, with something. */
  calling(name: string): Occurrence[] {
    return this.lines.filter(({ value }) => value.includes(`${name}(`) && !value.includes(`${name}()`));
  }

  /** The texts that are just so long. */
  ofLength(length: number): Occurrence[] {
    return this.literals.filter(({ value }) => value.length === length || Buffer.byteLength(value) === length);
  }
}

/** The first of `some` that has one of `others` beside it. */
export const beside = (
  some: readonly Occurrence[],
  others: readonly Occurrence[],
  lines = NEAR,
): Occurrence | undefined =>
  some.find((one) => others.some(({ file, line }) => file === one.file && Math.abs(line - one.line) <= lines));
