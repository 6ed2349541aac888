import type { Callable, Declaration, Parameter } from "./outline.js";
import { fits } from "./type-fit.js";

/** `exact` languages reject any other type; `hinted` ones never check theirs when they run. */
export type Typing = "exact" | "structural" | "hinted";

export interface Version {
  /** One name's overloads. */
  declarations: readonly Declaration[];
  scope: readonly Declaration[];
}

interface Types {
  typing: Typing;
  /** Whether what callers passed may no longer be. */
  narrowed(before: string | null | undefined, after: string | null | undefined): boolean;
  /** Whether callers may now get what they could not before. */
  widened(before: string | null | undefined, after: string | null | undefined): boolean;
}

function typesOf(old: Version, now: Version, typing: Typing): Types {
  const fails = (value: string, valueIn: Version, slot: string, slotIn: Version) => {
    if (value === slot) return false;
    const fit = fits({ type: value, scope: valueIn.scope }, { type: slot, scope: slotIn.scope });
    return typing === "exact" ? fit !== "yes" : fit === "no";
  };
  return {
    typing,
    narrowed: (before, after) => Boolean(before && after && fails(before, old, after, now)),
    widened: (before, after) => Boolean(before && after && fails(after, now, before, old)),
  };
}

const byPosition = ({ parameters }: Callable) => parameters.filter(({ passed }) => passed !== "name");

function successorOf(old: Parameter, before: Callable, after: Callable): Parameter | undefined {
  if (old.passed === "name") {
    const named = after.parameters.filter(({ passed }) => passed !== "position");
    return named.find(({ name, rest }) => !rest && !old.rest && name === old.name) ?? named.find(({ rest }) => rest);
  }
  const slots = byPosition(after);
  const index = byPosition(before).indexOf(old);
  if (old.rest) return slots.find(({ rest }) => rest);
  return slots[index] ?? slots.find(({ rest }) => rest);
}

function parametersBreak(before: Callable, after: Callable, types: Types): boolean {
  const filled = new Set<Parameter>();
  for (const old of before.parameters) {
    const now = successorOf(old, before, after);
    // A catch-all often just handed its arguments on, and is now spelled out.
    if (!now && old.rest && types.typing !== "exact" && after.parameters.length >= before.parameters.length) {
      return false;
    }
    if (!now) return true;
    const moved = now.name !== old.name && after.parameters.some(({ name, rest }) => name === old.name && !rest);
    if (moved && old.name !== "" && types.typing !== "exact") return true;
    const type = old.optional ? old.type?.replace(/\|undefined$/, "") : old.type;
    if ((old.rest === now.rest || types.typing === "exact") && types.narrowed(type, now.type)) return true;
    if (!old.optional && !old.rest) filled.add(now);
  }
  return after.parameters.some((now) => !now.optional && !now.rest && !filled.has(now));
}

function callBreaks(before: Callable, after: Callable, types: Types): boolean {
  if (before.async === "no" && after.async === "yes") return true;
  if (before.async === "yes" && after.async === "no" && types.typing !== "structural") return true;
  if (after.demands?.some((demand) => !before.demands?.includes(demand))) return true;
  if (parametersBreak(before, after, types)) return true;
  if (before.returns === null || /^(void|None|undefined|never)$/.test(before.returns)) return false;
  if (types.typing === "exact") return after.returns === null || types.widened(before.returns, after.returns);
  const settled = (type: string | null) => type?.replace(/^Promise<(.*)>$/, "$1");
  const [old, now] = [settled(before.returns), settled(after.returns)];
  // A wider hint is mostly a correction of the hint, so only an unrelated one counts.
  return types.widened(old, now) && (types.typing === "structural" || types.narrowed(old, now));
}

function declarationBreaks(before: Declaration, after: Declaration, types: Types): boolean {
  if (before.call && after.call) return callBreaks(before.call, after.call, types);
  if (before.call || after.call) {
    // Elsewhere a value may well hold a function.
    return types.typing === "exact" || (before.call ? after.type === "property" : before.type === "property");
  }
  // Callers fill in some types and only read others; to a reader, a narrower field is a gift.
  const isFilledIn = !/(State|Result|Response|Info|Event|Context|Output|Return)\.[^.]+$/.test(before.name);
  if (isFilledIn && before.required === false && after.required) return true;
  if (before.isAlias !== after.isAlias) return false;
  if (types.typing === "hinted" && !before.isAlias) return false;
  const type = before.required === false ? before.type?.replace(/\|undefined$/, "") : before.type;
  if (types.typing === "exact") return types.narrowed(type, after.type) || types.widened(type, after.type);
  if (before.isAlias || (isFilledIn && before.required !== undefined)) return types.narrowed(type, after.type);
  return types.widened(type, after.type);
}

/** The first old form of a name whose callers no form of it now serves. */
export function brokenForm(old: Version, now: Version, typing: Typing): Declaration | undefined {
  const types = typesOf(old, now, typing);
  return old.declarations.find((before) => now.declarations.every((after) => declarationBreaks(before, after, types)));
}
