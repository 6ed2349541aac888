import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { checkCommit } from "../../checks/check-commit.js";
import { missingProgram } from "../../checks/exists.js";
import { describeFailure } from "../../checks/failures.js";
import { appendToLog } from "../../engine/files.js";
import { blocked } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { gateReply } from "../../run/keywords.js";
import { UsageError } from "../../system/errors.js";
import { tryLock } from "../../system/process/lock.js";
import { ensureGafferDir } from "../../system/project-files.js";
import { paragraphs } from "../../system/template.js";
import { fingerprint, oneLine } from "../../system/text.js";
import { type Checklist, checklistSchema, checklistText, drawUpChecklist, releaseName } from "./checklist.js";
import { hasBegun } from "./execute.js";
import { historyOf } from "./history.js";
import { type DeployOutcome, deployOutcomeSchema, Rollout } from "./rollout.js";
import { findRoute, inputSchema, type Route, routeSchema } from "./route.js";

export const deployStage: Stage = {
  name: "deploy",
  async run(run) {
    const route = await run.step("route", routeSchema, () => chooseRoute(run));
    run.decide(`Deploy with \`${oneLine(run.services.secrets.mask(route.command))}\``, `${route.source}.`);
    const lock = tryLock(join(ensureGafferDir(run.services.repo.root, "deploy"), `${route.target}.lock`));
    if (!lock) throw new UsageError(`Another run is deploying to ${route.target}.`, "Wait for it to end: gaffer runs");
    try {
      const { status, account } = await run.step("outcome", deployOutcomeSchema, () => deploy(run, route));
      if (status !== "success") throw blocked("stage", [...account, "To try again, start a new deploy."].join("\n"));
      return completed({ status });
    } finally {
      lock.release();
    }
  },
};

async function chooseRoute({ state, services: { repo, config } }: Run): Promise<Route> {
  const files = repo.at(state.start.base);
  const has = (path: string) => existsSync(join(repo.root, path));
  const route = await findRoute(inputSchema.parse(state.start.input), config.deploy, { files, has });
  // A rollback that cannot start must not be found out when it is needed.
  for (const command of config.setup ? [] : [route.command, route.rollback ?? ""].filter(Boolean)) {
    const why = await missingProgram(command, { root: repo.root, files, willCreate: () => false });
    if (why) {
      const chosen = command === route.command ? ` (${route.source})` : "";
      throw new UsageError(
        `\`${oneLine(command)}\`${chosen} cannot run: ${why}`,
        "Install it, or set `deploy` in .gaffer/config.json.",
      );
    }
  }
  return route;
}

async function deploy(run: Run, route: Route): Promise<DeployOutcome> {
  if (!hasBegun(run, "deploy")) {
    await passChecks(run);
    await clear(run, route);
  }
  const { lastRun = run.id } = historyOf(run.services.repo.root, route.target);
  if (hasBegun(run, "deploy") && lastRun !== run.id)
    throw blocked("stage", `Run ${lastRun} has deployed to ${route.target} since, so this one must touch it no more.`);
  const checklist = checklistSchema.parse(run.state.steps.get("checklist"));
  const outcome = await new Rollout(run, route, checklist).carryOut();
  appendToLog(run, "deploy/log.md", [`${outcome.status}: ${releaseName(checklist.release)} to ${route.target}`]);
  return outcome;
}

/** Outright: a failure that is old is still no thing to deploy. */
async function passChecks(run: Run): Promise<void> {
  const { services, signal } = run;
  const { base: commit, checks } = run.state.start;
  if (checks.length === 0)
    return run.raise({
      concern: "The project has no checks, so nothing tested this release.",
      remedy: "Set `checks` in .gaffer/config.json.",
    });
  await run.step("checks passed", z.null(), async () => {
    run.enter("checks");
    const worktree = await services.workspace.acquire(commit, "clean", signal);
    const onCheck = (command: string) => run.show("deploy", `checking: ${oneLine(command)}`);
    const order = { worktree, commit, required: checks, anew: true, signal, onCheck };
    const { failures, concerns } = await checkCommit(services, order).finally(() => worktree.release());
    for (const concern of concerns) run.raise(concern);
    if (failures.length === 0) return null;
    throw blocked(
      "stage",
      paragraphs(`Nothing was deployed: the checks fail on ${commit.slice(0, 12)}.`, ...failures.map(describeFailure)),
    );
  });
}

/** Drawn up anew until the deploy begins, since files and releases may change while a question waits. */
async function clear(run: Run, route: Route): Promise<void> {
  run.enter("checklist");
  const checklist = await drawUpChecklist(run, route);
  run.record({ type: "step.recorded", key: "checklist", value: checklist });
  if (route.production === null) return;
  const missing = checklist.items.filter(({ state }) => state === "missing");
  if (missing.length > 0) {
    const cure = { advice: "After a new commit or config, start a new deploy. After writing the rollback plan" };
    throw blocked(
      "stage",
      paragraphs(
        `Nothing was deployed. This counts as production, since ${route.production}, and it lacks:`,
        checklistText(missing),
        route.target !== "production" &&
          `If it is not production, say so in .gaffer/config.json: "deploy": { "targets": { "${route.target}": { "production": false } } }`,
      ),
      cure,
    );
  }
  askForTheWord(run, route, checklist);
}

function askForTheWord(run: Run, route: Route, { items, release }: Checklist): void {
  const text = paragraphs(
    `Deploy ${releaseName(release)} to ${route.target}? It counts as production, since ${route.production}.`,
    `The command is \`${oneLine(route.command, 1000)}\`: ${route.source}.`,
    checklistText(items),
  );
  // An approval is for what the user was shown, and for nothing that has changed since.
  const reply = run.ask(`production:${fingerprint(text)}`, {
    kind: "deviation",
    text: run.services.secrets.mask(text),
    options: ["approve", "reject"],
  });
  if (gateReply(reply) !== "approve") throw blocked("cancelled", `Nothing was deployed: you said "${oneLine(reply)}".`);
  run.decide(`Approved ${releaseName(release)} for ${route.target}`, `The user said: ${reply}`);
}
