import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asFailure, type Failure, request, runPath } from "./http.js";
import { refresh } from "./polling.js";
import { drafts } from "./storage.js";

/** Typed text that outlives its field, which goes when the run moves on, the user looks at another, or reloads. */
export function useDraft(name: string, initial = ""): [string, (text: string) => void] {
  const [, redraw] = useState("");
  const setDraft = (text: string) => {
    drafts.remember(name, text);
    redraw(`${name}:${text}`);
  };
  return [drafts.recall(name) ?? initial, setDraft];
}

export function useControl(run: string) {
  const [pending, setPending] = useState(0);
  const [outcome, setOutcome] = useState<{ reply?: string; failure?: Failure }>({});
  /** Resolves to whether the run took it. */
  async function act(action: "say" | "answer" | "resume", body: object): Promise<boolean> {
    setPending((count) => count + 1);
    setOutcome({});
    try {
      const response = await request(runPath(run, action), { method: "POST", body: JSON.stringify(body) });
      setOutcome(await response.json());
      return true;
    } catch (error) {
      setOutcome({ failure: asFailure(error) });
      return false;
    } finally {
      setPending((count) => count - 1);
      refresh();
    }
  }
  return { act, forget: () => setOutcome({}), isBusy: pending > 0, ...outcome };
}

/** The time, which moves on each second while `isTicking`. */
export function useNow(isTicking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!isTicking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [isTicking]);
  return now;
}

/** The part of a scrolling element that can be seen. */
export function useViewport<Element extends HTMLElement>() {
  const ref = useRef<Element | null>(null);
  const [box, setBox] = useState({ left: 0, top: 0, width: 0, height: 0 });
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element) return;
    const measure = () => {
      const { scrollLeft: left, scrollTop: top, clientWidth: width, clientHeight: height } = element;
      setBox({ left, top, width, height });
    };
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener("scroll", measure, { passive: true });
    measure();
    return () => observer.disconnect();
  }, []);
  return [ref, box] as const;
}
