import { Bill } from "../../agents/cost/bill.js";
import type { AgentError, AgentEvent, ToolStep } from "../../agents/events.js";
import { ownPlacesOf } from "../../agents/own-places.js";
import { parseAnswer } from "../../agents/parse-answer.js";
import type { AgentSession } from "../../agents/types.js";
import { diskSpaceFault } from "../../checks/disk-space.js";
import { transcriptPath } from "../../run/journal/store.js";
import { Transcript } from "../../run/journal/transcript.js";
import { type Intervention, Watchdog } from "../../run/policy/watchdog.js";
import type { CallEnd } from "../../run/records.js";
import { fullDisk } from "../../system/disk.js";
import { UsageError } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import { awakeClock } from "../../system/process/awake.js";
import { INSIDE_RUN } from "../../system/process/environment.js";
import { clip, listed, oneLine } from "../../system/text.js";
import { withOwnGlobalConfig } from "../../workspace/stand-in-git.js";
import type { Worktree } from "../../workspace/types.js";
import type { RunServices } from "../services.js";
import { writesToCheckout } from "./escape.js";
import type { CallChannel, CallSpec } from "./types.js";

const WATCH_EVERY_MS = 200;

type Place = Pick<Worktree, "path" | "env">;

/** Makes one agent call, watches it, and reports it through the link from its beginning to its end. */
export async function makeCall(
  services: RunServices,
  spec: CallSpec,
  place: Place,
  link: CallChannel,
): Promise<CallEnd> {
  link.signal.throwIfAborted();
  const transcript = new Transcript(transcriptPath(services.files, spec.call), services.secrets.mask);
  try {
    transcript.add({ type: "prompt", text: spec.prompt });
    link.report({ type: "began", worktree: place.path });
    const outcome = await new LiveCall(services, spec, place, link, transcript).finish();
    failpoint("agent ended");
    const diskFault = spoiltByFullDisk(services, spec, place, outcome);
    const end: CallEnd = diskFault ? { kind: "stopped" } : outcome;
    if (end.kind === "answered") transcript.add({ type: "answer", text: JSON.stringify(end.answer, null, 2) });
    else transcript.add({ type: "error", text: end.kind === "stopped" ? "The call was stopped." : end.detail });
    link.report({ type: "ended", end });
    if (diskFault) throw diskFault;
    return end;
  } finally {
    transcript.close();
  }
}

/** A call that failed on a full disk, or could not write its files, is made again once there is room. */
function spoiltByFullDisk(services: RunServices, spec: CallSpec, place: Place, end: CallEnd): UsageError | null {
  if (end.kind === "answered") return spec.readOnly ? null : fullDisk([place.path]);
  return end.kind === "failed" && end.how !== "escaped" ? diskSpaceFault(services, end.detail) : null;
}

class LiveCall {
  private readonly now = awakeClock();
  private readonly watchdog: Watchdog;
  private readonly bill: Bill;
  private readonly startedAt = Date.now();
  private session: AgentSession | null = null;
  private result: { value: unknown } | null = null;
  private error: AgentError | null = null;
  /** Why gaffer ended it. */
  private verdict: CallEnd | null = null;
  private inspections: Promise<void> = Promise.resolve();

  constructor(
    private readonly services: RunServices,
    private readonly spec: CallSpec,
    private readonly place: Place,
    private readonly link: CallChannel,
    private readonly transcript: Transcript,
  ) {
    this.watchdog = new Watchdog(services.limits, spec.readOnly, this.now());
    this.bill = new Bill(services.config.prices, spec, (charge) => link.report({ type: "usage", ...charge }));
  }

