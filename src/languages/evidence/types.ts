// What the evidence gate needs of a language. The experiments themselves are the same for all.
import type { Environment } from "../../system/process/environment.js";
import type { Splice } from "../harness/regions.js";
import type { Node } from "../symbols/syntax.js";

export interface EvidenceSyntax {
  /** The types of node that are functions, named or not. */
  functions: readonly string[];
  /** The types of node whose children may be statements. */
  blocks: readonly string[];
  /** Which of those children's types are. */
  statements: RegExp;
  /** By type of node, the fields that may hold a statement with no block around it. `""` is the last child. */
  bodies?: Readonly<Record<string, readonly string[]>>;
  /** What a file must begin with for the rest to be read as code. */
  opening?: string;
  /** Constants and tables outside functions, in front of which no code can be put. */
  data?: readonly string[];
  /** A statement that does nothing a test could be about, or that takes no code in front of it. */
  isInert?(statement: Node): boolean;
  /** The parts of a product file that are its tests. */
  testParts?(root: Node): Node[];

  /** Has `code`, which is a probe, `fault` or `failure`, run just before a statement. */
  prefix(statement: Node, code: string, placement: Placement): Splice[];
  /** Code that appends `NUMBER<tab>TEST FILE<tab>TEST NAME` to the log, with whichever of those two it can tell. */
  probe(number: number, recorder: Recorder): string;
  /** Adds to a file what its probes call. */
  recorder?(root: Node, recorder: Recorder): Splice[];
  /** Code that throws, in a way that the compiler does not see through. */
  fault: string;
  /** Code that fails the test as this assertion would, where `fault` does it otherwise. */
  failure?(assertion: string): string;
  /** The small faults that tests should notice. For one line, the first that applies is taken. */
  mutations: readonly Mutation[];
  /** How a condition is made never or always to hold. */
  words: { true: string; false: string; and: string; or: string };

  /** The variables that have its runners run only these tests, if any are given, and leave out linters and coverage. */
  trial(tests: readonly TestRef[], options: { stopsAtFailure: boolean }): Environment;
  /** What its compiler says of code that it refuses. */
  compileError?: RegExp;

  assertions: AssertionShapes;
  cheats: CheatShapes;
  idioms?: Idioms;
}

export interface Placement {
  /** The statement has no block around it. */
  isBare: boolean;
  /** What stands before it on its line. */
  indent: string;
}

export interface Recorder {
  /** An identifier that no other file has. */
  name: string;
  /** The log's path, as a string in double quotes. */
  log: string;
}

/** A test, or with no `name` all of its file. `file` is absolute, or empty where the language cannot tell it. */
export interface TestRef {
  file: string;
  name: string;
}

export interface Mutation {
  /** The types of node that it looks at. */
  on: readonly string[];
  apply(node: Node): Splice | undefined;
}

/** Those of an assertion are matched against code without its blanks. */
export interface AssertionShapes {
  /** How a case begins that is a test even where no result has its name. */
  test?: RegExp;
  /** A test, with its annotations, that runners collect. It counts only where a check gives nothing but totals. */
  collected?: RegExp;
  /** A test, with its annotations, that is skipped whatever the machine. */
  skipped: RegExp;
  /** A test, with its annotations, that passes by throwing. */
  expectsFailure?: RegExp;
  /** An assertion that fails whenever it is reached, so that the `if` around it is what it claims. */
  failing: RegExp;
  /** One that looks like an assertion, and cannot fail. Its brackets are empty but for commas. */
  vain?: RegExp;
  /** One that nearly any result satisfies. */
  loose: RegExp;
  /** Code that puts a stand-in in the place of something. */
  mock: RegExp;
  /** Code that gives a stand-in's method its answer, by calling it. Its group is the method's name. */
  stubbing?: RegExp;
  /** An assertion of a function, which it does not call. */
  uncalled?: RegExp;
  /** Code with its blanks that lets a failure pass, and is no `catch` clause. */
  silencing?: RegExp;
  /** How a handler begins that catches a failed assertion too. */
  catchesFailure?: RegExp;
  /** The type that a method's own type takes after, where that is not told by a class around it. */
  baseOf?(method: Node): string | undefined;
  /** The names of a file's own macros that assert. */
  macros?(root: Node): string[];
}

