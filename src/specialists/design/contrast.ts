// The guardrail: contrast is computed, as WCAG 2 defines it, and never taken from the agent.
import { blend, clampRgb, type Rgb, rgb, wcagContrast } from "culori";
import * as z from "zod";
import { oneLine } from "../../system/text.js";
import type { Color } from "./system.js";

/** Level AA. */
const NEEDED: Record<Color["role"], number> = { text: 4.5, "large-text": 3, control: 3, background: 0, decoration: 0 };

export const pairSchema = z.object({
  theme: z.enum(["light", "dark"]),
  foreground: z.string(),
  background: z.string(),
  ratio: z.number(),
  needed: z.number(),
});
export type Pair = z.infer<typeof pairSchema>;

function parsed(value: string): Rgb | undefined {
  const color = rgb(value.trim().toLowerCase());
  return color && clampRgb(color);
}

/** Cut, not rounded: 4.499 fails. */
const ratioOf = (ink: Rgb, ground: Rgb) => Math.floor(wcagContrast(blend([ground, ink]), ground) * 100 + 1e-9) / 100;

/**
 * Measures every colour on each that it is drawn on, in each theme. `strictest` keeps the most that each name has
 * needed in any round, so that a failing colour cannot pass by taking a milder role.
 */
export function measure(colors: readonly Color[], strictest: Map<string, number>): { pairs: Pair[]; faults: string[] } {
  const byName = new Map(colors.map((color) => [color.name, color]));
  const themes: Pair["theme"][] = colors.some(({ dark }) => dark?.trim()) ? ["light", "dark"] : ["light"];
  const pairs: Pair[] = [];
  const faults = new Set<string>();
  if (byName.size < colors.length) faults.add("Two colours have one name.");
  if (!colors.some(({ role }) => role === "text")) faults.add('No colour has the role "text".');

  for (const theme of themes) {
    const shade = ({ value, dark }: Color) => (theme === "dark" && dark?.trim()) || value;
    for (const color of colors) {
      const { name, role, on = [] } = color;
      const needed = Math.max(NEEDED[role], strictest.get(name) ?? 0);
      strictest.set(name, needed);
      const ink = parsed(shade(color));
      if (!ink) faults.add(`${name} is "${oneLine(shade(color))}", which is no CSS colour.`);
      if (needed > 0 && on.length === 0) faults.add(`${name} does not say which colours it is drawn \`on\`.`);
      for (const other of needed > 0 ? on : []) {
        const under = byName.get(other);
        const ground = under && parsed(shade(under));
        if (!under) faults.add(`${name} is drawn on ${other}, which is not among the colours.`);
        else if ((ground?.alpha ?? 1) < 1) faults.add(`${other} must be opaque, since ${name} is drawn on it.`);
        else if (ink && ground) {
          const ratio = ratioOf(ink, ground);
          pairs.push({ theme, foreground: name, background: other, ratio, needed });
          if (ratio >= needed) continue;
          faults.add(
            `${name} (${shade(color)}) on ${other} (${shade(under)}), ${theme} theme: contrast is ${ratio}:1 and must be ${needed}:1.`,
          );
        }
      }
    }
  }
  return { pairs, faults: [...faults] };
}
