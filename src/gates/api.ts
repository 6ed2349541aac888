import { declaredIn } from "../languages/symbols/declared.js";
import { signaturesOf } from "../languages/symbols/index.js";
import type { ApiChanges } from "../languages/symbols/types.js";
import { matcher } from "../system/paths.js";
import { listed } from "../system/text.js";
import type { Change } from "./change.js";
import type { Breaking, Gate, Intent, Observation } from "./types.js";

/** It only warns: whether a break is wanted is for a person to say. */
export const apiGate: Gate = {
  name: "api",
  async inspect(change, { intent }) {
    const api = await change.api();
    // A schema or a login flow is worth a word only where the plan did not foresee it.
    const items = intent
      ? unplannedBreaking(intent.task, await releasedPart(change, intent.start), intent.scope)
      : unplannedBreaking({}, { ...api, sensitive: [] }, []);
    return [...items.map(observed), ...uncheckedApi(api)];
  },
};

const observed = (breaking: Breaking): Observation => ({
  severity: "warn",
  rule: "breaking",
  file: breaking.affected[0],
  subject: breaking.key,
  message: `${breaking.what}${breaking.after ? `: \`${breaking.before}\` is now \`${breaking.after}\`` : ""}.`,
  remedy: "Keep the old form working, or tell its users what to change.",
  breaking,
});

/** What the gate could not look at. */
export function uncheckedApi({ skipped }: ApiChanges): Observation[] {
  if (skipped.length === 0) return [];
  return [
    {
      severity: "warn",
      rule: "unread",
      subject: skipped.map(({ file }) => file).join(),
      message: `Not checked for breaking changes: ${listed(skipped.map(({ file, why }) => `${file} (${why})`))}.`,
      impact: "An export may be gone or changed there without your approval.",
      remedy: "Read those changes before you merge.",
    },
  ];
}

/** Exports that were added since `start` have no users yet, so changing them is not breaking. */
async function releasedPart(change: Change, start: string): Promise<ApiChanges> {
  const api = await change.api();
  if (change.base === start || api.breaking.length + api.sensitive.length === 0) return api;
  const first = change.services.repo.at(start);
  const [files, paths] = [new Set(await first.files()), await change.files()];
  const namesIn = async (snapshot: typeof first) =>
    new Set((await signaturesOf(snapshot, paths)).map(({ file, name }) => `${file}:${name}`));
  const [atStart, atBase] = [await namesIn(first), await namesIn((await change.diff()).before)];
  const isNew = (file: string, name: string) => atBase.has(`${file}:${name}`) && !atStart.has(`${file}:${name}`);
  return {
    ...api,
    breaking: api.breaking.filter(({ file, name }) => !isNew(file, name)),
    sensitive: api.sensitive.filter(({ kind, file }) => kind === "schema" || files.has(file)),
  };
}

const SCHEMA_WORDS = /schema|\btables?\b|column|migrat|database/i;
const AUTH_WORDS = /auth(?!or(?!i[sz]))|log-?in|(?<!de|as)sign-?in|session|token|permission/i;

/** The breaking changes in a diff that its task did not declare. */
export function unplannedBreaking(
  task: Pick<Intent["task"], "breaking">,
  { breaking, sensitive }: ApiChanges,
  planScope: readonly string[],
): Breaking[] {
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
        (usedBy.length > 0
          ? `, which is used ${planScope.length > 0 ? "outside the plan " : ""}by ${listed(usedBy)}`
          : ""),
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
