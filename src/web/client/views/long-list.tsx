import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { countText } from "../../../run/views/format.js";

interface Props<Item> {
  items: readonly Item[];
  step?: number;
  children(shown: readonly Item[]): ComponentChildren;
}

/** Draws a list's first items, and more of them on request. */
export function LongList<Item>({ items, step = 100, children }: Props<Item>) {
  const [most, setMost] = useState(step);
  return (
    <>
      {children(items.slice(0, most))}
      {items.length > most && (
        <button type="button" class="more" onClick={() => setMost(most * 4)}>
          Show more ({countText(items.length - most)} left)
        </button>
      )}
    </>
  );
}

/** Nothing is drawn for no rows. */
export function Table({ title, head, rows }: { title: string; head: string[]; rows: ComponentChildren[][] }) {
  if (rows.length === 0) return null;
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="quiet">{countText(rows.length)}</span>
      </header>
      <LongList items={rows} step={50}>
        {(shown) => (
          <div class="table">
            <table>
              {head.length > 0 && (
                <thead>
                  <tr>
                    {head.map((name) => (
                      <th key={name}>{name}</th>
                    ))}
                  </tr>
                </thead>
              )}
              <tbody>
                {shown.map((cells, row) => (
                  <tr key={row}>
                    {cells.map((cell, column) => (
                      <td key={column}>{cell}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        )}
      </LongList>
    </section>
  );
}
