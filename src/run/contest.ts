// Competing attempts: several fresh workers get one task at once, and code picks among those that pass the gates.
import * as z from "zod";
import { evidenceSchema } from "../gates/finding-schema.js";
import type { CallState, OpenAttempt, RunState, TaskState } from "./state.js";

export const standingSchema = z.object({
  /** Its id in the journal. */
  contender: z.string(),
  agent: z.string(),
  /** The gate that rejected it. Null where it passed them all. */
  gate: z.string().nullable(),
  /** It was not compared: the user has said more since its call, or its agent could not be had. */
  setAside: z.enum(["outdated", "unavailable"]).optional(),
  commit: z.string().nullable(),
  /** How many contenders' new tests it passes in full. */
  agreesWith: z.number().optional(),
  /** Others' tests that it ran and failed. */
  disputed: z.array(z.string()).optional(),
  /** Of the new tests that all of them wrote. */
  tests: z.object({ passed: z.number(), total: z.number() }).optional(),
  /** Measured only to break a tie. */
  evidence: evidenceSchema.optional(),
  /** Added and removed. */
  lines: z.number().optional(),
});
export type Standing = z.infer<typeof standingSchema>;

/** The agents that are to compete for this attempt, where undefined is the usual one. Empty where it has one worker. */
export function entrantsFor(
  { start, limits, contenders }: RunState,
  entry: TaskState,
  open: OpenAttempt,
): (string | undefined)[] {
  const { competitors = [] } = start.config;
  const { attempts = 1 } = start.options;
  // A resume may have changed the limits.
  const begun = [...contenders.values()].filter(({ rival }) => rival?.of === entry.task.id);
  if (begun.length > 0) return begun.map(({ rival }) => rival?.agent);
  if (open.role !== "worker" || entry.origin !== "plan") return [];
  if (open.rung === "first" && attempts > 1)
    return Array.from({ length: attempts }, (_, at) => competitors[at % (competitors.length || 1)]);
  const isLastRepair = (open.rung === "retry" || open.rung === "prune") && entry.repairs === limits.repairs;
  return isLastRepair && competitors.length > 1 ? competitors : [];
}

export const lastCallOf = ({ calls }: RunState, { task }: TaskState): CallState | undefined =>
  [...calls.values()].findLast(({ start }) => start.task === task.id);

/** How many of the user's answers and steers its last call had. */
export const directionsHeard = (state: RunState, contender: TaskState): number =>
  lastCallOf(state, contender)?.directions ?? 0;

/** The changed statements that no test runs, and the faults that none notices. */
function gapsOf({ evidence }: Standing): number {
  if (!evidence) return Infinity;
  const { lines, mutants } = evidence;
  return (lines ? lines.changed - lines.executed : 0) + mutants.tried - mutants.caught;
}

/** Each author's tests count as one before they count singly, so that none wins by writing many. */
const marksBeforeEvidence = (each: Standing) => [
  Number(each.setAside !== undefined),
  Number(each.gate !== null),
  // To change nothing leaves no gaps, and is the smallest change of all.
  Number(each.lines === 0),
  -(each.agreesWith ?? 0),
  -(each.tests?.passed ?? 0),
];

/** Those that only their evidence, or their size, can tell apart from the best. */
export function leadersOf(standings: readonly Standing[]): Standing[] {
  const [best] = ranked(standings).map((each) => marksBeforeEvidence(each).join());
  return standings.filter((each) => marksBeforeEvidence(each).join() === best);
}

/** The best first: by the gates, the new tests that it passes, its evidence, and then the smaller change. */
export function ranked(standings: readonly Standing[]): Standing[] {
  const marksOf = (each: Standing) => [...marksBeforeEvidence(each), gapsOf(each), each.lines ?? 0];
  return standings.toSorted((a, b) => {
    const [one, other] = [marksOf(a), marksOf(b)];
    const at = one.findIndex((mark, index) => mark !== other[index]);
    return at < 0 ? 0 : Math.sign((one[at] ?? 0) - (other[at] ?? 0));
  });
}
