// What the projects of a commit need installed.

import { join } from "node:path";
import { findProjects } from "../languages/projects/index.js";
import type { InstallLevel } from "../languages/projects/install-level.js";
import { type Dependencies, keyOf, type Project } from "../languages/projects/types.js";
import type { Repo } from "../system/git/types.js";
import { fingerprint, unique } from "../system/text.js";
import { digestOf } from "./manifests.js";

export interface Need {
  project: Project;
  dependencies: Dependencies;
  /** Differs when what would be installed does. */
  digest: string;
}

export interface Needs {
  tree: string;
  projects: readonly Project[];
  /** By the key of its project. */
  needs: ReadonlyMap<string, Need>;
}

export interface Install extends Need {
  level: Exclude<InstallLevel, "none">;
}

/** The base, a candidate and the trees that are made from it are each asked about several times. */
const MOST_KEPT = 4;
const kept = new WeakMap<Repo, Needs[]>();

export async function needsAt(repo: Repo, commit: string): Promise<Needs> {
  const tree = await repo.treeOf(commit);
  const needs = kept.get(repo)?.find((each) => each.tree === tree) ?? (await findNeeds(repo, commit, tree));
  kept.set(repo, unique([needs, ...(kept.get(repo) ?? [])]).slice(0, MOST_KEPT));
  return needs;
}

async function findNeeds(repo: Repo, commit: string, tree: string): Promise<Needs> {
  const snapshot = repo.at(commit);
  const projects = await findProjects(snapshot, repo.root);
  const needs = new Map<string, Need>();
  const digestAt = async (path: string) => {
    const text = (await snapshot.read(path)) ?? (await repo.git(["cat-file", "blob", `${commit}:${path}`]));
    return `${path}:${digestOf(path, text).dependencies}`;
  };
  for (const project of projects) {
    const { dependencies, language, folder } = project;
    const parts = projects.filter((each) => each.language === language && each.folder.startsWith(folder));
    const isUsed = parts.some(({ tests, sources, ways, linters }) => [tests, sources, ways, linters].flat().length > 0);
    if (!dependencies || !isUsed) continue;
    const digest = fingerprint((await Promise.all(dependencies.inputs.map(digestAt))).join("\n"));
    needs.set(keyOf(project), { project, dependencies, digest });
  }
  return { tree, projects, needs };
}

/** How a project is installed for the base: as `levels` says, or else only if the user's checkout has no install. */
export const levelAtBase = (
  { project, dependencies }: Pick<Need, "project" | "dependencies">,
  levels: Readonly<Record<string, InstallLevel>>,
  root: string,
): InstallLevel => levels[keyOf(project)] ?? (dependencies.isMet(join(root, project.folder)) ? "none" : "usual");

export const dueAtBase = ({ needs }: Needs, levels: Readonly<Record<string, InstallLevel>>, root: string): Install[] =>
  [...needs.values()].flatMap((need) => {
    const level = levelAtBase(need, levels, root);
    return level === "none" ? [] : { ...need, level };
  });
