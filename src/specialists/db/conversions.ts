const INTEGERS = ["smallint", "integer", "bigint"];
const FLOATS = ["real", "double precision"];
const TEXTS = ["character", "character varying", "varchar", "text", "citext"];

function parsed(type: string): { base: string; size: number; scale: number } {
  const [, size, scale] = /\((\d+)(?:,\s*(\d+))?\)/.exec(type) ?? [];
  const base = type
    .toLowerCase()
    .replace(/\s*\(.*\)/, "")
    .replace(/^int$/, "integer");
  return { base, size: Number(size ?? Infinity), scale: Number(scale ?? (size ? 0 : Infinity)) };
}

/** What a change of type does to values. `lossy`: it cuts or rounds them, without an error. */
export type Conversion = "safe" | "lossy" | "doubtful";

export function conversionOf(fromType?: string, toType?: string): Conversion {
  if (fromType === undefined || toType === undefined) return "doubtful";
  const [from, to] = [parsed(fromType), parsed(toType)];
  if (TEXTS.includes(to.base)) {
    if (to.size === Infinity || (TEXTS.includes(from.base) && to.size >= from.size)) return "safe";
    return TEXTS.includes(from.base) ? "lossy" : "doubtful";
  }
  if (INTEGERS.includes(from.base)) {
    const isWider = INTEGERS.indexOf(to.base) >= INTEGERS.indexOf(from.base);
    return isWider || (to.base === "numeric" && to.size === Infinity) ? "safe" : "doubtful";
  }
  if (from.base === "numeric" && to.base === "numeric") {
    if (to.scale < from.scale) return "lossy";
    return to.size === Infinity || to.size - to.scale >= from.size - from.scale ? "safe" : "doubtful";
  }
  if (from.base === "real" && to.base === "double precision") return "safe";
  const hasFraction = FLOATS.includes(from.base) || (from.base === "numeric" && from.scale > 0);
  if (hasFraction && (INTEGERS.includes(to.base) || to.base === "real")) return "lossy";
  return from.base.startsWith("timestamp") && /^(date|time\b)/.test(to.base) ? "lossy" : "doubtful";
}
