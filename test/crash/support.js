// Kills a run, takes it up again as its user would, and compares its end with that of a run that was never killed.
import assert from "node:assert/strict";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { linesOf, Site } from "./site.js";

const MOST_STARTS = 2000;
const HUNG_AFTER_MS = 170_000;

/** Events that a restart writes again. Any other shows that the run has moved on. */
const REPEATED = /^(run\.resumed|stage\.started|phase\.entered|time\.passed|work\.saved|call\.(started|metered))$/;
const isProgress = ({ type, end }) => !REPEATED.test(type) && end?.kind !== "stopped";

/** What the user would type next, or null once the run is over. */
function nextCommand(site) {
  const { answers = {}, guidance } = site.scenario;
  const events = site.events();
  if (events.length === 0) return site.args;
  const { stop } = events.findLast(({ type }) => /^run\.(started|stopped|resumed)$/.test(type));
  if (stop?.kind === "done") return null;
  if (stop?.kind === "waiting") {
    const answer = answers[stop.question.kind];
    assert.ok(answer, `an unexpected question: ${stop.question.text}`);
    return ["answer", answer];
  }
  if (stop?.kind !== "blocked" || /^To go on after all|^Free some disk space/.test(stop.blocker.cure?.advice))
    return ["resume"];
  assert.ok(guidance && !events.some(({ type }) => type === "run.guided"), `blocked: ${stop.blocker.detail}`);
  return ["resume", guidance];
}

/**
 * Starts gaffer once. It dies by itself `at` one of these visits, or is killed `after` so many `points` and `ms`.
 * `strike` is another fault in place of that kill, of which gaffer may fail.
 */
async function live(site, args, { at = [], after, strike }) {
  const trace = site.path("points");
  const { child, done } = site.start(args, { GAFFER_TRACE_POINTS: trace, GAFFER_KILL_AT: at.join(",") });
  let isHit = false;
  const kill = () => {
    isHit = true;
    if (strike) strike();
    else child.kill("SIGKILL");
  };
  const timers = [setTimeout(() => child.kill("SIGKILL"), HUNG_AFTER_MS)];
  if (after) {
    const watch = setInterval(() => {
      if (linesOf(trace).length < after.points) return;
      clearInterval(watch);
      timers.push(setTimeout(kill, after.ms));
    }, 10);
    timers.push(watch);
  }
  const { code, signal, stderr } = await done;
  for (const timer of timers) clearTimeout(timer);
  const visits = linesOf(trace);
  rmSync(trace, { force: true });
  const isSound = signal
    ? (isHit && !strike) || at.includes(visits.at(-1))
    : isHit || (code !== 2 && site.events().at(-1).type === "run.stopped");
  assert.ok(isSound, `gaffer ${args[0]} failed or hung:\n${stderr}`);
  return { visits, hasDied: signal !== null };
}

/**
 * Takes a site's run to its end. `killer(site)` is asked before each start for the order that `live` takes, with
 * `onKill(visit)` if it wants to know. Returns each start's visits to named points.
 */
export async function playOut(site, killer = () => ({})) {
  const starts = [];
  for (let args = nextCommand(site); args; args = nextCommand(site)) {
    assert.ok(starts.length < MOST_STARTS, "the run never ends");
    const order = killer(site);
    const before = site.events();
    const { visits, hasDied } = await live(site, args, order);
    starts.push(visits);
    if (hasDied) order.onKill?.(visits.at(-1));
    assert.deepEqual(site.events().slice(0, before.length), before, "the journal was rewritten");
  }
  return starts;
}

