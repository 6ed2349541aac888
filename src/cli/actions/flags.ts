import { parseLimits } from "../../config/load.js";
import { messageFormSchema } from "../../config/message-form.js";
import type { ConfigInput, Limits } from "../../config/schema.js";
import { UsageError } from "../../system/errors.js";
import type { AttendFlags } from "./attend.js";

export interface BudgetFlags extends AttendFlags {
  maxCost?: number;
  limit?: string[];
}

/** The flags of every command that starts agents. */
export interface AgentFlags extends BudgetFlags {
  agent?: string;
  model?: string;
}

export const limitsFrom = ({ limit = [], maxCost }: BudgetFlags): Partial<Limits> => ({
  ...parseLimits(limit),
  ...(maxCost !== undefined && { costUsd: maxCost }),
});

export const configFrom = (flags: AgentFlags): ConfigInput => ({
  agent: flags.agent,
  model: flags.model,
  limits: limitsFrom(flags),
});

export function formFrom({ commitMessage }: { commitMessage?: string }): string | undefined {
  const { data, error } = messageFormSchema.optional().safeParse(commitMessage);
  if (!error) return data;
  throw new UsageError(
    `--commit-message: ${error.issues[0]?.message}.`,
    'For example: --commit-message "TICKET-1 {subject}"',
  );
}
