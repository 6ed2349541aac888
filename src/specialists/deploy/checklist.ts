import { existsSync, readFileSync } from "node:fs";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import { gafferPath, writeWhole } from "../../system/project-files.js";
import { fenced, paragraphs } from "../../system/template.js";
import { fingerprint, listed, oneLine } from "../../system/text.js";
import { historyOf, type Release, releaseSchema } from "./history.js";
import { healthAddress, type Route } from "./route.js";
import { changelogFor, compareVersions, versionsAt } from "./versions.js";

const itemSchema = z.object({ item: z.string(), state: z.enum(["ok", "missing", "note"]), detail: z.string() });
type Item = z.infer<typeof itemSchema>;

export const checklistSchema = z.object({
  items: z.array(itemSchema),
  release: releaseSchema,
  /** The last good release that gaffer deployed to this target. */
  previous: releaseSchema.optional(),
});
export type Checklist = z.infer<typeof checklistSchema>;

const MARKS = { ok: "[x]", missing: "[ ]", note: "[!]" };
export const checklistText = (items: readonly Item[]): string =>
  items.map(({ item, state, detail }) => `${MARKS[state]} ${item}: ${oneLine(detail, 400)}`).join("\n");

export const releaseName = ({ commit, version }: Release): string =>
  version ? `${version} (${commit.slice(0, 12)})` : commit.slice(0, 12);

/** The project's rollback command, or else the deploy command on the last good commit. */
export function wayBack(
  route: Route,
  { release, previous }: Omit<Checklist, "items">,
): { command: string; commit: string; text: string } | null {
  if (route.rollback) return { command: route.rollback, commit: release.commit, text: `run \`${route.rollback}\`` };
  if (!previous || previous.commit === release.commit) return null;
  return { command: route.command, commit: previous.commit, text: `deploy ${releaseName(previous)} again` };
}

function versionItem({ version }: Release, earlier: readonly (Release | undefined)[]): Item {
  const item = "Version bump";
  if (!version)
    return { item, state: "missing", detail: "no manifest, VERSION file or tag gives this commit a version" };
  const [last] = earlier.flatMap((release) => release?.version ?? []).sort((a, b) => compareVersions(b, a));
  if (last === undefined)
    return { item, state: "note", detail: `${version} is the first release that gaffer or a tag knows of` };
  return compareVersions(version, last) > 0
    ? { item, state: "ok", detail: `${last} to ${version}` }
    : { item, state: "missing", detail: `${version} is not above ${last}, which is released` };
}

const signed = (text: string) =>
  `${text}\n\n<!-- Written by gaffer (${fingerprint(text)}). Once edited, it is kept as it is. -->\n`;

function rollbackPlanItem({ services }: Run, route: Route, releases: Omit<Checklist, "items">, version: string): Item {
  const [item, name] = ["Rollback plan", `.gaffer/deploy/rollback-${version}.md`];
  const path = gafferPath(services.repo.root, "deploy", `rollback-${version}.md`);
  const present = existsSync(path) ? readFileSync(path, "utf8") : "";
  if (present.trim() !== "" && present !== signed(present.slice(0, present.lastIndexOf("\n\n<!--"))))
    return { item, state: "ok", detail: `${name}, your own` };
  const back = wayBack(route, releases);
  if (!back)
    return {
      item,
      state: "missing",
      detail: `gaffer knows no way back. Set deploy.rollback in the config, or write ${name}`,
    };
  const plan = paragraphs(
    `# Rolling back ${version}`,
    `${releaseName(releases.release)} goes to ${route.target}${releases.previous ? `, in place of ${releaseName(releases.previous)}` : ""}.`,
    `## When\n\ngaffer rolls back by itself if the site is not healthy within ${route.startSeconds} seconds, or fails in the ${route.watchSeconds} seconds after that. Later, it is up to you.`,
    `## How\n\nIn a checkout of ${back.commit}, with GAFFER_DEPLOY_TARGET=${route.target}:`,
    fenced(back.command),
    `## Afterwards\n\n- See that ${route.url ?? "the site"} answers.\n- gaffer rolls back no migration. Undo those of this release, or see that the old code works with them.`,
  );
  writeWhole(path, signed(services.secrets.mask(plan)));
  return { item, state: "ok", detail: name };
}

/** Where the release stands now, once its checks have passed. For production, it writes the rollback plan. */
export async function drawUpChecklist(run: Run, route: Route): Promise<Checklist> {
  const { repo } = run.services;
  const { base: commit, checks } = run.state.start;
  const { version, tagged } = await versionsAt(repo, commit);
  const releases = { release: { commit, version }, previous: historyOf(repo.root, route.target).good };
  const back = wayBack(route, releases);
  const address = healthAddress(route, route.url);
  const either = (
    item: string,
    detail: string | false | null | undefined,
    lack: string,
    state: Item["state"] = "note",
  ): Item => (detail ? { item, state: "ok", detail } : { item, state, detail: lack });

  const items = [
    either("Checks", checks.length > 0 && `${listed(checks)} passed on ${commit.slice(0, 12)}`, "the project has none"),
  ];
  if (route.production) {
    items.push(versionItem(releases.release, [releases.previous, tagged]));
    if (version) {
      const changelog = await changelogFor(repo.at(commit), version);
      items.push(either("Changelog", changelog, `no committed changelog has an entry for ${version}`, "missing"));
      items.push(rollbackPlanItem(run, route, releases, version));
    }
  }
  items.push(
    either("Health check", address, "no address is set, so there is one only if the command prints it"),
    either("If it is unhealthy", back?.text, "gaffer cannot roll back by itself"),
    either("Monitoring", route.monitoring, "none is set"),
  );
  return { items, ...releases };
}
