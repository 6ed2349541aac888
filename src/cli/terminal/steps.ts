import { durationText } from "../../run/views/format.js";
import { oneLine } from "../../system/text.js";
import { layoutFor } from "./layout.js";
import { isTerminal } from "./style.js";

/** What ends sooner than this shows nothing. */
const FRAME_MS = 250;
const ERASE = "\r\u001b[K";

export interface Steps {
  next(step: string): void;
  close(): void;
}

/** Tells on standard error what is being done: in a terminal on one line that is redrawn, and else on a line each. */
export async function showSteps(first: string): Promise<Steps> {
  const out = process.stderr;
  if (!isTerminal(out)) return { next: (step) => out.write(`${oneLine(step, 400)}\n`), close() {} };
  const [layout, start] = [await layoutFor(out), Date.now()];
  let [current, drawn] = [first, ""];
  const draw = () => {
    const time = durationText(Date.now() - start);
    // With room for the ^C that the terminal echoes, which would else move the cursor to the next row.
    const line = `${layout.paint("cyan", "▸")} ${layout.paint("dim", time)}  ${layout.cut(oneLine(current), time.length + 5 + "^C".length)}`;
    if (line !== drawn) out.write(`${ERASE}${line}`);
    drawn = line;
  };
  const timer = setInterval(draw, FRAME_MS).unref();
  return {
    next(step) {
      current = step;
      draw();
    },
    close() {
      clearInterval(timer);
      if (drawn) out.write(ERASE);
    },
  };
}
