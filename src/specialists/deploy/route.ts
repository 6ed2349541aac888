import * as z from "zod";
import type { Config } from "../../config/schema.js";
import { readMakefile } from "../../languages/projects/makefile.js";
import { readPackageJson } from "../../languages/table.js";
import { UsageError } from "../../system/errors.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import { listed, oneLine } from "../../system/text.js";
import { lineRepeating, linesRun, namesProduction } from "./names-production.js";
import { PLATFORMS, type Platform } from "./platforms.js";

const text = z.string().optional();

export const inputSchema = z.object({
  target: text,
  command: text,
  rollback: text,
  url: text,
  watchSeconds: z.number().optional(),
});
export type Input = z.infer<typeof inputSchema>;

/** How one target is deployed, watched and rolled back. */
export const routeSchema = z.object({
  target: z.string(),
  command: z.string(),
  /** Why this command. */
  source: z.string(),
  /** Why it counts as production. Null where it is known not to be. */
  production: z.string().nullable(),
  rollback: text,
  url: text,
  health: text,
  expect: text,
  monitoring: text,
  startSeconds: z.number().default(60),
  watchSeconds: z.number().default(60),
  screenshot: z.boolean().default(true),
});
export type Route = z.infer<typeof routeSchema>;

interface Found {
  command: string;
  source: string;
  /** It is this target's own command, and not one that goes wherever it always goes. */
  isForTarget: boolean;
  platform?: Platform;
}

export interface Project {
  files: Snapshot;
  /** Whether the user's checkout has this file, ignored or not. */
  has(path: string): boolean;
}

const PRODUCTION = /^(prod|production|live)$/i;
const HARMLESS = /^(staging|stage|preview|dev|development|test|testing|qa|uat|sandbox|local)([._-]?\d+)?$/i;

/** The project's own script or make target for a verb: the target's, or else with `orGeneral` the plain one. */
async function ownCommand(
  { files }: Project,
  verb: string,
  names: readonly string[],
  orGeneral: boolean,
): Promise<Found | null> {
  const [manifest, makefile, paths] = await Promise.all([readPackageJson(files), readMakefile(files), files.files()]);
  const runner = paths.includes("pnpm-lock.yaml") ? "pnpm" : paths.includes("yarn.lock") ? "yarn" : "npm";
  const own = names.flatMap((name) => [":", "-", "_"].map((mark) => verb + mark + name));
  for (const name of orGeneral ? [...own, verb] : own) {
    const isForTarget = name !== verb;
    if (manifest?.scripts[name])
      return { command: `${runner} run ${name}`, source: `package.json has the script "${name}"`, isForTarget };
    if (makefile?.targets.has(name))
      return { command: `make ${name}`, source: `the Makefile has the target "${name}"`, isForTarget };
    const script = [`${name}.sh`, `scripts/${name}.sh`, `bin/${name}`].find((path) => paths.includes(path));
    if (script) return { command: `./${script}`, source: `the project has ${script}`, isForTarget };
  }
  return null;
}

function platformCommand(project: Project, target: string | undefined): Found {
  const found = PLATFORMS.flatMap((platform) => {
    const file = platform.files.find(project.has);
    return file ? { platform, file } : [];
  });
  const [only, second] = found;
  const cure = 'Pass --command, or set it in .gaffer/config.json: "deploy": { "command": "…" }';
  if (!only) throw new UsageError("The project has no deploy command, and no platform that gaffer knows.", cure);
  if (second)
    throw new UsageError(`The project has files of ${listed(found.map(({ platform }) => platform.name))}.`, cure);
  const { platform, file } = only;
  const source = `${file} shows ${platform.name}`;
  if (target === undefined || PRODUCTION.test(target))
    return { command: platform.live, source, isForTarget: false, platform };
  if (!platform.trial) throw new UsageError(`${source}, but gaffer knows no command for its "${target}".`, cure);
  return { command: platform.trial(target), source, isForTarget: true };
}

