import * as z from "zod";
import type { Run } from "../../engine/run.js";
import { type Checklist, releaseName, wayBack } from "./checklist.js";
import { execute, executeOnce, type Job } from "./execute.js";
import { expectedOf, tellsApart } from "./expectation.js";
import { awaitHealth, type Check, type Health, healthSchema, probe, watchHealth } from "./health.js";
import { type Release, remember } from "./history.js";
import { healthAddress, type Route } from "./route.js";
import { takeScreenshot } from "./screenshot.js";

export const deployOutcomeSchema = z.object({
  status: z.enum(["success", "failed", "rolled back"]),
  url: z.string().nullable(),
  /** Of the new release. */
  health: healthSchema,
  screenshot: z.string().nullable(),
  monitoring: z.enum(["confirmed", "not confirmed"]),
  /** What went wrong, and what is live now. */
  account: z.array(z.string()),
});
export type DeployOutcome = z.infer<typeof deployOutcomeSchema>;

const NO_ADDRESS: Health = { state: "unknown", detail: "no address is known" };
const LOCAL_SERVER =
  "A server that the command starts by itself ends with it. Have a service manager or a container engine start it.";

/** From the deploy command to the last health check. Each step is recorded, so a resume repeats none. */
export class Rollout {
  private url: string | undefined;

  constructor(
    private readonly run: Run,
    private readonly route: Route,
    private readonly checklist: Checklist,
  ) {
    this.url = route.url;
  }

  async carryOut(): Promise<DeployOutcome> {
    const { run, route } = this;
    const { release, previous } = this.checklist;
    const { root } = run.services.repo;
    run.enter("deploy");
    const ending = await executeOnce(run, this.job("deploy", route.command, release.commit), () =>
      remember(root, route.target, { lastRun: run.id }),
    );
    this.url ??= ending.url;
    run.enter("health");

    if (ending.failure !== null) {
      // It may have failed half way. A site that still serves is left alone.
      const health = await this.healthOf("health after failure", undefined);
      const account = [`The deploy failed: ${ending.failure}`];
      if (health.state === "unhealthy")
        return this.rollBack(health, [...account, `The site is unhealthy: ${health.detail}.`]);
      const left =
        health.state === "healthy" ? "The site still answers" : `The site's health is unknown (${health.detail})`;
      return this.outcome("failed", health, [...account, `${left}, so nothing was rolled back.`]);
    }

    const health = await this.watched(await this.healthOf("health", release));
    if (health.state === "unhealthy") {
      const isLocal = health.detail === "ECONNREFUSED" && /\/\/(localhost|127\.|\[::1\])/.test(this.address ?? "");
      return this.rollBack(health, [
        `The new release is unhealthy: ${health.detail}.`,
        ...(isLocal ? [LOCAL_SERVER] : []),
      ]);
    }
    if (ending.isAssumed && !(health.state === "healthy" && tellsApart(route.expect, release, previous))) {
      const live = previous ? releaseName(previous) : "an earlier one";
      return this.outcome("failed", health, [
        `The deploy was cut off, and nothing shows whether this release or ${live} is live.`,
      ]);
    }
    if (health.state === "unknown") {
      run.raise({
        concern: `The release's health is unverified: ${health.detail}.`,
        impact: "It may be down.",
        remedy: "Look at it yourself, and set deploy.url to an address that answers without a login.",
      });
    }
    if (route.expect !== undefined && expectedOf(route.expect, release) === undefined)
      run.raise({
        concern: "deploy.expect was not checked, since this commit has no version.",
        impact: "The site may still serve an earlier release.",
        remedy: "Give the project a version, or expect {commit}.",
      });
    const outcome = {
      ...this.outcome("success", health, [], await this.screenshot()),
      monitoring: await this.monitoring(),
    };
    remember(root, route.target, { good: release });
    return outcome;
  }

  private job(name: Job["name"], command: string, commit: string): Job {
    const { release, previous } = this.checklist;
    const env = {
      GAFFER_DEPLOY_TARGET: this.route.target,
      GAFFER_DEPLOY_COMMIT: commit,
      GAFFER_DEPLOY_VERSION: (commit === release.commit ? release : previous)?.version ?? "",
      GAFFER_PREVIOUS_COMMIT: previous?.commit ?? "",
      GAFFER_PREVIOUS_VERSION: previous?.version ?? "",
    };
    return { name, command, commit, env };
  }

