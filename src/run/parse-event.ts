import * as z from "zod";
import { isRecord } from "../system/json.js";
import { type EventOf, type JournalEvent, journalEventSchema } from "./events.js";

/** Compiling a schema costs about as much as using it this often. */
const COMPILE_AT = 200;
const UNCOMPILED = { jitless: true };

const kinds = new Map<unknown, { schema: z.ZodType<JournalEvent>; uses: number }>(
  journalEventSchema.options.map((schema) => [schema.shape.type.value, { schema, uses: 0 }]),
);
const charges = kinds.get("call.metered");

/** Most of a long journal is these. They have no default to fill in, so a sound one needs no copy. */
const isSoundCharge = (value: unknown): value is EventOf<"call.metered"> =>
  charges !== undefined && charges.uses >= COMPILE_AT && z.validate(charges.schema, value);

/** As the journal's schema does it, but faster for the types of event that a long journal is full of. */
export function parseEvent(value: unknown): z.ZodSafeParseResult<JournalEvent> {
  const type = isRecord(value) ? value.type : undefined;
  if (type === "call.metered" && isSoundCharge(value)) return { success: true, data: value };
  const kind = kinds.get(type);
  if (kind && ++kind.uses === COMPILE_AT) kind.schema = z.compile(kind.schema);
  // Zod would generate code for each object at its first use, which a few events do not repay.
  return (kind?.schema ?? journalEventSchema).safeParse(
    value,
    kind && kind.uses >= COMPILE_AT ? undefined : UNCOMPILED,
  );
}
