// What the server sends and the page draws. Times are working time in ms, so a night spent waiting leaves no gap.
import type { Limits } from "../config/schema.js";
import type { Plan } from "../plan/schema.js";
import type { Blocker, Question } from "../run/records.js";
import type { Spend, TaskState } from "../run/state.js";
import type { Line } from "../run/views/narration.js";
import type { Report } from "../run/views/report.js";

export type Standing =
  "running" | "waiting" | "paused" | "interrupted" | "blocked" | "cancelled" | "done" | "concerns" | "damaged";

export interface RunSummary {
  id: string;
  kind: string;
  goal: string;
  standing: Standing;
  startedAt: number;
  percent: number;
  costUsd: number | null;
  estimatedUsd: number;
}

export interface RunList {
  repo: string;
  runs: RunSummary[];
  /** How many older runs were left out. */
  older: number;
}

export interface TaskNode {
  id: string;
  goal: string;
  state: TaskState["state"];
  needs: string[];
}

interface Span {
  /** The first lane that was free when it began. */
  lane: number;
  from: number;
  to: number | null;
}

export interface AttemptSpan extends Span {
  /** The journal line that began it. */
  id: number;
  task: string;
  /** 1 for a task's first attempt. */
  number: number;
  outcome: "open" | "accepted" | "rejected" | "dropped";
  gate: string | null;
}

/** A call outside any attempt: the scout's, the planner's, a reviewer's. */
export interface CallSpan extends Span {
  call: number;
  role: string;
  name: string;
  failed: boolean;
}

export interface FeedLine extends Line {
  seq: number;
  /** Wall-clock time. */
  at: number;
}

/** A stretch of model turns: one, until there are too many to draw. */
export interface UsagePoint {
  at: number;
  turns: number;
  /** The mean of its turns. */
  inputTokens: number;
  outputTokens: number;
  /** The run's totals at its end. */
  totalTokens: number;
  totalCostUsd: number;
}

export type RaisableLimit = "costUsd" | "tokens" | "minutes" | "fixes" | "qualityLoops" | "iterations";

/** What gets a blocked run going: one of these limits raised, or guidance. With neither, a bare resume may. */
export interface WayOn {
  limits: RaisableLimit[];
  guidance: boolean;
}

export interface RunView extends RunSummary {
  seq: number;
  branch: string | null;
  phase: string | null;
  phases: string[];
  isStopping: boolean;
  workedMs: number;
  /** The wall-clock time at which `workedMs` held. */
  lastAt: number;
  spend: Spend;
  limits: Pick<Limits, RaisableLimit>;
  question: (Question & { key: string; rfc: string | null }) | null;
  blocker: Blocker | null;
  wayOn: WayOn;
  /** The wall-clock time at which a resume last ended in the very blocker that it began from. */
  blockedAgainAt: number | null;
  tasks: TaskNode[];
  attempts: AttemptSpan[];
  calls: CallSpan[];
  usage: UsagePoint[];
  feed: FeedLine[];
}

/** What a live call did last. */
export interface Doing {
  call: number;
  name: string;
  text: string;
}

export interface CallDetail extends Spend {
  call: number;
  name: string;
  agent: string;
  isOpen: boolean;
}

export interface CheckOutput {
  command: string;
  /** Null where it has no result: it still runs, or was cut off. */
  passed: boolean | null;
  counts: { passed: number; failed: number; skipped: number } | null;
  output: string;
}

export interface AttemptDetail {
  files: string[];
  claim: string | null;
  gates: { gate: string; verdict: "passed" | "rejected" | "none" }[];
  /** Why it was rejected or dropped. */
  reason: string | null;
  commit: string | null;
  /** Null where git no longer has the work. */
  diff: string | null;
  checks: CheckOutput[];
  calls: CallDetail[];
}

export interface TranscriptPage {
  /** Null where it has been cleaned away, or is on another machine. */
  entries: { at: number; type: string; text: string; output?: string; failed?: boolean }[] | null;
  next: number;
  hasMore: boolean;
}

export interface PlanView {
  plan: Plan | null;
  rfcs: { name: string; text: string }[];
}

export interface ReportView {
  report: Report;
  /** What a plan or a specialist has to show. */
  result: string | null;
  checks: CheckOutput[];
  /** For each of the report's rejections, the `id` of its attempt. */
  rejectedAttempts: (number | null)[];
}

export interface MergeView {
  /** The checkout's branch has all of the run's commits. */
  isMerged: boolean;
}

export interface Problem {
  problem: string;
  cure: string;
}
