import { normaliseOutput } from "../../system/normalise.js";
import { fingerprint } from "../../system/text.js";

/** A fingerprint of any JSON value that ignores the order of keys and the noise in its text. */
export function signatureOf(value: unknown): string {
  const lines: string[] = [];
  // A stack of its own, since an agent's JSON can nest deeper than the call stack.
  const pending: [label: string, value: unknown][] = [["", value]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [label, item] = next;
    if (typeof item !== "object" || item === null) {
      lines.push(`${label}: ${String(item)}`);
      continue;
    }
    const entries = Object.entries(item);
    if (!Array.isArray(item)) entries.sort(([a], [b]) => (a < b ? -1 : 1));
    lines.push(`${label} has ${entries.length}`);
    for (const entry of entries) pending.push(entry);
  }
  return fingerprint(normaliseOutput(lines.join("\n")));
}