/** All that a kill must not change. */
async function outcomeOf(site) {
  const { git, base } = site.repo;
  const { report } = await site.gaffer("status");
  const events = site.events();
  const calls = new Map(site.events("call.started").map((event) => [event.call, event]));
  const finished = site.events("call.finished").filter(({ end }) => end.kind !== "stopped");
  const tip = report.branch ?? base;
  const lines = (...args) =>
    git(...args)
      .split("\n")
      .filter(Boolean);
  const commits = lines(
    "log",
    "--reverse",
    "--format=%(trailers:key=Gaffer-Task,valueonly,separator=) %s",
    `${base}..${tip}`,
  );
  const count = (type) => site.events(type).length;
  const files = readdirSync(site.path("repo", ".gaffer"), { recursive: true });

  assert.equal(report.commit, report.branch && git("rev-parse", tip), "the branch is not where the report says");
  assert.equal(git("status", "--porcelain"), "", "the user's checkout has changed");
  assert.deepEqual(site.processes(), [], "processes are left");
  assert.equal(site.held(), undefined, "a worktree is held");
  assert.ok(site.calls <= calls.size, "a call is missing from the journal");
  assert.equal(report.usage.inputTokens, 100 * count("call.metered"), "spending was forgotten");
  assert.ok(
    events.every(({ workedMs }, index) => workedMs >= (events[index - 1]?.workedMs ?? 0)),
    "time ran back",
  );
  assert.ok(existsSync(site.runFile("report.md")), "there is no report");
  return {
    status: report.status,
    branches: lines("branch", "--format=%(refname:short)"),
    tree: git("rev-parse", `${tip}^{tree}`),
    changed: lines("diff", "--name-only", base, tip),
    subjects: commits.toSorted(),
    commits: (site.scenario.isOrderFree ? commits.toSorted() : commits).map((line) => line.split(" ")[0]),
    finishedCalls: finished
      .map(({ call }) => ["role", "purpose", "task"].map((key) => calls.get(call)[key]).join(" "))
      .sort(),
    attempts: site
      .events("attempt.started")
      .map(({ task, rung }) => `${task} ${rung}`)
      .sort(),
    rejections: report.rejections.map(({ task, gate }) => `${task} ${gate}`),
    concerns: report.concerns.map(({ concern }) => concern).sort(),
    answered: count("question.answered"),
    rungs: [count("task.diagnosed"), count("tasks.replaced")],
    workInProgress: lines("for-each-ref", "refs/gaffer/*/wip/*"),
    documents: files
      .filter((path) => path.endsWith(".md"))
      .map((path) => path.replace(/\d{8}-[\w-]+/, "RUN"))
      .sort(),
  };
}

/** Plays a scenario in a new site. A failure says where the run had been killed. */
async function trial(scenario, killer, judge) {
  const site = new Site(scenario);
  const kills = [];
  const noting = () => {
    const order = killer(site);
    const onKill = (visit) => {
      kills.push(visit);
      order.onKill?.(visit);
    };
    return { ...order, onKill };
  };
  try {
    const visits = await playOut(site, noting);
    const outcome = await outcomeOf(site);
    judge(outcome);
    return { visits, outcome, kills };
  } catch (error) {
    error.message = `Killed after: ${kills.join(", ") || "nothing"}\n${error.message}`;
    throw error;
  } finally {
    site.remove();
  }
}

/** The run that is never killed. */
export async function reference(scenario) {
  const judge = (outcome) => {
    assert.match(outcome.status, /^DONE/);
    assert.deepEqual(outcome, { ...outcome, ...scenario.expected });
  };
  return { scenario, ...(await trial(scenario, () => ({}), judge)) };
}

/** Plays the reference's scenario under a killer, and requires the same end. Returns the visits that it died at. */
export async function survives({ scenario, outcome }, killer) {
  return (await trial(scenario, killer, (actual) => assert.deepEqual(actual, outcome))).kills;
}

export const pointOf = (visit) => visit.replace(/#\d+$/, "");

/** A new run, killed once: at this visit of its nth start. A team's order varies, so the visit may never come. */
export function killOnce(ref, nthStart, visit) {
  let starts = 0;
  return survives(ref, () => ({ at: starts++ === nthStart ? [visit] : [] }));
}

/**
 * One run, killed at point after point. `quota` maps a point to the kills that it has left, and is used up.
 * A point is spared until the run has moved on, so that its kills spread over the run.
 */
export function killInChain(ref, quota) {
  const killedAt = new Map();
  return survives(ref, (site) => {
    const progress = () => site.events().filter(isProgress).length;
    const now = progress();
    const due = [...quota].filter(([point, left]) => left > 0 && killedAt.get(point) !== now);
    return {
      at: due.map(([point]) => `${point}#1`),
      onKill(visit) {
        const point = pointOf(visit);
        quota.set(point, quota.get(point) - 1);
        killedAt.set(point, progress());
      },
    };
  });
}

/** Chains, until each of these points has had a kill or a whole run no longer passes it. Returns the points hit. */
export async function killAtEach(ref, points) {
  const quota = new Map([...points].map((point) => [point, 1]));
  const hit = new Set();
  for (let kills = [null]; kills.length > 0 && [...quota.values()].includes(1); ) {
    kills = await killInChain(ref, quota);
    for (const visit of kills) hit.add(pointOf(visit));
  }
  return hit;
}

/** Numbers in [0, 1) that depend on the seed alone. */
export function seeded(seed) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/**
 * One run, killed from outside up to `most` times. Each moment is a random delay after a random number of points,
 * so kills fall inside effects too, and spread over the run however slow the machine is.
 */
export function killAtRandom(ref, random, most) {
  let left = most;
  return survives(ref, () => {
    const after = { points: 1 + Math.floor(random() * 40), ms: random() * 40 };
    return left > 0 ? { after, onKill: () => left-- } : {};
  });
}
