// Puts one fault into each changed line that runs, and sees whether the tests that reach it notice.
import { posix } from "node:path";
import { distinctTests, wholeFiles } from "../../../checks/focus/focus.js";
import { isSensitivePath } from "../../../languages/symbols/sensitivity.js";
import { listed, oneLine, unique } from "../../../system/text.js";
import type { Evidence } from "../../finding.js";
import type { Observation } from "../../types.js";
import { isLogic } from "../changed-code.js";
import { functionOf } from "../functions.js";
import type { Lab } from "../lab.js";
import { faultOf, type Mutant, mutantsOf } from "../mutants.js";
import { applied } from "../sources.js";
import type { Outcome, Trial } from "../trial.js";
import type { Coverage, Reach } from "./coverage.js";

/** More would not be read, and the verdict is the same. */
const MOST_SURVIVORS = { inAll: 8, inOneFunction: 3 };
/** More tests than this are named by their files. */
const MOST_NAMED = 100;

interface Target {
  /** The second is for when the first does not compile. */
  choices: Mutant[];
  reach: Reach;
}

interface Fate {
  mutant: Mutant;
  reach: Reach;
  /** Null: not tried. */
  verdict: Outcome["verdict"] | null;
  /** Every test has met it. */
  isFinal: boolean;
}

export async function hunt(
  lab: Lab,
  coverage: Coverage,
): Promise<{ found: Observation[]; tally: Evidence["mutants"] }> {
  const targets = targetsOf(coverage);
  let fates = await tryAll(lab, targets, true);
  // Tests that fail merely for running without the others would seem to catch every fault.
  if (!(await passAlone(lab, fates))) fates = await tryAll(lab, targets, false);
  const unsure = fates.filter(({ verdict, isFinal }) => verdict === "passed" && !isFinal);
  if (!lab.isBrief) await putToAll(lab, unsure);
  const count = (...verdicts: Fate["verdict"][]) => fates.filter(({ verdict }) => verdicts.includes(verdict)).length;
  const caught = count("failed", "hung");
  return {
    found: fates.filter(({ verdict }) => verdict === "passed").map(survivor),
    tally: { possible: fates.length - count("invalid"), tried: caught + count("passed"), caught },
  };
}

const ownerOf = ({ statement }: Mutant) => functionOf(statement)?.node.id;

/** An `elif` is a part of its `if`, and may not have been reached. Its own code is then told of as untested. */
const guardsUnrunCode = ({ source, start }: Mutant, silent: Coverage["silent"]): boolean =>
  silent.some(({ source: own, node }) => {
    const clause = own === source ? node.parent?.parent : undefined;
    return clause && /^(elif|elsif|else_if)/.test(clause.type) && clause.startIndex <= start && start < node.startIndex;
  });

/** The riskiest first: sensitive files, then the likeliest faults, with each function taking its turn. */
function targetsOf({ executed, silent }: Coverage): Target[] {
  const byLine = new Map<string, Target>();
  for (const [statement, reach] of executed) {
    if (!isLogic(statement)) continue;
    for (const mutant of mutantsOf(statement).filter(({ line }) => statement.file.added.has(line))) {
      if (guardsUnrunCode(mutant, silent)) continue;
      const key = `${statement.source.path}:${mutant.line}`;
      const target = byLine.get(key) ?? { choices: [], reach };
      byLine.set(key, target);
      if (target.reach === reach && target.choices.length < 2) target.choices.push(mutant);
    }
  }
  const turns = new Map<number | undefined, number>();
  const weightOf = ({ choices: [mutant] }: Target): number => {
    if (!mutant) return 0;
    const owner = ownerOf(mutant);
    turns.set(owner, (turns.get(owner) ?? 0) + 1);
    return (isSensitivePath(mutant.source.path) ? 0 : 100) + mutant.rank + (turns.get(owner) ?? 0);
  };
  return [...byLine]
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([, target]) => ({ target, weight: weightOf(target) }))
    .sort((a, b) => a.weight - b.weight)
    .map(({ target }) => target);
}

