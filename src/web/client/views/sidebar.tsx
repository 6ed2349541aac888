import { useLayoutEffect, useState } from "preact/hooks";
import { costText } from "../../../run/views/format.js";
import type { RunList } from "../../api.js";
import { dateText } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { recall, remember } from "../lib/storage.js";
import { STANDINGS } from "../lib/tones.js";
import { Mark } from "./parts.js";

const THEMES = ["auto", "light", "dark"];

function ThemeButton() {
  const [theme, setTheme] = useState(() => THEMES.find((name) => name === recall("theme")) ?? "auto");
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    remember("theme", theme);
  }, [theme]);
  return (
    <button type="button" class="plain" onClick={() => setTheme(THEMES[THEMES.indexOf(theme) + 1] ?? "auto")}>
      Theme: {theme}
    </button>
  );
}

export function Sidebar({ list, current, onOlder }: { list?: RunList; current?: string; onOlder(): void }) {
  // Only a narrow screen folds the list away.
  const [isOpen, setOpen] = useState(false);
  return (
    <div class={`sidebar ${isOpen ? "open" : ""}`}>
      <button type="button" class="skip" onClick={() => document.querySelector("h1")?.focus()}>
        Skip the list of runs
      </button>
      <header>
        <img src="/icon.svg" alt="" width="20" height="20" />
        <strong>gaffer</strong>
        <span class="quiet cut">{list?.repo}</span>
        <button type="button" class="unfold" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          Runs
        </button>
      </header>
      <nav aria-label="Runs">
        {list?.runs.map(({ id, kind, goal, standing, percent, startedAt, costUsd, estimatedUsd }) => (
          <a
            key={id}
            href={linkTo({ run: id })}
            aria-current={id === current ? "page" : undefined}
            onClick={() => setOpen(false)}
          >
            <Mark tone={STANDINGS[standing].tone} />
            <span class="goal">{goal}</span>
            <span class="quiet cut">
              {[
                standing === "running" ? `${percent}%` : STANDINGS[standing].label,
                kind !== "run" && kind,
                dateText(startedAt),
                costUsd !== null && costText(costUsd, estimatedUsd),
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
          </a>
        ))}
        {list && list.older > 0 && (
          <button type="button" class="more" onClick={onOlder}>
            Show older runs ({list.older})
          </button>
        )}
      </nav>
      <footer>
        <ThemeButton />
      </footer>
    </div>
  );
}
