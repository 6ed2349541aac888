import { unique } from "../../system/text.js";
import type { Symbols } from "../language.js";
import type { Version } from "./compatibility.js";
import {
  declaredUnder,
  firstOf,
  type ImportBinding,
  isVisible,
  isWithin,
  linkedUnder,
  lookUpBy,
  named,
  type Outline,
  type Visibility,
} from "./outline.js";
import type { Project } from "./project.js";

/** Where a name is declared. With no declarations it is there, but in a form that cannot be read. */
export interface Export extends Version {
  file: string;
  name: string;
}

/** One side of a diff, as seen by those who may use what is at least this visible. */
export interface View {
  project: Project;
  language: Symbols;
  least: Visibility;
}

const DEEPEST = 12;

const beyond = (view: View): View => (view.language.privacyIsConvention ? { ...view, least: "private" } : view);

const among = lookUpBy((name: string) => name);

/** The links that may bring in a name. */
const linksFor = ({ links }: Outline, name: string): ImportBinding[] => [
  ...linkedUnder(links, firstOf(name)),
  ...linkedUnder(links, "*"),
];

/** The names that a file exports, members and re-exports included; or only those under one name. */
export async function exportedNames(view: View, path: string, only = "", trail: string[] = []): Promise<string[]> {
  const step = `${path}\0${only}`;
  const outline = await view.project.outline(view.language, path);
  if (!outline || trail.includes(step) || trail.length > DEEPEST) return [];
  const wanted = (name: string) => !only || isWithin(name, only);
  const declared = only ? declaredUnder(outline.declarations, firstOf(only)) : outline.declarations;
  const names = declared.filter((item) => isVisible(item, view.least)).map(({ name }) => name);
  for (const link of only ? linksFor(outline, only) : outline.links) {
    if (!isVisible(link, view.least) || (link.name !== "*" && !wanted(link.name))) continue;
    const target = await view.project.resolve(view.language, path, link.from);
    const below = async (seen: View, name: string) =>
      target ? exportedNames(seen, target, name, [...trail, step]) : [];
    if (link.name === "*") {
      const seen = view.language.privacyIsConvention ? { ...view, least: "public" as const } : view;
      names.push(...(await below(seen, only)).filter((name) => !isWithin(name, "default")));
    } else if (link.original === "*") {
      names.push(link.name, ...(await below(view, "")).map((name) => `${link.name}.${name}`));
    } else {
      const inner = await below(beyond(view), link.original);
      names.push(link.name, ...inner.map((name) => link.name + name.slice(link.original.length)));
    }
  }
  return unique(names.filter(wanted));
}

async function wasLinked({ project, language }: View, path: string, link: ImportBinding): Promise<boolean> {
  const outline = await (project.previous?.project ?? project).outline(language, path);
  return outline !== null && linkedUnder(outline.links, "*").some(({ from }) => from === link.from);
}

/** Follows a name through re-exports. Null only when it is certainly not there. */
export async function findExport(view: View, path: string, name: string, trail: string[] = []): Promise<Export | null> {
  const step = `${path}\0${name}`;
  if (trail.includes(step)) return null;
  const opaque: Export = { file: path, name, declarations: [], scope: [] };
  const outline = await view.project.outline(view.language, path);
  if (!outline || trail.length > DEEPEST) return opaque;
  const { least } = beyond(view);
  const declarations = named(outline.declarations, name).filter((item) => isVisible(item, least));
  if (declarations.length > 0) return { file: path, name, declarations, scope: outline.declarations };

  let unreadable = ["*", firstOf(name)].some((each) => among(outline.dynamic, each).length > 0) ? opaque : null;
  for (const link of linksFor(outline, name)) {
    const isStar = link.name === "*";
    if (!isVisible(link, least) || (isStar ? isWithin(name, "default") : !isWithin(name, link.name))) continue;
    const target = await view.project.resolve(view.language, path, link.from);
    if (!target) {
      // A name that was declared here did not come from a foreign module that was re-exported all along.
      if (!link.isGuess && !(isStar && (await wasLinked(view, path, link)))) unreadable = opaque;
      continue;
    }
    const rest = name.slice(link.name.length);
    if (link.original === "*" && !isStar && !rest) return opaque;
    const there = isStar ? name : link.original === "*" ? rest.slice(1) : link.original + rest;
    const found = await findExport(view, target, there, [...trail, step]);
    if (found?.declarations.length) return found;
    unreadable ??= found;
  }
  return unreadable;
}

/** The first of these files to declare a name; failing that, one that may. */
export async function findAmong(view: View, paths: readonly string[], name: string): Promise<Export | null> {
  let unreadable: Export | null = null;
  for (const path of paths) {
    const found = await findExport(view, path, name);
    if (found?.declarations.length) return found;
    unreadable ??= found;
  }
  return unreadable;
}
