// Sets up what the verifier needs for a change that belongs to no run, and reports what it finds.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { compareToBaseline } from "../../checks/compare.js";
import type { CheckResult } from "../../checks/result.js";
import { type CheckServices, openServices } from "../../checks/services.js";
import { otherDependencies } from "../../checks/survey/other-dependencies.js";
import { testTotals } from "../../checks/totals.js";
import { loadConfigFile } from "../../config/load.js";
import { Change } from "../../gates/change.js";
import { EvidenceGate } from "../../gates/evidence/gate.js";
import { blocks, type Finding } from "../../gates/finding.js";
import { findingSchema } from "../../gates/finding-schema.js";
import { historyGate } from "../../gates/secrets.js";
import type { Gate, Policy, Unplanned } from "../../gates/types.js";
import { submoduleGate, unknownBaseGate } from "../../gates/unchecked.js";
import { GATES, verify } from "../../gates/verify.js";
import { RecoverableError, UsageError } from "../../system/errors.js";
import { namesIn, remove, statOf } from "../../system/files.js";
import { Git } from "../../system/git/command.js";
import { snapshotCommit } from "../../system/git/commits.js";
import type { Repo } from "../../system/git/types.js";
import { matcher } from "../../system/paths.js";
import { endLeftovers } from "../../system/process/registry.js";
import { listed, oneLine, plural, unique } from "../../system/text.js";
import { type Baseline, Baselines, isLasting } from "./baseline.js";
import { CONFIG, commandChanges, configAt } from "./policy.js";
import { runSideBySide } from "./side-by-side.js";
import type { Sides } from "./sides.js";
import { pruneStores, storeOf } from "./store.js";
import type { CheckOptions, CheckReport } from "./types.js";

/** The owner of its worktrees. Nothing in them needs saving, so any check takes over those of one that died. */
const OWNER = "check";
/** Among findings of one severity, the weightiest come first. */
const GATE_ORDER: readonly Finding["gate"][] = ["secrets", "scope", "checks", "tamper", "evidence", "api"];

type Verified = Omit<CheckReport, "base" | "baseName" | "tree"> & {
  /** Asking again would give the same. */
  isLasting: boolean;
};

export async function verifyChange(repo: Repo, sides: Sides, logs: string, options: CheckOptions): Promise<Verified> {
  const { commit: base } = sides.base;
  // Not the logs, which another check may be writing.
  for (const name of options.fresh ? namesIn(logs) : [])
    if (/^(check|survey|report)-.*\.json$/.test(name)) await remove(join(logs, name));
  await pruneStores();
  mkdirSync(logs, { recursive: true, mode: 0o700 });
  const config = options.config === undefined ? await configAt(repo, base, logs) : loadConfigFile(options.config);
  const files = { logs, processes: join(storeOf(repo.root), "processes") };
  await endLeftovers(files.processes);
  const services = await openServices({ repo, config, limits: config.limits, files }, OWNER, base);
  try {
    await services.workspace.releaseAll();
    const isSame = sides.tree === (await repo.treeOf(base));
    return await (isSame ? verifyAround(services, sides, options) : verifyWith(services, sides, options));
  } catch (error) {
    if (error instanceof RecoverableError) throw new UsageError(error.problem, `${error.advice} check again.`);
    throw error;
  } finally {
    await services.workspace.releaseAll();
  }
}

/** For what the two trees do not show. */
const gatesAround = ({ base, tip, unseen = [] }: Sides): Gate[] => [
  ...(base.doubt ? [unknownBaseGate(base.doubt)] : []),
  ...(tip ? [historyGate(tip)] : []),
  submoduleGate(unseen),
];

const accepted = ({ config }: CheckServices, { accept = [] }: CheckOptions) => [...(config.accept ?? []), ...accept];

/** The files that only a finding shows to be part of the change count too. */
async function judged(change: Change, policy: Policy, gates: readonly Gate[], { unseen = [] }: Sides) {
  const findings = (await verify(change, policy, { gates }))
    .map((finding) => findingSchema.parse(finding))
    .sort((a, b) => Number(blocks(b)) - Number(blocks(a)) || GATE_ORDER.indexOf(a.gate) - GATE_ORDER.indexOf(b.gate));
  const leaking = findings.flatMap(({ gate, file }) => (gate === "secrets" && file) || []);
  return {
    verdict: findings.some(blocks) ? "BLOCK" : findings.length > 0 ? "WARN" : "PASS",
    files: unique([...(await change.files()), ...unseen, ...leaking]).length,
    findings,
  } as const;
}

/** The candidate is the base's tree, so no check has to run. */
async function verifyAround(services: CheckServices, sides: Sides, options: CheckOptions): Promise<Verified> {
  const change = new Change(services, services.base, services.base);
  const policy = { accept: accepted(services, options), unplanned: { added: [], dropped: [] } };
  const found = await judged(change, policy, gatesAround(sides), sides);
  const notes = unknownIds(options, found.findings).map((note) => services.secrets.mask(note));
  return { ...found, checks: [], notes, isLasting: true };
}

