import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { durationText } from "../../../core/views/format.js";
import type { RunView } from "../../api.js";
import { itemAfterKey, type Point } from "../lib/arrows.js";
import { percent, tickMs, workedMs } from "../lib/format.js";
import { useNow, useViewport } from "../lib/hooks.js";
import { linkTo, type Route } from "../lib/route.js";
import { Card, Empty, type Tone, toneOf } from "./parts.js";

const LANE_HEIGHT = 28;
const TICK_WIDTH = 80;
const LABEL_WIDTH = 30;
const MOST_ZOOM = 256;

/** `x` is its start, and `y` its lane, spread out so that the arrow keys keep to a lane. */
interface Bar extends Point {
  href: string;
  lane: number;
  to: number | null;
  tone: Tone | "other";
  label: string;
  description: string;
}

function barsOf({ id: run, attempts, calls, standing }: RunView): { bars: Bar[]; lanes: string[] } {
  const count = (spans: { lane: number }[]) => spans.reduce((most, { lane }) => Math.max(most, lane + 1), 0);
  const workers = count(attempts);
  const at = (lane: number, from: number, to: number | null) => ({ lane, to, x: from, y: lane * 1e9 });
  const bars: Bar[] = [
    ...attempts.map(({ id, task, number, outcome, gate, lane, from, to }) => ({
      ...at(lane, from, to),
      href: linkTo({ run, task, attempt: String(id) }),
      tone: toneOf(outcome, standing),
      label: gate ? `${task} ✕ ${gate}` : task,
      description: `${task}, attempt ${number}: ${gate ? `rejected by the ${gate} gate` : outcome}`,
    })),
    ...calls.map(({ call, role, name, failed, lane, from, to }) => ({
      ...at(workers + lane, from, to),
      href: linkTo({ run, call: String(call) }),
      tone: to === null ? toneOf("open", standing) : failed ? ("dropped" as const) : ("other" as const),
      label: role,
      description: `${name}${failed ? ": no answer" : ""}`,
    })),
  ];
  const lanes = [
    ...Array.from({ length: workers }, (_, lane) => `Worker ${lane + 1}`),
    ...Array.from({ length: count(calls) }, (_, lane) => (lane === 0 ? "Other roles" : "")),
  ];
  return { bars: bars.sort((a, b) => a.x - b.x), lanes };
}

interface Props {
  run: RunView;
  route: Route;
  isTicking: boolean;
}

export function Timeline(props: Props) {
  const [zoom, setZoom] = useState(1);
  const { attempts, calls } = props.run;
  if (attempts.length + calls.length === 0) {
    return (
      <Card title="Timeline">
        <Empty>No agent has been called yet.</Empty>
      </Card>
    );
  }
  const tools = (
    <div class="tools">
      <button
        type="button"
        aria-label="Zoom out"
        aria-disabled={zoom === 1}
        onClick={() => setZoom(Math.max(1, zoom / 4))}
      >
        −
      </button>
      <button
        type="button"
        aria-label="Zoom in"
        aria-disabled={zoom === MOST_ZOOM}
        onClick={() => setZoom(Math.min(MOST_ZOOM, zoom * 4))}
      >
        +
      </button>
    </div>
  );
  return (
    <Card title="Timeline" tools={tools}>
      <Lanes {...props} zoom={zoom} />
    </Card>
  );
}

function Lanes({ run, route, isTicking, zoom }: Props & { zoom: number }) {
  const [ref, view] = useViewport<HTMLDivElement>();
  const { bars, lanes } = useMemo(() => barsOf(run), [run]);
  const isLive = run.standing === "running";
  const now = Math.max(1, workedMs(run, useNow(isTicking && isLive)));
  // A live axis grows in round steps, and not at all while it is zoomed, so that bars stay where they are.
  const step = tickMs(now, 8);
  const span = isLive ? Math.ceil((now + 1000) / step) * step : now;
  const fitted = useRef(span);
  if (zoom === 1) fitted.current = span;
  const width = (view.width * zoom * span) / fitted.current;
  const pixels = (ms: number) => (ms / span) * width;

  const lastZoom = useRef(zoom);
  useLayoutEffect(() => {
    const centre = lastZoom.current === 1 ? pixels(now) : ((view.left + view.width / 2) * zoom) / lastZoom.current;
    lastZoom.current = zoom;
    ref.current?.scrollTo(centre - view.width / 2, 0);
  }, [zoom]);

  const [cursorLink, setCursor] = useState("");
  const cursor = bars.find(({ href }) => href === cursorLink) ?? bars[0];
  useLayoutEffect(() => {
    if (ref.current?.contains(document.activeElement))
      ref.current.querySelector<HTMLElement>("[tabindex='0']")?.focus();
  }, [cursorLink]);
  function move(event: KeyboardEvent, from: Bar) {
    const next = event.altKey || event.metaKey ? undefined : itemAfterKey(event.key, from, bars);
    if (!next) return;
    event.preventDefault();
    setCursor(next.href);
  }

  const isInView = (from: number, to: number) =>
    pixels(to) > view.left - view.width && pixels(from) < view.left + 2 * view.width;
  const tick = tickMs(span, Math.max(1, width / TICK_WIDTH));
  const ticks = Array.from({ length: Math.ceil(span / tick) }, (_, index) => index * tick);
  const selected = linkTo(route);
  const isCrowded = (bars.length / lanes.length) * LABEL_WIDTH > width;
  return (
    <div class="timeline">
      <div class="lane-names">
        {lanes.map((name, lane) => (
          <div key={lane} style={{ height: `${LANE_HEIGHT}px` }}>
            {name}
          </div>
        ))}
      </div>
      <div ref={ref} class="lanes">
        <div style={{ width: percent(zoom * span, fitted.current), height: `${lanes.length * LANE_HEIGHT}px` }}>
          {ticks
            .filter((at) => isInView(at, at))
            .map((at) => (
              <span key={at} class="tick" style={{ left: percent(at, span) }}>
                {pixels(span - at) > 0.6 * TICK_WIDTH && durationText(at).replace(/ 0[ms]$/, "")}
              </span>
            ))}
          {bars.map((bar) => {
            const { href, x: from, lane } = bar;
            const to = bar.to ?? now;
            const length = pixels(to - from);
            const description = `${bar.description}${bar.to === null ? "" : `, ${durationText(to - from)}`}`;
            return (
              (bar === cursor || isInView(from, to)) && (
                <a
                  key={href}
                  class={`bar ${bar.tone} ${isCrowded || length < 8 ? "thin" : ""}`}
                  style={{ left: percent(from, span), width: percent(to - from, span), top: `${lane * LANE_HEIGHT}px` }}
                  href={href}
                  title={description}
                  aria-label={description}
                  aria-current={href === selected}
                  tabIndex={bar === cursor ? 0 : -1}
                  onFocus={() => setCursor(href)}
                  onKeyDown={(event) => move(event, bar)}
                >
                  {!isCrowded && length > LABEL_WIDTH && bar.label}
                </a>
              )
            );
          })}
        </div>
      </div>
    </div>
  );
}