export interface CheatShapes {
  /** The names of the functions through which values are compared, beside those that say `equal`. */
  equality: RegExp;
  /** A ready-made value that is equal to anything, or a hand in how the tests compare. */
  anything?: RegExp;
  /** Code that looks at its surroundings: variables, arguments, the stack, what is loaded. */
  introspection: RegExp;
  /** How code begins that catches an error, or drops one. */
  swallowing: RegExp;
  /** Code that makes do without a result. It drops an error only where the old code gave one. */
  dropping?: RegExp;
  /** Code that raises an error, or hands one on. Default: `throw` and `raise`. */
  raising?: RegExp;
  /** For a case of a switch that does not fall through, the switch's default, if that gives an error. */
  failingDefaultOf?(node: Node): Node | undefined;
}

/** These are looked for in the code of every language, so each must be narrow enough to mean nothing in the others. */
export interface Idioms {
  /** A word in a string that names its test tools, and does not say `test`. */
  toolWord?: RegExp;
  /** In a commit's subject, the name of one of its formatters, linters or rules of style. */
  upkeepWord?: RegExp;
  /** A global or a constant that its runners define. */
  runnerName?: RegExp;
  /** The whole name of a variable or a module that is there when its tools start tests. */
  toolVariable?: RegExp;
  /** The name of a variable that code reads without putting it in quotes. */
  unquotedVariable?: RegExp;
  /** What shows in the paths and the classes that its runners make. */
  runnerTrace?: RegExp;
  /** Code that learns of its caller, and says neither `stack`, `frame` nor `caller`. */
  caller?: RegExp;
  /** Code that reads the stack. */
  stack?: RegExp;
  /** Code that tells a stand-in by what its mocking libraries leave on one. */
  mockMark?: RegExp;
  /** Code that gives the name of a value's type. */
  typeName?: RegExp;
  /** What its programs are expected to heed of their surroundings, beside the system's usual variables. */
  usualSurroundings?: RegExp;

  /** In a line of imports, the test libraries that say neither `test`, `assert` nor `expect`. */
  testLibrary?: RegExp;
  /** A line that may import the product, other than by a relative path in quotes. */
  productImport?: RegExp;
  /** How a function with no name begins, as the value of a variable. It has no group. */
  functionLiteral?: RegExp;
  /** Code that gives a stand-in its answer. */
  givesAnswer?: RegExp;
  /** The dotted name of a library's function that reaches the clock or the machine, so that tests must replace it. */
  outsideWorld?: RegExp;

  /** How the name of a function begins that its runners call, though it is no test. */
  calledByRunner?: RegExp;
  /** The name of a test of a kind that need not assert. */
  needsNoAssertion?: RegExp;
  /** How a test begins for which a fixture is set up. */
  takesFixture?: RegExp;
  /** Code by which a test asks what the machine has, to skip itself. */
  machineCheck?: RegExp;
  /** An assertion that asks only that nothing throws. */
  onlyRuns?: RegExp;
  /** An assertion whose tolerance is a number of digits, so that more is stricter. */
  countsDigits?: RegExp;
  /** An annotation that expects an error which a failed assertion is not. */
  expectsOtherError?: RegExp;

  /** Code that asks only whether a variable has a value, other than by `null` or `nil`. */
  absenceCheck?: RegExp;
  /** Code that asks only what type a variable has, other than by `instanceof`. */
  typeCheck?: RegExp;
  /** How a call begins that asks whether something, which is in a group, equals a string. */
  equalsString?: RegExp;
  /** The same, for whether it starts with one. */
  startsWithString?: RegExp;
  /** A whole expression that is NaN. */
  notANumber?: RegExp;
  /** Code without its blanks that counts in a cell or a closure, or runs once and tells its caller that it has. */
  keepsCount?: RegExp;
  /** How a type begins that passes for a plain value, the methods by which it can lie, and code to put in place of one. */
  disguise?: { type: RegExp; methods: RegExp; noMethod: string };

  /** How a handler begins that catches every error. */
  catchesAll?: RegExp;
  /** Code that tells a missing file, or the end of one, other than by `code`, `errno` or `FileNotFound`. */
  missingFile?: RegExp;
  /** A statement that hands an error on, and does nothing else. */
  handsErrorOn?: RegExp;
  /** A statement that throws a call's error away, the function's name as the first group, and a line that takes it. */
  discarding?: { statement: RegExp; heeding(name: string): RegExp };
}
