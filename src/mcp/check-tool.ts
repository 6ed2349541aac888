// The model may say where its change begins. What is checked, and what is let through, stay the user's to say.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { outputsOf, shortlist } from "../app/check/formats/shortlist.js";
import { baseText, headline, isUnchecked } from "../app/check/formats/wording.js";
import { CONFIG, configAt } from "../app/check/policy.js";
import { checkSides } from "../app/check/report.js";
import { type Sides, sidesOf } from "../app/check/sides.js";
import { storeOf } from "../app/check/store.js";
import type { CheckReport } from "../app/check/types.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import type { Repo } from "../system/git/types.js";
import { oneLine } from "../system/text.js";
import { LONGEST_WAIT_SECONDS } from "./steer-tools.js";
import type { Call, Toolbox } from "./toolbox.js";

const MOST_LISTED = { block: 20, warn: 10 };

/** One check, which outlasts the call that began it: a project's tests may take longer than a client waits. */
class Job {
  step = "Reading the change";
  readonly listeners = new Set<Call["progress"]>();
  readonly report: Promise<CheckReport>;
  private readonly controller = new AbortController();

  constructor(
    repo: Repo,
    private readonly sides: Sides,
    private readonly fresh: boolean,
    clientLeft: AbortSignal,
    earlier?: Job,
  ) {
    const signal = AbortSignal.any([this.controller.signal, clientLeft]);
    const onProgress = (step: string) => {
      this.step = step;
      for (const listener of this.listeners) listener(step);
    };
    this.report = Promise.allSettled([earlier?.report]).then(() =>
      checkSides(repo, sides, { fresh, signal, onProgress }),
    );
    // No call may be waiting when it fails. The next one gets the error.
    this.report.catch(() => {});
  }

  answers(sides: Sides, fresh: boolean): boolean {
    return !this.controller.signal.aborted && isDeepStrictEqual(sides, this.sides) && (this.fresh || !fresh);
  }

  stop(): void {
    this.controller.abort(new UsageError("This check was cancelled, or gave way to a newer one.", "Call check again."));
  }

  /** Whether it ended in time. Cancelling the call stops it. */
  async wait(seconds: number, { signal, progress }: Call): Promise<boolean> {
    const stop = () => this.stop();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    this.listeners.add(progress);
    const ended = Promise.allSettled([this.report]).then(() => true);
    const hasEnded = await Promise.race([ended, sleep(seconds * 1000, false, { ref: false })]);
    signal.removeEventListener("abort", stop);
    this.listeners.delete(progress);
    return hasEnded;
  }
}

/** The config comes from the base, so to choose a base could be to choose a config. */
async function requireUsualConfig(repo: Repo, { base }: Sides): Promise<void> {
  const usual = (await sidesOf(repo, {})).base;
  const configOf = (commit: string) => configAt(repo, commit, storeOf(repo.root));
  if (isDeepStrictEqual(await configOf(base.commit), await configOf(usual.commit))) return;
  throw new UsageError(
    `${oneLine(base.name)} has another ${CONFIG} than the default base, ${oneLine(usual.name)}, and only the user can choose a config.`,
    "Leave out base, or ask the user to run `gaffer check --base` in a terminal.",
  );
}

function nextStep({ verdict, files, findings }: CheckReport): string {
  if (files === 0)
    return "Nothing was checked. If the work is committed, call check with the commit before it as base.";
  if (verdict === "BLOCK")
    return "It is not done. Mend what blocks, without weakening a test, and call check again. If a finding is meant, show it to the user: only they can accept it.";
  if (findings.some(isUnchecked))
    return "Tell the user what was not checked, and every warning. Don't call the change verified.";
  return verdict === "WARN" ? "Tell the user every warning, and the base." : "Tell the user the result, and the base.";
}

function checkView(report: CheckReport): object {
  const { verdict, files, checks, evidence, notes } = report;
  const { shown, more } = shortlist(report.findings, MOST_LISTED);
  return {
    state: "finished",
    verdict: files > 0 ? verdict : null,
    summary: headline(report),
    base: baseText(report),
    ...{ files, checks, evidence, notes },
    findings: shown.map((finding) => ({ ...finding, output: undefined })),
    moreFindings: more ?? undefined,
    outputs: outputsOf(shown),
    next: nextStep(report),
  };
}

/** `clientLeft` ends a check that is still going on. */
export function addCheckTool(tools: Toolbox, clientLeft: AbortSignal): void {
  let pending: Job | undefined;
  tools.add(
    "check",
    {
      description:
        "Judge the working tree's change, committed or not: run the project's checks on it, and find weakened tests, credentials and breaking exports. It starts no agent, and changes no file.",
      input: {
        base: z
          .string()
          .optional()
          .describe(
            "Judge all since the fork from this commit. Default: the default branch; on that branch, its upstream or HEAD",
          ),
        fresh: z
          .boolean()
          .default(false)
          .describe("Use no earlier result. Only after a change outside the repo, such as a service that was down"),
        waitSeconds: z
          .number()
          .min(0)
          .default(LONGEST_WAIT_SECONDS)
          .describe(`Wait for the verdict, for up to ${LONGEST_WAIT_SECONDS}. The check goes on after that`),
      },
    },
    async ({ base, fresh, waitSeconds }, call) => {
      const repo = await openRepo(call.root);
      const sides = await sidesOf(repo, { base });
      if (base !== undefined) await requireUsualConfig(repo, sides);
      if (!pending?.answers(sides, fresh)) {
        pending?.stop();
        pending = new Job(repo, sides, fresh, clientLeft, pending);
      }
      const job = pending;
      if (!(await job.wait(Math.min(waitSeconds, LONGEST_WAIT_SECONDS), call))) {
        const next = "There is no verdict yet. Change no file, and call check again with the same arguments.";
        return { state: "running", step: job.step, next };
      }
      if (pending === job) pending = undefined;
      return checkView(await job.report);
    },
  );
}
