import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Point {
  x: number;
  y: number;
}

const DIRECTIONS: Record<string, Point> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
};

/**
 * The item that a key leads to from `from`: the nearest in an arrow's direction, where one in line comes before all
 * others. So a thousand items are one stop for the Tab key.
 */
export function itemAfterKey<Item extends Point>(key: string, from: Item, items: readonly Item[]): Item | undefined {
  if (key === "Home" || key === "End") return items.at(key === "Home" ? 0 : -1);
  const direction = DIRECTIONS[key];
  if (!direction) return undefined;
  let best = { item: from, distance: Infinity };
  for (const item of items) {
    const [x, y] = [item.x - from.x, item.y - from.y];
    const ahead = x * direction.x + y * direction.y;
    const distance = ahead + 1000 * Math.abs(x * direction.y + y * direction.x);
    if (ahead > 0 && distance < best.distance) best = { item, distance };
  }
  return best.item;
}

/** A key handler for the items in `container`. `setCursor` must make its item the one with a tab index of 0. */
export function useArrowKeys<Item extends Point>(
  container: RefObject<HTMLElement | null>,
  items: readonly Item[],
  setCursor: (item: Item) => void,
) {
  const hasMoved = useRef(false);
  // After drawing, since the item may not have been in the page before.
  useLayoutEffect(() => {
    if (hasMoved.current) container.current?.querySelector<HTMLElement>("[tabindex='0']")?.focus();
    hasMoved.current = false;
  });
  return (event: KeyboardEvent, from: Item) => {
    const next = event.altKey || event.metaKey ? undefined : itemAfterKey(event.key, from, items);
    if (!next) return;
    event.preventDefault();
    hasMoved.current = next !== from;
    setCursor(next);
  };
}