function narrowed(like: string, all: Reach["tests"]): Trial["only"] {
  const named = distinctTests(all);
  const tests = named.length > MOST_NAMED ? wholeFiles(unique(named.map(({ file }) => file))) : named;
  return tests.length > 0 && tests.length <= MOST_NAMED ? { like, tests } : undefined;
}

function tryAll(lab: Lab, targets: readonly Target[], isNarrow: boolean): Promise<Fate[]> {
  const { inAll, inOneFunction } = MOST_SURVIVORS;
  const owners: (number | undefined)[] = [];
  return lab.each(targets, async ({ choices, reach }) => {
    let fate: Fate | undefined;
    for (const mutant of choices) {
      const only = isNarrow ? narrowed(mutant.source.path, reach.tests) : undefined;
      const trial = { what: `a fault at ${placeOf(mutant)}`, edits: applied([mutant]), commands: reach.commands, only };
      const isEnough =
        owners.length >= inAll || owners.filter((owner) => owner === ownerOf(mutant)).length >= inOneFunction;
      const outcome = isEnough ? null : await lab.run(trial);
      fate = { mutant, reach, verdict: outcome?.verdict ?? null, isFinal: !only };
      if (fate.verdict !== "invalid") break;
    }
    if (fate?.verdict === "passed") owners.push(ownerOf(fate.mutant));
    return fate as Fate;
  });
}

async function passAlone(lab: Lab, fates: readonly Fate[]): Promise<boolean> {
  const caught = fates.filter(({ verdict, isFinal }) => (verdict === "failed" || verdict === "hung") && !isFinal);
  for (const syntax of unique(caught.map(({ mutant }) => mutant.source.syntax))) {
    const isOwn = ({ mutant }: Fate) => mutant.source.syntax === syntax;
    const own = caught.filter(isOwn);
    const keyOf = ({ tests }: Reach) =>
      unique(tests.map((test) => JSON.stringify(test)))
        .sort()
        .join();
    const clean = new Set(
      fates.filter((fate) => isOwn(fate) && fate.verdict === "passed").map(({ reach }) => keyOf(reach)),
    );
    const unproved = own.filter(({ reach }) => !clean.has(keyOf(reach)));
    const only = narrowed(
      own[0]?.mutant.source.path ?? "",
      unproved.flatMap(({ reach }) => reach.tests),
    );
    const commands = unique(own.flatMap(({ reach }) => reach.commands));
    const outcome = only && (await lab.runUnaltered({ commands, only }));
    if (outcome && outcome.verdict !== "passed") return false;
  }
  return true;
}

/** A test may depend on a line without running it, through what was kept. So all meet the survivors, at once if they can. */
async function putToAll(lab: Lab, fates: readonly Fate[]): Promise<void> {
  const [first] = fates;
  if (!first) return;
  const edits = applied(fates.map(({ mutant }) => mutant));
  const outcome = await lab.run({ what: "the faults that got through, on every test", edits, isOwed: !first.isFinal });
  for (const fate of fates) fate.isFinal = true;
  if (outcome?.verdict === "passed") return;
  if (outcome && fates.length > 1) await lab.each(fates, (fate) => putToAll(lab, [fate]));
  else for (const fate of fates) fate.verdict = outcome?.verdict ?? null;
}

const placeOf = ({ source, line }: Mutant): string => `${source.path}:${line}`;

function survivor({ mutant, reach, isFinal }: Fate): Observation {
  const fault = faultOf(mutant);
  const name = functionOf(mutant.statement)?.name;
  const tests = unique(reach.tests.map(({ file, name }) => oneLine(name || posix.basename(file), 60)));
  const isBoundary = fault.before.replace(/([<>])=/g, "$1") === fault.after.replace(/([<>])=/g, "$1");
  return {
    severity: "warn",
    rule: "survivor",
    file: mutant.source.path,
    line: mutant.line,
    subject: `${name}\n${fault.before}\n${fault.after}`,
    message: `${tests.length > 0 ? `This line runs in ${listed(tests, 2)}, yet` : "This line runs, yet"} ${isFinal ? "every check still passes" : "those tests still pass"} with a fault in it.`,
    fault,
    remedy: `Add a test${name ? ` of \`${name}\`` : ""} ${isBoundary ? "with a value right at that limit" : "whose expected result would be different with that fault"}.`,
  };
}
