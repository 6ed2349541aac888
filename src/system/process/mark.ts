import { randomUUID } from "node:crypto";
import { type Family, MARKER } from "./family.js";
import { ownIdentity } from "./identity.js";
import { recordTree, type TreeRecord } from "./registry.js";
import { LINUX } from "./table.js";

/** A family with no member yet, and the environment by which its members will be known. */
export function newFamily(): { family: Family; env: Record<string, string> } {
  // `ps` gives start times in whole seconds.
  const since = LINUX ? ownIdentity().start : Date.now() - 2_000;
  const family: Family = { id: randomUUID(), since, members: new Map(), pipes: [] };
  return { family, env: { [MARKER]: [process.env[MARKER], family.id].filter(Boolean).join(",") } };
}

export interface Mark {
  readonly env: Record<string, string>;
  /** From now on, `endLeftovers` finds the programs that were given `env`, should we die. */
  record(): void;
  forget(): void;
}

/** One record for many short programs, which are not worth one each. */
export function createMark(registry: string | undefined): Mark {
  const { family, env } = newFamily();
  let record: TreeRecord | undefined;
  return {
    env,
    record() {
      if (registry !== undefined) record ??= recordTree(registry, family);
    },
    forget() {
      record?.remove();
      record = undefined;
    },
  };
}
