import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { project } from "../support/project.js";
import { addTask, WORDS, writes } from "../support/words.js";

export const GOAL = "Add greet() in lib/greet.js";

const option = (name) => ({ name, pros: ["small"], cons: ["one more name"] });

/** A plan in which code finds nothing wrong. */
export const soundPlan = (extra) => ({
  goal: GOAL,
  tasks: [addTask("greet")],
  criteria: [{ text: "greet() gives the right word", check: "grep -q right lib/greet.js" }],
  claims: [{ text: "shout() is the pattern", cite: "lib/words.js:1" }],
  risks: [{ risk: "The name is taken", mitigation: "Keep it in its own module" }],
  deliberation: {
    principles: ["Small", "Pure", "Tested"],
    drivers: ["Size", "Clarity", "Reuse"],
    options: [option("A new file"), option("Extend words.js")],
  },
  adr: {
    decision: "A new file",
    drivers: ["Size"],
    alternatives: ["Extend words.js"],
    why: "One job to a file",
    consequences: ["One more file"],
    followUps: [],
  },
  ...extra,
});

export const plans = (extra) => () => ({ plan: soundPlan(extra) });

export function planningProject(roles, { config, ...options } = {}) {
  const box = project({
    files: WORDS,
    config: { checks: [], ...config },
    roles: { planner: plans(), worker: writes("right"), ...roles },
    ...options,
  });
  const folder = join(box.dir, ".gaffer/plans");
  return {
    ...box,
    json: (...args) => box.gaffer(...args, "--json"),
    text: (path) => readFileSync(resolve(box.dir, path), "utf8"),
    saved: () => (existsSync(folder) ? readdirSync(folder).sort() : []),
    cast: () => box.calls().map(({ role }) => role),
  };
}
