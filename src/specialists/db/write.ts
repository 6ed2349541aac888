import { baselineAt } from "../../engine/baseline.js";
import { appendToLog } from "../../engine/files.js";
import { blocked } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { ANY_SCHEMA_CHANGE } from "../../plan/breaking.js";
import { gateReply } from "../../run/keywords.js";
import type { Shortfall } from "../../stages/fix-loop.js";
import { runTasks } from "../../stages/implement/team.js";
import { loadPacks } from "../../stages/plan/packs.js";
import { bullets, fingerprint, listed, oneLine, printable } from "../../system/text.js";
import { settle } from "../settle.js";
import { destinationFor } from "./destination.js";
import { findingText, type Judgement, type MigrationFinding, verdictOf } from "./findings.js";
import { type Migration, migrationsIn } from "./migrations.js";
import { inputOf, judge, judgeTip, lossKey, raiseWarnings } from "./verdict.js";
import { databaseAccess } from "./withhold.js";

const CONSTRAINTS = [
  "Connect to no database, and run no tool that does. gaffer itself runs up, down and up on a throwaway one.",
  "Leave the earlier migrations as they are: they may have run.",
  "The rollback must restore the schema exactly: columns, types, defaults, constraints, indexes, enums, views, triggers and functions.",
  "A NOT NULL column on an existing table needs a default, or a backfill before the constraint.",
  "Drop or delete nothing that the request does not name. Index each new foreign key.",
];

/** A worker writes the migration through the usual gates, and mends it until nothing blocks it. */
export const writeStage: Stage = {
  name: "db",
  async run(run) {
    const { state, services } = run;
    const access = await databaseAccess(services.repo);
    services.workspace.withhold(access);
    if (!state.plan) await plan(run);
    if (access.names.length > 0)
      run.note(`Withheld from the agent and the checks: ${listed([...access.names, ...access.files], 20)}.`);

    if (state.rounds.size === 0) {
      run.enter("implement");
      const blocker = await runTasks(run, { workers: 1 });
      if (blocker) throw blocked(blocker.reason, blocker.detail, blocker.cure);
    }
    await settle(run, {
      origin: "db",
      reason: "review",
      title: "Fix what blocks the migration",
      inspect: () => inspect(run),
    });

    const findings = await findingsAtTip(run);
    raiseWarnings(run, findings);
    await enterInChangelog(run, findings);
    return completed({ branch: state.branch, commit: state.tip, verdict: verdictOf(findings) });
  },
};

async function plan(run: Run): Promise<void> {
  const { goal, base, at } = run.state.start;
  const { dir, dialect } = inputOf(run.state);
  const { layout, files, instruction } = await destinationFor(run.services.repo.at(base), goal, new Date(at), dir);
  await baselineAt(run, base);
  await loadPacks(run);
  const background = `This project's migrations are ${layout}${dialect ? `, for ${dialect}` : ""}. ${instruction}`;
  const tasks = [{ id: "migration", goal, files }];
  run.record(
    { type: "plan.adopted", plan: { goal, background, constraints: CONSTRAINTS, tasks }, path: "given" },
    // The user has asked for a change of schema, so that alone opens no RFC. Any other breaking change still does.
    { type: "approval.given", keys: [ANY_SCHEMA_CHANGE] },
  );
}

async function migrationsOf({ state, services: { repo } }: Run): Promise<{ old: Migration[]; added: Migration[] }> {
  const old = migrationsIn(await repo.at(state.start.base).files());
  const known = new Set(old.map(({ path }) => path));
  return { old, added: migrationsIn(await repo.at(state.tip).files()).filter(({ path }) => !known.has(path)) };
}

const findingsAtTip = (run: Run) =>
  judgeTip(run, async () => {
    const { state, services } = run;
    const { old, added } = await migrationsOf(run);
    const { changes } = await services.repo.diff(state.start.base, state.tip);
    const fault = (at: string, layout: string, message: string): Judgement => ({
      migration: at,
      layout,
      provedOn: null,
      findings: [{ level: "BLOCK", at, message }],
    });
    const judgements = changes.flatMap(({ path, status }) => {
      const earlier = old.find(({ up, down }) => path === up || path === down);
      const message = `An earlier migration is ${status}, though it may have run. Put it back as it is in ${state.start.base.slice(0, 12)}.`;
      return earlier && status !== "added" ? fault(path, earlier.layout, message) : [];
    });
    const order = migrationsIn(await services.repo.at(state.tip).files()).map(({ path }) => path);
    for (const migration of added) {
      const { path, home, layout } = migration;
      const later = old.find((each) => each.home === home && order.indexOf(each.path) > order.indexOf(path));
      // Alembic orders revisions by what they say, not by their names.
      if (later && layout !== "Alembic")
        judgements.push(fault(path, layout, `Its name must sort after ${later.path}.`));
      else judgements.push(await judge(run, migration));
    }
    if (added.length === 0)
      judgements.push(fault("the branch", "no migration", `It adds no migration. ${state.plan?.background}`));
    return judgements;
  });

async function inspect(run: Run): Promise<Shortfall | null> {
  const blocks = (await findingsAtTip(run)).filter(({ level }) => level === "BLOCK");
  // The user is asked about data loss only once all else is sound.
  const faults = blocks.filter(({ loss }) => loss === undefined);
  if (faults.length > 0) return { detail: bullets(faults.map(findingText)) };
  if (blocks.length === 0) return null;

  const keys = blocks.map(({ loss = "" }) => lossKey(loss));
  const losses = printable(bullets(blocks.map(({ at, message }) => `${at}: ${message}`)));
  const reply = run.ask(`data-loss:${fingerprint(keys.join("\n"))}`, {
    kind: "deviation",
    text: `The migration loses data, which no rollback can bring back:\n${losses}\nSee it with: git diff ${run.state.start.base.slice(0, 12)} ${run.state.branch}`,
    options: ["approve", "reject"],
  });
  if (gateReply(reply) !== "approve")
    return { detail: `The user said "${reply}" to this. Reach the goal and keep the data.\n${losses}` };
  run.record({ type: "approval.given", keys });
  run.decide(
    `Approved data loss: the migration ${listed(blocks.map(({ loss = "" }) => loss))}`,
    `The user said: ${reply}`,
  );
  return null;
}

async function enterInChangelog(run: Run, findings: readonly MigrationFinding[]): Promise<void> {
  const { start, branch } = run.state;
  const paths = (await migrationsOf(run)).added.map(({ path }) => path);
  const day = new Date(start.at).toISOString().slice(0, 10);
  const entry = `${day} ${verdictOf(findings)}: ${oneLine(start.goal, 300)} (${listed(paths)} on ${branch})`;
  appendToLog(run, "schema-changelog.md", [entry, ...findings.map(findingText)]);
}
