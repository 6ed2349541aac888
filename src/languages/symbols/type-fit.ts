import { type Declaration, lookUpBy, named } from "./outline.js";

/** A type as written, and the declarations of the file that it was written in. */
export interface Typed {
  type: string;
  scope: readonly Declaration[];
}

/** `unsure` where it would take a type checker to tell. */
export type Fit = "yes" | "no" | "unsure";

const MOST_PAIRS = 10_000;
const ANYTHING = /^(any|unknown|Any|object|Object|interface\{\}|\$\d+)$/;
const PRIMITIVE =
  /^(string|number|boolean|bigint|symbol|null|undefined|void|str|int|float|bool|bytes|None|Date|RegExp)$/;
const LIST = /^(Array|ReadonlyArray|list|set|frozenset|dict|Sequence|Iterable|Collection|Mapping|Promise|Set|Map)$/;
const WIDER: Record<string, readonly string[]> = {
  int: ["float", "long", "double"],
  long: ["double"],
  undefined: ["void"],
  Array: ["ReadonlyArray", "Iterable", "ArrayLike"],
  ReadonlyArray: ["Array", "Iterable", "ArrayLike"],
  list: ["Sequence", "MutableSequence", "Iterable", "Collection"],
  set: ["Iterable", "Collection", "AbstractSet"],
  dict: ["Mapping", "MutableMapping"],
  Sequence: ["Iterable", "Collection"],
  ArrayList: ["List", "Collection", "Iterable"],
  HashMap: ["Map"],
  List: ["Collection", "Iterable"],
  Set: ["Collection", "Iterable"],
  Collection: ["Iterable"],
  String: ["CharSequence"],
  "&String": ["&str"],
  "&PathBuf": ["&Path"],
};

/** Splits at separators that lie outside all brackets and quotes. */
export function splitOutside(text: string, separators: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const [token] of text.matchAll(/"[^"]*"|=>|->|./gs)) {
    if ("<([{".includes(token)) depth++;
    else if (">)]}".includes(token)) depth--;
    if (depth === 0 && separators.includes(token)) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.filter(Boolean);
}

function alternatives({ type, scope }: Typed, depth: number): string[] {
  if (depth > 6) return [type];
  return splitOutside(type, "|").flatMap((part) => {
    const within = (inner: string) => alternatives({ type: inner, scope }, depth + 1);
    const [, wrapper, inner = ""] = /^(Optional|Union|Literal)\[(.*)\]$/.exec(part) ?? [];
    if (wrapper) return [...splitOutside(inner, ",").flatMap(within), ...(wrapper === "Optional" ? ["None"] : [])];
    if (/^\([^()]*\)$/.test(part)) return within(part.slice(1, -1));
    if (part === "boolean") return ["true", "false"];
    const alias = named(scope, part).find(({ isAlias }) => isAlias)?.type;
    return alias ? within(alias) : [part];
  });
}

function generic(type: string): { head: string; parts: string[] } {
  const [, readonly, element] = /^(readonly )?(.+)\[\]$/.exec(type) ?? [];
  if (element) return { head: readonly ? "ReadonlyArray" : "Array", parts: [element] };
  const [, head, inner = ""] = /^([\w&]+)[<[](.*)[>\]]$/.exec(type) ?? [];
  return head ? { head, parts: splitOutside(inner, ",") } : { head: type, parts: [] };
}

