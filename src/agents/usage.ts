// Reads what an agent says that it spent. A figure that cannot be read becomes NaN, which outlasts an adapter's sums,
// so that the session sees it and stops the call. Taken for 0, it would let the run pass its budget.
import * as z from "zod";
import { isRecord } from "../system/json.js";
import type { AgentEvent } from "./events.js";

export type Usage = Extract<AgentEvent, { type: "usage" }>;

function readFigure(value: unknown): number {
  const number = typeof value === "string" ? Number(value) : (value ?? 0);
  return typeof number === "number" && Number.isFinite(number) && number >= 0 ? number : Number.NaN;
}

/** Tokens or dollars. It may be quoted, and is 0 where it is missing. */
export const figure = z.unknown().optional().transform(readFigure);

/** An object of figures. If it is missing they are all 0, and if it is no object none can be read. */
export const figures = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess(
    (value) =>
      isRecord(value)
        ? value
        : Object.fromEntries(Object.keys(shape).map((key) => [key, isAbsent(value) ? null : Number.NaN])),
    z.object(shape),
  );

const isAbsent = (value: unknown): boolean => value === undefined || value === null;

export const isReadable = ({ inputTokens, outputTokens, costUsd }: Usage): boolean =>
  Number.isFinite(inputTokens + outputTokens + (costUsd ?? 0));

/** The figures that could be read, or null if they come to nothing. */
export function countable({ costUsd, ...usage }: Usage): Usage | null {
  const inputTokens = usage.inputTokens || 0;
  const outputTokens = usage.outputTokens || 0;
  if (inputTokens + outputTokens === 0 && !costUsd) return null;
  return { ...usage, inputTokens, outputTokens, ...(Number.isFinite(costUsd) && { costUsd }) };
}

/** For agents that give a cost of 0 for a model whose prices they do not know. */
export const unlessZero = (costUsd: number): number | undefined => (costUsd === 0 ? undefined : costUsd);
