import type { RunState } from "../../run/state.js";
import type { Result } from "../../stages/pipeline.js";
import { UsageError } from "../../system/errors.js";
import { paragraphs } from "../../system/template.js";
import { oneLine } from "../../system/text.js";
import type { Specialist } from "../specialist.js";
import { checklistSchema, checklistText, releaseName } from "./checklist.js";
import { hasBegun } from "./execute.js";
import { deployOutcomeSchema } from "./rollout.js";
import { inputSchema, routeSchema } from "./route.js";
import { deployStage } from "./stage.js";

function targetOf(words: readonly string[]): string | undefined {
  const [target, extra] = words[0] === "to" ? words.slice(1) : words;
  // It becomes part of a command and of a file's name.
  if (extra === undefined && (target === undefined || /^[a-z0-9][\w.-]{0,63}$/i.test(target))) return target;
  throw new UsageError(
    `"${oneLine(words.join(" "))}" is not the name of a target.`,
    "Give one word: gaffer deploy staging",
  );
}

function secondsOf(typed: unknown): number | undefined {
  if (typeof typed !== "string") return undefined;
  if (/^\d+(\.\d+)?s?$/.test(typed)) return Number.parseFloat(typed);
  throw new UsageError(`--watch cannot be "${oneLine(typed)}".`, "Give a number of seconds, such as 120.");
}

function result(state: RunState): Result | null {
  const { steps, stop } = state;
  const route = routeSchema.safeParse(steps.get("route")).data;
  if (!route) return null;
  const checklist = checklistSchema.safeParse(steps.get("checklist")).data;
  const outcome = deployOutcomeSchema.safeParse(steps.get("outcome")).data;
  const status = outcome?.status ?? (stop?.kind === "blocked" ? "failed" : null);
  const deploy = {
    status,
    /** Whether the deploy command was started. */
    begun: hasBegun({ state }, "deploy"),
    target: route.target,
    production: route.production !== null,
    command: route.command,
    source: route.source,
    commit: state.start.base,
    version: checklist?.release.version ?? null,
    url: outcome?.url ?? null,
    health: outcome?.health ?? null,
    screenshot: outcome?.screenshot ?? null,
    monitoring: outcome?.monitoring ?? "not confirmed",
    checklist: checklist?.items ?? [],
  };
  const facts = {
    command: `${route.command} (${route.source})`,
    url: deploy.url,
    health: outcome && `${outcome.health.state}: ${outcome.health.detail}`,
    screenshot: deploy.screenshot,
    monitoring: outcome?.monitoring,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) =>
    value ? `  ${name.padEnd(12)}${oneLine(value, 400)}` : [],
  );
  const heading = `Deploy of ${releaseName(deploy)} to ${route.target}: ${status ?? "not finished"}`;
  // A question shows the checklist itself.
  const list = checklist && stop?.kind !== "waiting" && checklistText(checklist.items);
  return { fields: { deploy }, text: paragraphs([heading, ...lines].join("\n"), list) };
}

export const specialist: Specialist = {
  request({ words, flags }) {
    const input = inputSchema.parse({ ...flags, target: targetOf(words), watchSeconds: secondsOf(flags.watch) });
    return { goal: `Deploy to ${input.target ?? "production"}`, input, agentOptional: true };
  },
  stages: () => [deployStage],
  result,
};
