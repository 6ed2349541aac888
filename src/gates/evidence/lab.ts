// Runs trials: the project's tests, on the candidate with some files altered. It keeps the time, and what it has found.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, isAbsolute, join, relative } from "node:path";
import { wholeFiles } from "../../checks/focus/focus.js";
import type { CheckResult } from "../../checks/result.js";
import { runCheck } from "../../checks/run.js";
import type { CheckServices } from "../../checks/services.js";
import { trialVariables } from "../../checks/trial-variables.js";
import { BUSY, complaintsOf } from "../../checks/trouble.js";
import { looksLikeBuild, looksLikeLint } from "../../languages/commands.js";
import { textOf } from "../../system/files.js";
import { parsedJson } from "../../system/json.js";
import { writeWhole } from "../../system/project-files.js";
import { unique } from "../../system/text.js";
import type { CheckPlace } from "../change.js";
import { type Lane, Lanes } from "./lanes.js";
import { type Hit, type Outcome, outcomeSchema, type Trial, verdictOn } from "./trial.js";

const BUDGET = { times: 3, leastMs: 20_000, mostMs: 300_000, briefMs: 180_000 };
/** A trial that takes this much longer than twice the usual time hangs. */
const PATIENCE_MS = 2000;

export interface Scope {
  /** The test files that stand for a slow suite. Empty where it is run whole. */
  likely: readonly string[];
  /** Survivors need not meet the whole suite, and there is less time. */
  isBrief: boolean;
}

export class Lab {
  /** The scope's, as a trial names them. */
  readonly likely: Trial["only"];
  readonly isBrief: boolean;
  /** The checks that may run the code. */
  readonly commands: string[];
  /** Where probes write. */
  readonly log: string;
  /** A trial was left out, or cut short. */
  isOutOfTime = false;
  private readonly lanes: Lanes;
  private readonly deadline: number;
  /** How long all tests take, and those that a trial may name. */
  private readonly usualMs: { all: number; some: number };
  private runs = 0;

  constructor(
    private readonly services: CheckServices,
    private readonly commit: string,
    private readonly place: CheckPlace,
    /** The candidate's own. */
    private readonly results: ReadonlyMap<string, CheckResult>,
    { likely, isBrief }: Scope,
  ) {
    this.likely = likely[0] ? { like: likely[0], tests: wholeFiles(likely) } : undefined;
    this.isBrief = isBrief;
    const all = [...results.values()];
    const running = all.filter(
      ({ command, runsTests, ended }) =>
        ended === "exited" && (runsTests || !(looksLikeLint(command) || looksLikeBuild(command))),
    );
    const timeOf = (some: CheckResult[]) => some.reduce((sum, { ms = 0 }) => sum + ms, 0);
    const { evidenceSeconds = 0 } = services.limits;
    const budget = Math.min(
      Math.max(BUDGET.times * timeOf(all), BUDGET.leastMs),
      isBrief ? BUDGET.briefMs : BUDGET.mostMs,
    );
    this.deadline = Date.now() + (evidenceSeconds * 1000 || budget);
    this.usualMs = { all: timeOf(running), some: timeOf(running) };
    this.commands = running.map(({ command }) => command);
    this.lanes = new Lanes(services, commit, place);
    this.log = join(mkdtempSync(join(tmpdir(), "gaffer-probes-")), "log");
  }

  /** Null where the time has run out. */
  async run(trial: Trial): Promise<Outcome | null> {
    const { repo, results, workspace } = this.services;
    const { what: _, isOwed: __, ...question } = trial;
    const asked = JSON.stringify([question, this.commands, await workspace.fingerprint()]);
    const file = results.path(await repo.treeOf(this.commit), asked.replaceAll(this.log, ""), "-trial.json");
    const known = outcomeSchema.safeParse(parsedJson(textOf(file) ?? "")).data;
    if (known) return known;
    const outcome = await this.lanes.use((lane) => this.runIn(lane, trial));
    if (!outcome) this.isOutOfTime = true;
    // A hang may be the machine's.
    else if (outcome.verdict !== "hung") writeWhole(file, JSON.stringify(outcome), { durable: false });
    return outcome;
  }

  /** A trial for every test. Where the likely ones already fail for its edits, a slow suite is spared the rest. */
  async runOnAll(trial: Trial): Promise<Outcome | null> {
    const only = this.likely;
    const some = only && (await this.run({ ...trial, only }));
    if (some?.verdict === "invalid") return some;
    if (some?.verdict === "failed" && (await this.runUnaltered({ only }))?.verdict === "passed") return some;
    return this.run(trial);
  }

  /** Shows whether some tests fail merely for running without the others. */
  runUnaltered(tests: Pick<Trial, "commands" | "only">): Promise<Outcome | null> {
    return this.run({ what: "the same tests with no fault", edits: {}, ...tests, isOwed: true });
  }