/** The command that a deploy to production would run, if there is one. */
async function liveCommand(config: Config["deploy"], project: Project): Promise<string | undefined> {
  const { targets = {}, command } = config ?? {};
  const named = Object.entries(targets).find(([name, each]) => PRODUCTION.test(name) && each.command);
  return (
    named?.[1].command ??
    command ??
    (await ownCommand(project, "deploy", ["production", "prod"], true))?.command ??
    PLATFORMS.find(({ files }) => files.some(project.has))?.live
  );
}

async function whyProduction(
  { target, command: flag }: Input,
  stated: boolean | undefined,
  found: Found,
  config: Config["deploy"],
  project: Project,
): Promise<string | null> {
  if (stated) return "the config says so";
  if (target === undefined) return "no target was named";
  if (PRODUCTION.test(target)) return "that is its name";
  // The config's word is about its own command, and not about any that a flag gives.
  if (stated === false && !flag) return null;
  const { lines, isTold } = await linesRun(found.command, target, project.files);
  const live = isTold ? undefined : await liveCommand(config, project);
  const repeat = live === undefined ? undefined : await lineRepeating(live, lines, target, project.files);
  const repeats = repeat ? `\`${oneLine(repeat.line)}\` is what deploys to production` : null;
  if (stated === false) return repeats;
  if (!HARMLESS.test(target)) return `nothing says that "${target}" is not production`;
  if (!found.isForTarget) return `nothing shows that \`${oneLine(found.command)}\` goes to ${target}`;
  const named = lines.find(namesProduction);
  return named ? `${named.file ?? "its command"} names production, in \`${oneLine(named.line)}\`` : repeats;
}

/** What the health check asks, for a site at `url`. */
export function healthAddress({ health }: Route, url: string | undefined): string | undefined {
  if (health === undefined) return url;
  return URL.canParse(health, url) ? new URL(health, url).href : undefined;
}

function checkAddresses({ url, health }: Route): void {
  const address = url ?? (health && /^\w+:\/\//.test(health) ? health : undefined);
  if (address === undefined || (URL.canParse(address) && /^https?:\/\//i.test(address))) return;
  throw new UsageError(`"${oneLine(address)}" is no web address.`, "Give one that starts with http:// or https://.");
}

export async function findRoute(input: Input, config: Config["deploy"], project: Project): Promise<Route> {
  const { targets = {}, ...general } = config ?? {};
  const { target } = input;
  const isLive = target === undefined || PRODUCTION.test(target);
  const names = isLive ? [target ?? "production", "production", "prod"] : [target];
  const own = names.map((name) => (Object.hasOwn(targets, name) ? targets[name] : undefined)).find(Boolean);
  if (!own && !isLive && Object.keys(targets).length > 0 && !input.command)
    throw new UsageError(`The config has no target "${target}".`, `Give one of: ${listed(Object.keys(targets))}.`);

  const given = (command: string | undefined, source: string, isForTarget: boolean): Found | null =>
    command ? { command, source, isForTarget: isForTarget || command.includes("GAFFER_DEPLOY_TARGET") } : null;
  const found =
    given(input.command, "--command gives it", true) ??
    given(own?.command, "the config gives it for this target", true) ??
    given(general.command, "the config gives it", false) ??
    (await ownCommand(project, "deploy", names, true)) ??
    platformCommand(project, target);
  const production = await whyProduction(input, own?.production, found, config, project);

  // The general rollback and addresses are production's. A failed trial must never roll back the live site.
  const { rollback, url, monitoring, health, ...shared } = general;
  const goesLive = isLive || (production !== null && !found.isForTarget);
  const inherited = {
    ...(goesLive && { url, monitoring }),
    rollback: goesLive || rollback?.includes("GAFFER_DEPLOY_TARGET") ? rollback : undefined,
    health: goesLive || !health?.includes("://") ? health : undefined,
  };
  const settings = { ...shared, ...inherited, ...own };
  const route = routeSchema.parse({
    ...settings,
    target: isLive ? "production" : target,
    command: found.command,
    source: found.source,
    production,
    url: input.url ?? settings.url,
    watchSeconds: input.watchSeconds ?? settings.watchSeconds,
    rollback:
      input.rollback ??
      settings.rollback ??
      (await ownCommand(project, "rollback", names, goesLive))?.command ??
      found.platform?.rollback,
  });
  checkAddresses(route);
  return route;
}
