import { configSchema } from "../../src/config/schema.js";
import { journalEventSchema } from "../../src/run/events.js";
import { evolve } from "../../src/run/evolve.js";
import { initialState } from "../../src/run/state.js";

/** A journal in memory. Every event passes the format's schema, and `refold` is what a restart would see. */
export function memoryJournal(config = {}, tasks = []) {
  const lines = [];
  const stamp = (event, at = 0) => {
    lines.push(JSON.stringify({ seq: lines.length + 1, at, workedMs: 0, ...event }));
    return journalEventSchema.parse(JSON.parse(lines.at(-1)));
  };
  const start = {
    type: "run.started",
    version: 1,
    run: "r",
    kind: "run",
    goal: "A goal",
    input: {},
    base: "base",
    options: {},
    checks: [],
  };
  const journal = {
    state: initialState(stamp({ ...start, config: configSchema.parse({ agent: "main", ...config }) })),
    record: (event, at) => evolve(journal.state, stamp(event, at)),
    refold() {
      const [first, ...rest] = lines.map((line) => journalEventSchema.parse(JSON.parse(line)));
      const state = initialState(first);
      for (const event of rest) evolve(state, event);
      return state;
    },
  };
  if (tasks.length > 0) journal.record({ type: "plan.adopted", plan: { goal: "A goal", tasks }, path: "given" });
  return journal;
}

export const plainTask = (id, extra) => ({ id, goal: `Do ${id}`, files: [`${id}.js`], ...extra });

export const rejection = (extra) => ({
  gate: "checks",
  detail: "It failed.",
  error: "e",
  files: ["a.js"],
  brokeTests: false,
  prune: false,
  work: "w",
  retryFrom: "w",
  ...extra,
});

export const acceptance = (extra) => ({
  base: "base",
  commit: "c",
  subject: "s",
  summary: "Done.",
  files: [],
  signatures: [],
  breaking: [],
  deviations: [],
  concerns: [],
  ...extra,
});
