/** `internal` is exported to the rest of its package only; `private` is not exported. */
export type Visibility = "public" | "internal" | "private";

export interface Parameter {
  name: string;
  type: string | null;
  optional: boolean;
  /** Takes any number of arguments. */
  rest: boolean;
  passed: "position" | "name" | "either";
}

export interface Callable {
  parameters: Parameter[];
  returns: string | null;
  /** `maybe` is a plain function that may well return a promise. */
  async: "yes" | "no" | "maybe";
  /** What a caller must put up with: `unsafe`, a checked exception, the need for an instance. */
  demands?: string[];
}

/** Overloads are several declarations of one name. */
export interface Declaration {
  /** `half`, or `Cart.total` for a member. */
  name: string;
  text: string;
  visibility: Visibility;
  call?: Callable;
  /** Of a value or a field, or what an alias stands for. */
  type?: string | null;
  isAlias?: boolean;
  /** Present on classes and their like: the types whose members they take on. */
  bases?: string[];
  /** Of a field that callers fill in: whether they must. */
  required?: boolean;
  /** It would still be there, inherited, if this declaration went. */
  overrides?: boolean;
}

/** A name that is bound to something in another module. */
export interface ImportBinding {
  /** `*` takes over every name. */
  name: string;
  from: string;
  /** `*` is the module itself. */
  original: string;
  /** A plain import is private. */
  visibility: Visibility;
  /** Another reading of the same import, which holds only if that module exists. */
  isGuess?: boolean;
}

/** What one source file declares. */
export interface Outline {
  declarations: Declaration[];
  links: ImportBinding[];
  /** Where names are shared by package. */
  packageName?: string;
  /** Names that it may define in ways a parser cannot follow; `*` is any. */
  dynamic: string[];
}

export const ownerOf = (name: string): string => name.slice(0, Math.max(0, name.lastIndexOf(".")));
export const lastOf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);
export const firstOf = (name: string): string => name.split(".", 1)[0] ?? name;
export const isWithin = (name: string, owner: string): boolean => name === owner || name.startsWith(`${owner}.`);

/** A look-up in lists that no longer change. Each list is indexed once, so that a large file is not searched per name. */
export function lookUpBy<T>(keyOf: (item: T) => string): (items: readonly T[], key: string) => readonly T[] {
  const indexes = new WeakMap<readonly T[], Map<string, T[]>>();
  return (items, key) => {
    let index = indexes.get(items);
    if (!index) {
      index = new Map();
      for (const item of items) if (!index.get(keyOf(item))?.push(item)) index.set(keyOf(item), [item]);
      indexes.set(items, index);
    }
    return index.get(key) ?? [];
  };
}

export const named = lookUpBy<Declaration>(({ name }) => name);
export const membersOf = lookUpBy<Declaration>(({ name }) => ownerOf(name));
/** The declarations or links whose names begin with this part. */
export const declaredUnder = lookUpBy<Declaration>(({ name }) => firstOf(name));
export const linkedUnder = lookUpBy<ImportBinding>(({ name }) => firstOf(name));

export const isConstructor = (name: string): boolean => /\.(constructor|__init__|<init>)$/.test(name);

const RANK = { private: 0, internal: 1, public: 2 };
export const isVisible = (item: { visibility: Visibility }, least: Visibility): boolean =>
  RANK[item.visibility] >= RANK[least];
export const narrowest = (a: Visibility, b: Visibility): Visibility => (RANK[a] < RANK[b] ? a : b);

export const parameter = (name: string, type: string | null, extra: Partial<Parameter> = {}): Parameter => ({
  name,
  type,
  optional: false,
  rest: false,
  passed: "position",
  ...extra,
});
