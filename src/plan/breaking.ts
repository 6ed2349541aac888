import type { Breaking } from "../gates/types.js";
import { fingerprint } from "../system/text.js";
import type { Task } from "./schema.js";

/** The approval of every change of schema, for a run whose very goal is one. */
export const ANY_SCHEMA_CHANGE = "rfc:schema:";

export const isApproved = ({ key }: Breaking, approvals: ReadonlySet<string>): boolean =>
  approvals.has(key) || (key.startsWith(ANY_SCHEMA_CHANGE) && approvals.has(ANY_SCHEMA_CHANGE));

export const declaredBreaking = (task: Task): Breaking[] =>
  (task.breaking ?? [])
    .filter((what) => what.trim() !== "")
    .map((what) => ({ key: `rfc:plan:${fingerprint(what)}`, what, affected: task.files }));