  /** Works on as many items at once as there can be lanes, in their order. */
  async each<Item, T>(items: readonly Item[], work: (item: Item) => Promise<T>): Promise<T[]> {
    const done: T[] = [];
    const pending = items.entries();
    const worker = async () => {
      for (const [at, item] of pending) done[at] = await work(item);
    };
    const workers = await Promise.allSettled(Array.from({ length: this.lanes.most }, worker));
    for (const ended of workers) if (ended.status === "rejected") throw ended.reason;
    return done;
  }

  async close(): Promise<void> {
    rmSync(dirname(this.log), { recursive: true, force: true });
    await this.lanes.close();
  }

  private async runIn(lane: Lane, trial: Trial): Promise<Outcome | null> {
    // A whole slow suite shares the cores with the other trials, and with final verification.
    const limit = (trial.only ? 2 * this.usualMs.some : (this.likely ? 4 : 2) * this.usualMs.all) + PATIENCE_MS;
    const left = () => Math.max(this.deadline - Date.now(), trial.isOwed ? limit : 0);
    if (left() <= 0) return null;
    this.place.onTrial?.(trial.what);
    const isOpenEnded = trial.isProbed || Object.keys(trial.edits).length === 0 || left() < limit;
    const outcome = await this.runOnce(lane, trial, isOpenEnded ? left() : limit);
    if (outcome.verdict !== "hung") {
      lane.isWarm = true;
      return outcome;
    }
    if (isOpenEnded) return null;
    // It may only have been building what the checks had built elsewhere.
    if (lane.isWarm) return outcome;
    return (await this.runIn(lane, { ...trial, edits: {} })) && this.runIn(lane, trial);
  }

  private async runOnce({ worktree }: Lane, trial: Trial, timeoutMs: number): Promise<Outcome> {
    const { services } = this;
    const { edits, commands = this.commands, watch = [], only } = trial;
    const testsOf = (extensions: RegExp) => (only && extensions.test(only.like) ? only.tests : []);
    await worktree.checkout(this.commit);
    for (const [path, text] of Object.entries(edits)) {
      const file = join(worktree.path, path);
      mkdirSync(dirname(file), { recursive: true });
      if (text === null) rmSync(file, { force: true });
      else writeFileSync(file, text);
    }
    // Waiting for a turn is no part of a trial's time.
    let spent = 0;
    const outcome: Outcome = { verdict: "passed", failed: [], passed: [], hits: [] };
    const builds = [...services.builds, ...[...this.results.keys()].filter(looksLikeBuild)];
    for (const command of unique([...builds, ...commands])) {
      const own = this.results.get(command);
      // An old failure would end the run before it has shown anything.
      const stopsAtFailure = !trial.isProbed && watch.length === 0 && own?.ok === true;
      const log = join(services.files.logs, `trial-${process.pid}-${this.commit.slice(0, 8)}-${this.runs++}.log`);
      const run = async () => {
        const began = Date.now();
        const result = await runCheck(command, {
          cwd: worktree.path,
          env: { ...worktree.env, ...trialVariables(stopsAtFailure ? "stop" : "all", worktree.path, testsOf) },
          registry: services.files.processes,
          log,
          timeoutMs: Math.max(timeoutMs - spent, 1),
          signal: this.place.signal,
          secrets: services.secrets,
          sandbox: services.sandbox.forCheck(worktree.path),
          inHome: services.inHome.get(command),
        });
        spent += Date.now() - began;
        return result;
      };
      if (trial.isProbed) writeFileSync(this.log, "");
      let { value: result, wasCrowded } = await services.turns.take(false, run);
      if (wasCrowded && BUSY.test(complaintsOf([result]))) {
        services.turns.fromNowOnOneAtATime();
        result = (await services.turns.take(true, run)).value;
      }
      const { verdict, failed } = verdictOn(result, own, builds.includes(command));
      rmSync(log, { force: true });
      outcome.failed.push(...failed);
      outcome.passed.push(
        ...result.tests.filter(({ id, status }) => status === "passed" && watch.includes(id)).map(({ id }) => id),
      );
      if (trial.isProbed) outcome.hits.push(...this.hitsOf(command, worktree.path));
      if (outcome.verdict === "passed" || verdict === "hung") outcome.verdict = verdict;
      if (verdict !== "passed" && (verdict !== "failed" || stopsAtFailure)) break;
    }
    if (trial.isProbed && outcome.verdict !== "hung") {
      this.usualMs.some = spent;
      if (!only) this.usualMs.all = this.usualMs.some;
    }
    return outcome;
  }

  private hitsOf(command: string, root: string): Hit[] {
    return unique(readFileSync(this.log, "utf8").split("\n")).flatMap((line) => {
      const [number, file = "", name = ""] = line.split("\t");
      return number
        ? { probe: Number(number), command, file: isAbsolute(file) ? relative(root, file) : file, name }
        : [];
    });
  }
}