  private get address(): string | undefined {
    return healthAddress(this.route, this.url);
  }

  /** `release` is the one that should be live. */
  private checkFor(release: Release | undefined): Check | null {
    const { address, route, run } = this;
    const expect = expectedOf(route.expect, release);
    return address === undefined ? null : { address, expect, signal: run.signal };
  }

  private healthOf(step: string, release: Release | undefined): Promise<Health> {
    const check = this.checkFor(release);
    return this.run.step(step, healthSchema, () => (check ? awaitHealth(check, this.route.startSeconds) : NO_ADDRESS));
  }

  private async watched(first: Health): Promise<Health> {
    const { run, route } = this;
    const check = this.checkFor(this.checklist.release);
    if (first.state !== "healthy" || !check || route.watchSeconds === 0) return first;
    run.enter("watch");
    return run.step("watch", healthSchema, async () => {
      run.show("deploy", `healthy; watching it for ${route.watchSeconds} seconds`, true);
      const { failures, ...health } = await watchHealth(check, route.watchSeconds);
      if (failures > 0 && health.state === "healthy")
        run.raise({
          concern: `${health.detail}.`,
          impact: "The release may be unstable.",
          remedy: "Keep an eye on it.",
        });
      return health;
    });
  }

  private async rollBack(health: Health, account: string[]): Promise<DeployOutcome> {
    const { run } = this;
    const back = wayBack(this.route, this.checklist);
    if (!back)
      return this.outcome(
        "failed",
        health,
        [...account, "gaffer knows no way back, so it is left as it is. Set deploy.rollback."],
        await this.screenshot(),
      );
    // No picture is taken first: the site is down, and a browser takes seconds.
    run.enter("rollback");
    const { failure, isAssumed } = await executeOnce(run, this.job("rollback", back.command, back.commit));
    if (failure !== null)
      return this.outcome("failed", health, [
        ...account,
        `The rollback failed too, so the site needs you now: ${failure}`,
      ]);
    const restored = await this.healthOf("health after rollback", this.checklist.previous);
    const done = `gaffer ${isAssumed ? "had begun" : "went on"} to ${run.services.secrets.mask(back.text)}`;
    return restored.state === "healthy"
      ? this.outcome(
          "rolled back",
          health,
          [...account, `${done}, and the site is healthy again.`],
          await this.screenshot(),
        )
      : this.outcome("failed", health, [
          ...account,
          `${done}, but the site is not healthy (${restored.detail}). It needs you now.`,
        ]);
  }

  private screenshot(): Promise<string | null> {
    const page = this.url ?? this.address;
    return this.run.step("screenshot", z.string().nullable(), () =>
      page && this.route.screenshot ? takeScreenshot(this.run, page) : null,
    );
  }

  private async monitoring(): Promise<DeployOutcome["monitoring"]> {
    const { run, route } = this;
    const doubt = await run.step("monitoring", z.string().nullable(), async () => {
      const { monitoring } = route;
      if (monitoring === undefined) return "deploy.monitoring is not set";
      if (!/^https?:\/\/\S+$/.test(monitoring))
        return (await execute(run, this.job("monitoring", monitoring, run.state.tip))).failure;
      const { state, detail } = await probe({ address: monitoring, signal: run.signal });
      return state === "healthy" ? null : detail;
    });
    if (doubt === null) return "confirmed";
    if (route.production || route.monitoring)
      run.raise({ concern: `Monitoring is not confirmed: ${doubt}`, impact: "A later failure may go unnoticed." });
    return "not confirmed";
  }

  private outcome(
    status: DeployOutcome["status"],
    health: Health,
    account: string[],
    screenshot: string | null = null,
  ): DeployOutcome {
    const url = this.url ?? this.address;
    return {
      status,
      url: url ? this.run.services.secrets.mask(url) : null,
      health,
      screenshot,
      monitoring: "not confirmed",
      account,
    };
  }
}