  async finish(): Promise<CallEnd> {
    // The adapters are slow to load, and a command may call no agent.
    const { resolveAgent, startAgent } = await import("../../agents/index.js");
    const { services, spec, place, link } = this;
    const request = {
      ...spec,
      prompt: services.secrets.mask(spec.prompt),
      cwd: place.path,
      env: { ...place.env, [INSIDE_RUN]: services.run },
      registry: services.files.processes,
      runFolder: services.files.folder,
      writable: services.sandbox.writable,
    };
    try {
      const agent = resolveAgent(services.config, spec.agent || undefined);
      const own = ownPlacesOf(agent, spec.model);
      const sandbox = services.sandbox.forAgent(place.path, own, spec.readOnly);
      // Where the home folder can be written to, `git config --global` would change the user's.
      if (!own || sandbox.length === 0) Object.assign(request.env, withOwnGlobalConfig(place.path));
      this.session = startAgent(agent, { ...request, sandbox }, (event) => this.take(event));
    } catch (error) {
      if (error instanceof UsageError) return { kind: "service", fault: "setup", detail: error.message };
      throw error;
    }
    failpoint("agent started");
    const stop = () => this.intervene({ end: { kind: "stopped" } });
    let count = 0;
    const stopListening = link.onSteer((text) => {
      if (this.steer(text)) link.report({ type: "steered", count: ++count });
    });
    const watch = setInterval(() => this.intervene(this.watchdog.check(this.now())), WATCH_EVERY_MS);
    link.signal.addEventListener("abort", stop);
    if (link.signal.aborted) stop();

    await this.session.done;
    clearInterval(watch);
    stopListening();
    link.signal.removeEventListener("abort", stop);
    this.bill.close();
    await this.inspections;
    return this.conclude();
  }

  private take(event: AgentEvent): void {
    const { transcript } = this;
    this.bill.take(event);
    switch (event.type) {
      case "result":
        this.result = { value: event.value };
        break;
      case "error":
        this.error ??= event;
        break;
      case "log":
        transcript.add({ type: "log", text: event.line });
        break;
      case "text":
        transcript.add({ type: "text", text: event.text });
        this.show(event.text);
        break;
      case "tool_start":
        this.show(toolText(event));
        break;
      case "tool":
        transcript.add({ type: "tool", text: toolText(event), output: asText(event.result), failed: event.error });
        this.show(toolText(event));
        this.inspect(event);
        break;
    }
    this.intervene(this.watchdog.observe(event, this.now()));
  }

  private show(text: string): void {
    this.link.report({ type: "activity", text: oneLine(this.services.secrets.mask(text.slice(0, 1000))) });
  }

  private inspect(step: ToolStep): void {
    const escaped = writesToCheckout(this.services.repo, step, this.place.path, this.startedAt).catch(() => []);
    this.inspections = Promise.all([escaped, this.inspections]).then(([files]) => {
      if (files.length === 0) return;
      const detail = `The agent wrote to ${listed(files)} in the user's own checkout, and was stopped. It may change files only under its working directory.`;
      this.verdict = { kind: "failed", how: "escaped", detail };
      void this.session?.stop();
    });
  }

  private intervene(intervention: Intervention): void {
    if (!intervention || this.verdict) return;
    if ("end" in intervention) {
      this.verdict = intervention.end;
      void this.session?.stop();
    } else this.steer(intervention.steer);
  }

  /** False where the agent takes no messages, or takes no more. */
  private steer(text: string): boolean {
    if (!this.session?.steer(text)) return false;
    this.transcript.add({ type: "steer", text });
    return true;
  }

  /** An answer counts even if the call was then stopped, unless gaffer had caught the agent misbehaving. */
  private conclude(): CallEnd {
    const { verdict, result, error } = this;
    const { mask } = this.services.secrets;
    const masked = (detail: string) => clip(mask(detail.slice(0, 8000)), 2000);
    if (verdict?.kind === "failed" && !(verdict.how === "timeout" && result))
      return { ...verdict, detail: masked(verdict.detail) };

    const parsed = result && parseAnswer(result.value);
    // String by string, since a mask laid over JSON text may take a quote or half an escape with it.
    const maskStrings = (_key: string, value: unknown) => (typeof value === "string" ? mask(value) : value);
    const answer = parsed?.ok ? parseAnswer(JSON.parse(JSON.stringify(parsed.value, maskStrings))) : parsed;
    if (answer?.ok && !error) return { kind: "answered", answer: answer.value };
    if (verdict) return verdict;
    if (!error)
      return {
        kind: "failed",
        how: "invalid",
        detail: answer?.ok === false ? masked(answer.problem) : "The agent gave no answer.",
      };

    const detail = masked(error.message);
    if (error.kind === "fatal") return { kind: "failed", how: "invalid", detail };
    if (error.kind === "context")
      return { kind: "failed", how: "context", detail: `The agent's context overflowed: ${detail}` };
    if (error.kind === "budget") return { kind: "service", fault: "transient", detail, retryAfterMs: 0 };
    return { kind: "service", fault: error.kind, detail, retryAfterMs: error.retryAfterMs };
  }
}

const asText = (value: unknown): string => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

const toolText = ({ name, args }: { name: string; args?: unknown }): string => `${name} ${asText(args)}`.trim();