async function verifyWith(services: CheckServices, sides: Sides, options: CheckOptions): Promise<Verified> {
  const { tree } = sides;
  const { repo, config, base, workspace } = services;
  const { signal = new AbortController().signal } = options;
  const mask = (text: string) => services.secrets.mask(text);
  const onProgress = (step: string) => options.onProgress?.(mask(step));
  const baselines = await Baselines.of(services);
  const baseline = await baselines.atBase({
    signal,
    onCheck: (command) => onProgress(`On the base: ${oneLine(command)}`),
  });
  requireEnding(baseline.results, config.limits.checkSeconds);

  const candidate = await snapshotCommit(new Git(repo.root), tree, [base]);
  const unplanned = { survey: baseline.survey, ...(await commandChanges(services, candidate, baseline.survey.checks)) };
  const policy: Policy = {
    protected: config.protected,
    changesTests: options.changesTests,
    baseline: baseline.results,
    required: options.checks,
    accept: accepted(services, options),
    unplanned,
  };
  const worktree = await workspace.acquire(candidate, "clean", signal);
  const onCheck = (command: string, commit: string) =>
    onProgress(
      `${commit === candidate ? "On the change" : commit === base ? "On the base" : "With the base's tests"}: ${oneLine(command)}`,
    );
  const onTrial = (what: string) => onProgress(`Trying ${what}`);
  const change = new Change(services, base, candidate, { worktree, signal, onCheck, onTrial, isAsCaptured: true });
  await runSideBySide(change, policy, baseline, signal);
  const evidence = new EvidenceGate({ claims: await subjectsOf(repo, sides) });
  const { verdict, files, findings } = await judged(change, policy, [...GATES, ...gatesAround(sides), evidence], sides);

  const checked = await change.checked(policy);
  const results = [...checked.results.values()];
  if (await isNextBase(change, unplanned, findings)) baselines.keep(tree, baseline);
  const isSetBack = findings.some(({ rule }) => rule === "install") || results.some(({ ended }) => ended !== "exited");
  return {
    verdict,
    files,
    findings,
    evidence: evidence.measured,
    checks: results.map((result) => ({ command: mask(result.command), ok: result.ok, tests: testTotals([result]) })),
    notes: [
      ...(services.sandbox.lack ? [services.sandbox.notice ?? ""] : []),
      ...baseline.notes,
      ...unknownIds(options, findings),
      ...idleGlobs(options, await change.files()),
      ...oldFailures(baseline, results),
      ...(await unusedConfig(services, options)),
    ].map(mask),
    isLasting: isLasting(baseline) && !isSetBack,
  };
}

/** Of the commits that lead to the candidate. */
async function subjectsOf(repo: Repo, { base, tip }: Sides): Promise<string[]> {
  const range = tip ? ["rev-list", "--no-merges", "--format=>%s", tip, `^${base.commit}`, "--"] : undefined;
  return (range && (await repo.git(range)).match(/(?<=^>).+/gm)) ?? [];
}

/** Whether all that the survey found of the base holds for the candidate too. */
async function isNextBase(change: Change, { added, dropped, survey }: Unplanned, findings: readonly Finding[]) {
  const isSound = survey?.hasRunningTests && survey.blindSpots.length + added.length + dropped.length === 0;
  const isGreen = !findings.some(({ gate, rule }) => gate === "checks" || (gate === "tamper" && rule !== "changed"));
  return isSound && isGreen && (await otherDependencies(change.services, change.candidate)).length === 0;
}

function requireEnding(results: readonly CheckResult[], seconds: number): void {
  const endless = results.find(({ ended }) => ended === "timeout");
  if (!endless) return;
  throw new UsageError(
    `The check \`${oneLine(endless.command)}\` did not finish in ${seconds} seconds on the base.`,
    `In ${CONFIG}, raise "limits.checkSeconds", or set "checks" to commands that end by themselves.`,
  );
}

function oldFailures(baseline: Baseline, results: readonly CheckResult[]): string[] {
  return baseline.results.flatMap((before) => {
    const result = results.find(({ command }) => command === before.command);
    if (!result || before.ok || result.ok) return [];
    const old = compareToBaseline(before, result).oldFailures.map((text) => oneLine(text, 80));
    const which = old.length > 0 ? `, with ${plural(old.length, "failure")} in common: ${listed(old, 2)}` : ".";
    return `\`${oneLine(before.command)}\` fails on the base too${which}`;
  });
}

async function unusedConfig({ repo, base }: CheckServices, { config }: CheckOptions): Promise<string[]> {
  const isUnused =
    config === undefined && statOf(join(repo.root, CONFIG)) && !(await repo.at(base).files()).includes(CONFIG);
  return isUnused ? [`${CONFIG} is not in the base, so it was not used. To use it now: --config ${CONFIG}`] : [];
}

const unknownIds = ({ accept = [] }: CheckOptions, findings: readonly Finding[]): string[] =>
  accept
    .filter((id) => !findings.some((finding) => finding.id === id))
    .map((id) => `No finding has the id ${oneLine(id)}, so accepting it did nothing.`);

const idleGlobs = ({ changesTests = [] }: CheckOptions, files: readonly string[]): string[] =>
  changesTests
    .filter((glob) => !files.some(matcher([glob])))
    .map(
      (glob) => `--changes-tests ${oneLine(glob)} names no changed file. Paths count from the top of the repository.`,
    );
