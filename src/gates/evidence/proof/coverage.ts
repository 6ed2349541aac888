// Which changed statements the checks execute, and in which tests. A probe in front of each one tells.
import type { TestRef } from "../../../languages/evidence/types.js";
import { listed, oneLine, plural, unique } from "../../../system/text.js";
import type { Observation } from "../../types.js";
import { type Changed, isLogic } from "../changed-code.js";
import type { EvidenceContext } from "../context.js";
import { functionOf } from "../functions.js";
import type { Lab } from "../lab.js";
import { applied, type Edit } from "../sources.js";
import { faultsAt, prefixed } from "../statements.js";

export interface Reach {
  commands: string[];
  /** Those that are known. */
  tests: TestRef[];
  /** Something else may execute it too. */
  hasOthers: boolean;
}

export interface Coverage {
  executed: Map<Changed, Reach>;
  unexecuted: Changed[];
  /** Those whose probe did not fire. `settleSilent` finds out which they are. */
  silent: Changed[];
  /** Every statement is one or the other. */
  isWhole: boolean;
}

export async function measureCoverage({ code, lab }: EvidenceContext): Promise<Coverage> {
  const statements = code.statements.filter(({ isData }) => !isData);
  const coverage: Coverage = { executed: new Map(), unexecuted: [], silent: [], isWhole: true };
  if (statements.length === 0) return coverage;
  const edits = applied(probesFor(statements, lab.log));
  const outcome = await lab.run({ what: "which changed lines the tests run", edits, only: lab.likely, isProbed: true });
  if (!outcome) return { ...coverage, isWhole: false };

  for (const { probe, command, file, name } of outcome.hits) {
    const statement = statements[probe];
    if (!statement) continue;
    const reach = coverage.executed.get(statement) ?? { commands: [], tests: [], hasOthers: false };
    coverage.executed.set(statement, reach);
    if (!reach.commands.includes(command)) reach.commands.push(command);
    if (file || name) reach.tests.push({ file, name });
    else reach.hasOthers = true;
  }
  return { ...coverage, silent: statements.filter((statement) => !coverage.executed.has(statement)) };
}

/** A probe may have been unable to write, as under a mock of the file system, or its test may have been left out. */
export const settleSilent = (lab: Lab, coverage: Coverage): Promise<void> =>
  settleByFaults(lab, coverage.silent, coverage, true);

function probesFor(statements: readonly Changed[], path: string): Edit[] {
  const sources = unique(statements.map(({ source }) => source));
  const recorderOf = (source: Changed["source"]) => ({
    name: `gafferProbe${sources.indexOf(source)}`,
    log: JSON.stringify(path),
  });
  return [
    ...sources.flatMap((source) =>
      (source.syntax.recorder?.(source.root, recorderOf(source)) ?? []).map((splice) => ({ ...splice, source })),
    ),
    ...prefixed(statements.map((each, at) => [each, each.source.syntax.probe(at, recorderOf(each.source))])),
  ];
}

/** Where tests pass though these statements throw, none of them runs. Otherwise each half is tried. */
async function settleByFaults(
  lab: Lab,
  statements: readonly Changed[],
  coverage: Coverage,
  isOwed = false,
): Promise<void> {
  const [first] = statements;
  if (!first) return;
  const outcome = await lab.run({
    what: "whether lines run that seem not to",
    edits: applied(faultsAt(statements)),
    isOwed,
  });
  if (outcome?.verdict === "passed") coverage.unexecuted.push(...statements);
  else if (outcome && statements.length > 1) {
    const half = Math.ceil(statements.length / 2);
    await lab.each([statements.slice(0, half), statements.slice(half)], (some) => settleByFaults(lab, some, coverage));
  } else if (outcome?.verdict === "failed")
    coverage.executed.set(first, { commands: lab.commands, tests: [], hasOthers: true });
  else coverage.isWhole = false;
}

/** One finding for each file. Where none of its new logic runs, that has an impact. */
export function untested({ executed, unexecuted }: Coverage): Observation[] {
  const running = new Set([...executed.keys()].filter(isLogic).map(({ source }) => source));
  return unique(unexecuted.map(({ source }) => source))
    .map((source): Observation => {
      const own = unexecuted.filter((statement) => statement.source === source);
      const lines = unique(own.map(({ line }) => line)).sort((a, b) => a - b);
      const names = unique(own.flatMap((statement) => functionOf(statement)?.name || [])).map((name) => `\`${name}\``);
      const where = `${lines.length > 1 ? "lines" : "line"} ${listed(lines.map(String), 12)}`;
      const isWhole = !running.has(source) && own.some(isLogic);
      const first = oneLine(own[0]?.node.text.split("\n")[0] ?? "", 80);
      return {
        severity: "warn",
        rule: "untested",
        file: source.path,
        line: (own.find(isLogic) ?? own[0])?.line,
        lines,
        subject: source.path,
        message: isWhole
          ? `No check executes the new logic of ${source.path} (${where}).`
          : `No check executes ${plural(own.length, "changed statement")} of ${source.path}: ${where}.`,
        impact: isWhole ? "The checks would pass whatever that code does." : undefined,
        remedy: `Add a test that ${isWhole && names.length > 0 ? `calls ${listed(names, 3)}` : `gets ${names[0] ?? "the code"} to \`${first}\``}, and asserts on the result.`,
      };
    })
    .sort((a, b) => (b.lines?.length ?? 0) - (a.lines?.length ?? 0));
}
