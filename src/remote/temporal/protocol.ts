// All that passes through Temporal: ids and numbers. Text and code go through the git remote.
import { createHash } from "node:crypto";
import * as z from "zod";
import { estimateSchema } from "../../agents/cost/estimate.js";
import { isObjectId } from "../../system/git/command.js";

/** In the queues' names, so that a run never meets a worker that would misread it. */
const VERSION = 1;

/** The queue of the workers that serve only this remote, or of those that serve any. */
export const queueFor = (gitUrl?: string): string =>
  `gaffer-v${VERSION}${gitUrl === undefined ? "" : `-${createHash("sha256").update(gitUrl).digest("hex").slice(0, 16)}`}`;

const objectId = z.string().refine(isObjectId);
const name = z.string().regex(/^[\w-]{1,80}$/);
const count = z.int().nonnegative();

/** Tells a worker where its order lies. */
export const ticketSchema = z.object({
  gitUrl: z.string(),
  run: name,
  /** Of the attempt, within its run. */
  name,
  order: objectId,
  /** How long either side goes on without word from the other. */
  leaseMs: z.number().positive(),
});
export type Ticket = z.infer<typeof ticketSchema>;

const amount = z.object({ costUsd: z.number(), tokens: z.number() });
export type Amount = z.infer<typeof amount>;

/** The coordinator's word that an attempt may go on. Amounts are totals for its call. */
export const leaseSchema = z.object({
  serial: count,
  /** Its part of the budget. Past it, a new lease must come at once. */
  share: amount,
  /** Here the run's whole budget is gone. */
  ceiling: amount,
  /** The parcel with all that the user has said to it. */
  steering: objectId.nullable(),
});
export type Lease = z.infer<typeof leaseSchema>;

export const spendSchema = z.object({
  turns: count.max(100_000),
  inputTokens: z.number().nonnegative(),
  outputTokens: z.number().nonnegative(),
  costUsd: z.number().nonnegative().nullable(),
  estimatedUsd: z.number().nonnegative().default(0),
  estimate: estimateSchema.optional(),
});

/** A heartbeat, and an attempt's result. Its figures are totals, so one that is lost or doubled changes nothing. */
export const pulseSchema = z.object({
  beat: count,
  worker: z.string().max(200),
  phase: z.enum(["fetching", "preparing", "working", "checking"]),
  /** How often the agent has said or done something. */
  steps: count,
  /** How many of the user's messages the agent has taken. */
  steered: count.default(0),
  spend: spendSchema,
  /** The latest reply on the remote. */
  reply: objectId.nullable(),
  /** Why there can be no reply. */
  fault: z.enum(["fetch", "push", "unserved"]).nullable(),
});
export type Pulse = z.infer<typeof pulseSchema>;
