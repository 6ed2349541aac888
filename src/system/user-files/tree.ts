import { UsageError } from "../errors.js";

export const MAX_DEPTH = 50;
/** Values of JSON, or lines of Markdown: twenty for each task of the largest plan. Memory goes by these, not by bytes. */
export const MAX_ENTRIES = 200_000;

/** A JSON or YAML value that knows its line. */
export interface Tree {
  line: number;
  value: string | number | boolean | null | Tree[] | Map<string, Tree>;
  /** What stood between double quotes, where that holds a backslash. */
  typed?: string;
}

/** Something wrong at a line of the file that is being read. */
export class LineFault extends Error {
  constructor(
    readonly line: number,
    readonly problem: string,
    readonly cure: string,
  ) {
    super(problem);
  }
}

/** Runs a reader, and gives its faults the file's name. */
export function inFile<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof LineFault) throw new UsageError(`${path}, line ${error.line}: ${error.problem}`, error.cure);
    throw error;
  }
}

export const tooDeep = (line: number): LineFault =>
  new LineFault(line, `This is nested more than ${MAX_DEPTH} levels deep.`, "Check that it is the right file.");

export const tooManyEntries = (line: number): LineFault =>
  new LineFault(
    line,
    "By here the file has more entries than gaffer reads.",
    "Check that it is the right file, or shorten it.",
  );

export const givenTwice = (name: string, line: number, first: number): LineFault =>
  new LineFault(line, `${name} is given twice, here and on line ${first}.`, "Merge the two, or remove one.");
