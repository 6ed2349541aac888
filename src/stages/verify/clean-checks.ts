// Every check once more, in a worktree where nothing that an agent left behind can help.
import { availableParallelism } from "node:os";
import type { Checked } from "../../checks/check-commit.js";
import { describeFailure } from "../../checks/failures.js";
import { concernsIn, describeFindings } from "../../engine/attempt/reason.js";
import { baselineAt } from "../../engine/baseline.js";
import type { Run } from "../../engine/run.js";
import { Change } from "../../gates/change.js";
import { checksGate } from "../../gates/checks.js";
import { blocks } from "../../gates/finding.js";
import { importsGate } from "../../gates/imports.js";
import { verify } from "../../gates/verify.js";
import { oneLine } from "../../system/text.js";
import { finalChecks } from "./final-checks.js";
import { firstHarnessGate } from "./first-harness.js";
import { type FinalFailure, landedOnTrust, withLateFailures } from "./late-failures.js";

type Outcome = Pick<Checked, "results" | "concerns"> & { failures: FinalFailure[] };

/** A slow suite starts ahead of time, and runs beside the reviews and what they wait for. */
export class CleanChecks {
  private ahead?: { key: string; stop: AbortController; outcome: Promise<Outcome> };

  constructor(private readonly run: Run) {}

  async startAhead(): Promise<void> {
    const { state, signal } = this.run;
    if (this.ahead?.key === this.key()) return;
    await this.stop();
    const isWorthIt = landedOnTrust(state).length > 0 && availableParallelism() > 1;
    if (!isWorthIt || state.verification?.commit === state.tip) return;
    const stop = new AbortController();
    const outcome = checkTip(this.run, AbortSignal.any([signal, stop.signal]));
    // An error waits for whoever asks for the outcome.
    outcome.catch(() => {});
    this.ahead = { key: this.key(), stop, outcome };
  }

  /** What was started ahead answers once. */
  async ofTip(): Promise<Outcome> {
    try {
      if (this.ahead?.key === this.key()) {
        this.run.show("verify", "waiting for the checks, which began during the reviews");
        return await this.ahead.outcome;
      }
    } finally {
      await this.stop();
    }
    return checkTip(this.run, this.run.signal);
  }

  async stop(): Promise<void> {
    const { ahead } = this;
    this.ahead = undefined;
    ahead?.stop.abort();
    await Promise.allSettled([ahead?.outcome]);
  }

  private key(): string {
    const { state } = this.run;
    return JSON.stringify([state.tip, finalChecks(state).required]);
  }
}

async function checkTip(run: Run, signal: AbortSignal): Promise<Outcome> {
  const { services, state } = run;
  const commit = state.tip;
  const { required, excused } = finalChecks(state);
  const policy = { baseline: await baselineAt(run, commit), required };
  if (policy.baseline.length + required.length === 0) return { results: new Map(), failures: [], concerns: [] };
  const worktree = await services.workspace.acquire(commit, "clean", signal);
  try {
    const onCheck = (command: string) => run.show("verify", `checking: ${oneLine(command)}`);
    const change = new Change(services, commit, commit, { worktree, signal, onCheck, anew: true });
    const checked = await change.checked(policy);
    const isGreen = checked.failures.every(({ command }) => excused.has(command));
    const findings = await verify(change, policy, { gates: [checksGate, ...(isGreen ? [firstHarnessGate(run)] : [])] });
    const tampering = describeFindings(findings.filter((finding) => blocks(finding) && finding.gate === "tamper"));
    const failures = [
      ...checked.failures.map((failure) => ({ command: failure.command, detail: describeFailure(failure) })),
      ...tampering.map((detail) => ({ command: "", detail })),
    ];
    // The tip is its own base above, and an import is lost only against where the run began.
    const whole = new Change(services, state.start.base, commit, { worktree, signal });
    const imports = failures.length === 0 ? await verify(whole, {}, { gates: [importsGate] }) : [];
    const all = await withLateFailures(run, { worktree, signal }, checked.results, failures);
    return { results: checked.results, failures: all, concerns: concernsIn([...findings, ...imports]) };
  } finally {
    await worktree.release();
  }
}
