import type { Concern } from "../answers.js";
import { matcher } from "../paths.js";
import type { Task } from "../plan/schema.js";
import { declaredIn } from "../symbols/declared.js";
import type { ApiChanges } from "../symbols/types.js";
import { fingerprint, listed } from "../text.js";

/** One change that an RFC puts to the user. */
export interface RfcItem {
  /** What its approval is recorded as. */
  key: string;
  what: string;
  before?: string;
  after?: string;
  affected: string[];
}

/** The approval of every change of schema, for a run whose very goal is one. */
export const ANY_SCHEMA_CHANGE = "rfc:schema:";

export const isApproved = ({ key }: RfcItem, approvals: ReadonlySet<string>): boolean =>
  approvals.has(key) || (key.startsWith(ANY_SCHEMA_CHANGE) && approvals.has(ANY_SCHEMA_CHANGE));

export const declaredBreaking = (task: Task): RfcItem[] =>
  (task.breaking ?? [])
    .filter((what) => what.trim() !== "")
    .map((what) => ({ key: `rfc:plan:${fingerprint(what)}`, what, affected: task.files }));

/** What the gate could not look at. */
export function uncheckedApi({ skipped }: ApiChanges): Concern[] {
  if (skipped.length === 0) return [];
  return [
    {
      concern: `Not checked for breaking changes: ${listed(skipped.map(({ file, why }) => `${file} (${why})`))}.`,
      impact: "An export may be gone or changed there without your approval.",
      remedy: "Read those changes before you merge.",
    },
  ];
}

const SCHEMA_WORDS = /schema|\btables?\b|column|migrat|database/i;
const AUTH_WORDS = /auth|log-?in|sign-?in|session|token|permission/i;

/** The breaking changes in a diff that its task did not declare. */
export function unplannedBreaking(
  task: Task,
  { breaking, sensitive }: ApiChanges,
  planScope: readonly string[],
): RfcItem[] {
  if (breaking.length + sensitive.length === 0) return [];
  const isInPlan = matcher(planScope);
  const found = breaking
    .map((breakage) => ({ ...breakage, usedBy: breakage.usedBy.filter((file) => !isInPlan(file)) }))
    .filter(({ isPublic, usedBy }) => isPublic || usedBy.length > 0);

  const declaration = (task.breaking ?? []).join(" ");
  const isNamed = declaredIn(task.breaking ?? []);

  const exports = found
    .filter((breakage) => !isNamed(breakage))
    .map(({ file, name, before, after, isPublic, usedBy }) => ({
      key: `rfc:export:${file}:${name}:${after ?? ""}`,
      what:
        `${after === null ? "Removes" : "Changes the signature of"} the ${isPublic ? "public " : ""}export ${name} in ${file}` +
        (usedBy.length > 0 ? `, which is used outside the plan by ${listed(usedBy)}` : ""),
      before,
      after: after ?? undefined,
      affected: [file, ...usedBy],
    }));
  // An export's new shape may well change the flow in its own file, but nowhere else unless the declaration says so.
  const foreseen = new Set(found.filter(isNamed).map(({ file }) => file));
  const unforeseen = sensitive.filter(
    ({ kind, file }) =>
      !foreseen.has(file) &&
      !declaration.includes(file) &&
      !(kind === "schema" ? SCHEMA_WORDS : AUTH_WORDS).test(declaration),
  );
  const flows = unforeseen.map(({ kind, file, what }) => ({
    key: `rfc:${kind}:${file}`,
    what: `Changes ${kind === "schema" ? "a database schema" : "an authentication or authorization flow"} in ${file}: ${what}`,
    affected: [file],
  }));
  return [...exports, ...flows];
}
