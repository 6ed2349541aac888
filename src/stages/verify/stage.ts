import * as z from "zod";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { criteriaOf } from "../../run/follows.js";
import { seriousFindings } from "../../run/review.js";
import { paragraphs } from "../../system/template.js";
import { bullets, oneLine, unique } from "../../system/text.js";
import { fixUntilSound } from "../fix-loop.js";
import type { WorkerOptions } from "../implement/worker-options.js";
import { CleanChecks } from "./clean-checks.js";
import { UNMET } from "./criteria.js";
import { closeGaps } from "./evidence.js";
import { verifyTip } from "./final.js";
import { reviewTip } from "./review.js";

const MOST_FAILURES_TOLD = 5;

/** The three reviews and final verification, each with its capped loop of fixes. */
export const ralphVerifyStage = ({
  maxIterations,
  workerOptions,
}: {
  maxIterations?: number;
  workerOptions?: Partial<WorkerOptions>;
} = {}): Stage => ({
  name: "ralph-verify",
  async run(run) {
    const tipAfter = (key: string, work: () => Promise<void>) =>
      run.step(key, z.string(), async () => {
        await work();
        return run.state.tip;
      });
    const checks = new CleanChecks(run);
    try {
      // A fix for a failing check is where special-casing is most tempting, so it is reviewed too. Each further
      // pass follows a round of fixing, and those are capped.
      for (let pass = 0, isSettled = false; !isSettled; pass++) {
        const reviewed = await tipAfter(`reviewed:${pass}`, async () => {
          if (run.state.start.config.evidence === "strict")
            await tipAfter(`proved:${pass}`, () => closeGaps(run, workerOptions));
          await reviewUntilSound(run, checks, workerOptions);
        });
        const verified = await tipAfter(`verified:${pass}`, () =>
          verifyUntilSound(run, { cap: maxIterations, workerOptions, checks }),
        );
        isSettled = reviewed === verified;
      }
    } finally {
      await checks.stop();
    }
    const { branch, tip, verification } = run.state;
    return completed({
      branch,
      commit: tip,
      tests: verification?.tests ?? null,
      deliverables: verification?.deliverables ?? [],
    });
  },
});

const reviewUntilSound = (run: Run, checks: CleanChecks, workerOptions?: Partial<WorkerOptions>) =>
  fixUntilSound(run, {
    origin: "review",
    cap: run.state.limits.qualityLoops,
    limit: "qualityLoops",
    reason: "review",
    title: "Fix what the reviewers found",
    workerOptions,
    async inspect(look) {
      await checks.startAhead();
      const findings = seriousFindings(await reviewTip(run, look));
      if (findings.length === 0) return null;
      await checks.stop();
      return { detail: bullets(findings) };
    },
  });

export const verifyUntilSound = (
  run: Run,
  {
    cap = run.state.limits.iterations,
    workerOptions,
    checks = new CleanChecks(run),
  }: { cap?: number; workerOptions?: Partial<WorkerOptions>; checks?: CleanChecks } = {},
): Promise<void> =>
  fixUntilSound(run, {
    origin: "verify",
    cap,
    limit: "iterations",
    reason: "attempts",
    title: "Fix what fails in a clean checkout",
    workerOptions,
    async inspect(look) {
      const failures = (await verifyTip(run, checks, look)).failures.slice(0, MOST_FAILURES_TOLD);
      if (failures.length === 0) return null;
      const criteria = failures.map(({ command }) =>
        criteriaOf(run.state).flatMap(({ text, check }) => (check && check === command ? text : [])),
      );
      const areCriteria = failures.every(({ detail }, index) => detail.startsWith(UNMET) || criteria[index]?.length);
      const unproved = unique(criteria.flat()).map((text) => `This criterion is not met: ${oneLine(text, 2000)}`);
      return {
        ...(areCriteria && { title: "Fix what the acceptance criteria still lack" }),
        detail: paragraphs(...unproved.slice(0, MOST_FAILURES_TOLD), ...failures.map(({ detail }) => detail)),
        checks: failures.flatMap(({ command }) => command ?? []),
      };
    },
  });