function primitivesOf(literal: string): string[] {
  if (/^["`]/.test(literal)) return ["string", "str"];
  if (/^-?\d/.test(literal)) return ["number", "int", "float"];
  return /^(true|false)$/i.test(literal) ? ["bool"] : [];
}

function fields(type: string): Map<string, { type: string; optional: boolean }> | null {
  if (!/^\{.*\}$/.test(type) || splitOutside(type, "&").length > 1) return null;
  const found = new Map<string, { type: string; optional: boolean }>();
  for (const field of splitOutside(type.slice(1, -1), ";,")) {
    const [, name, optional, value] = /^(?:readonly )?(\w+)(\?)?:(.+)$/.exec(field) ?? [];
    if (!name || !value) return null;
    found.set(name, { type: value, optional: Boolean(optional) });
  }
  return found;
}

const all = (fits: Fit[]): Fit => (fits.includes("no") ? "no" : fits.includes("unsure") ? "unsure" : "yes");
const some = (fits: Fit[]): Fit => (fits.includes("yes") ? "yes" : fits.includes("unsure") ? "unsure" : "no");

function isConcrete({ type, scope }: Typed): boolean {
  if (PRIMITIVE.test(type) || primitivesOf(type).length > 0 || LIST.test(generic(type).head)) return true;
  return fields(type) !== null || named(scope, type).some(({ bases }) => bases?.length === 0);
}

function fitsOne(value: Typed, slot: Typed, depth: number): Fit {
  if (value.type === slot.type || ANYTHING.test(slot.type) || /^(any|Any|never)$/.test(value.type)) return "yes";
  if (primitivesOf(value.type).includes(slot.type)) return "yes";
  const inner = (a: string, b: string) => fits({ ...value, type: a }, { ...slot, type: b }, depth + 1);
  const [given, wanted] = [fields(value.type), fields(slot.type)];
  if (given && wanted) {
    return all(
      [...wanted].map(([name, field]) => {
        const match = given.get(name);
        if (!field.optional && (!match || match.optional)) return "no";
        return match ? inner(match.type, field.type) : "yes";
      }),
    );
  }
  const [from, to] = [generic(value.type), generic(slot.type)];
  if (from.head === to.head || (Object.hasOwn(WIDER, from.head) && WIDER[from.head]?.includes(to.head))) {
    return all(from.parts.map((part, index) => inner(part, to.parts[index] ?? "any")));
  }
  if (/^(null|undefined|None)$/.test(value.type)) return /^\w+$/.test(slot.type) && !isConcrete(slot) ? "unsure" : "no";
  if (/^(null|undefined|None)$/.test(slot.type)) return "no";
  const isBuiltIn = ({ type }: Typed) => PRIMITIVE.test(type) || primitivesOf(type).length > 0;
  if (value.type === "unknown" && isConcrete(slot)) return "no";
  if (!isConcrete(value) || !isConcrete(slot)) return "unsure";
  // Two object types may differ in name only.
  return isBuiltIn(value) || isBuiltIn(slot) || from.parts.length + to.parts.length > 0 ? "no" : "unsure";
}

const isLiteral = (type: string): boolean => primitivesOf(type).length > 0;

/** What tells a union's members apart: an object's first literal, or else the type's name. */
const tagOf = (type: string): string =>
  (type.startsWith("{") && /"[^"]*"|(?<=:)\d+/.exec(type)?.[0]) || generic(type).head;
const tagged = lookUpBy(tagOf);

/** In a union too large to try pair by pair: the members with this one's tag, and the first and last few. */
const likeliest = (slots: readonly string[], type: string): string[] => [
  ...tagged(slots, tagOf(type)).slice(0, 20),
  ...slots.slice(0, 10),
  ...slots.slice(-10),
];

/** One large alias may be the type of a thousand parameters. */
const verdicts = new WeakMap<Typed["scope"], WeakMap<Typed["scope"], Map<string, Fit>>>();

/** Whether every value of one type can go where the other is wanted. */
export function fits(value: Typed, slot: Typed, depth = 0): Fit {
  if (depth > 6) return value.type === slot.type ? "yes" : "unsure";
  const bySlot = verdicts.get(value.scope) ?? new WeakMap<Typed["scope"], Map<string, Fit>>();
  const known = bySlot.get(slot.scope) ?? new Map<string, Fit>();
  verdicts.set(value.scope, bySlot.set(slot.scope, known));
  const key = `${depth}\0${value.type}\0${slot.type}`;
  const verdict = known.get(key) ?? alternativesFit(value, slot, depth);
  known.set(key, verdict);
  return verdict;
}

function alternativesFit(value: Typed, slot: Typed, depth: number): Fit {
  const [given, wanted] = [new Set(alternatives(value, depth)), new Set(alternatives(slot, depth))];
  const onlyLost = [...wanted].every((type) => given.has(type));
  // To a type that is not among them, all literals are alike, so one stands for the rest.
  const literal = [...wanted].find(isLiteral);
  const slots = [...wanted].filter((type) => type === literal || !isLiteral(type));
  const changed = [...given].filter((type) => !wanted.has(type));
  let verdict: Fit = "yes";
  for (const type of changed) {
    const tried = changed.length * slots.length > MOST_PAIRS ? likeliest(slots, type) : slots;
    const fit = some(tried.map((other) => fitsOne({ ...value, type }, { ...slot, type: other }, depth)));
    if (fit === "no" || (fit === "unsure" && onlyLost)) return "no";
    if (fit === "unsure") verdict = fit;
  }
  return verdict;
}
