import type { Snapshot } from "../../system/git/snapshot.js";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
export const TEST_TARGETS = ["test", "tests", "check"];

export interface Makefile {
  /** For each target, its prerequisites and its recipe. */
  targets: Map<string, { needs: string[]; recipe: string }>;
  /** A recipe with the values of the variables that the file sets plainly. */
  expanded(recipe: string): string;
  /** It may have targets that its text does not name. */
  open: boolean;
}

export function parseMakefile(source: string): Makefile {
  const text = source.replace(/\r/g, "").replace(/\\\n/g, " ");
  const assignments = text.matchAll(/^(?:export +)?(\w+) *[:?]?= *([^#\n]*)/gm);
  const values = new Map([...assignments].map(([, name, value = ""]) => [name, value.trim()]));
  const expanded = (recipe: string) =>
    recipe.replace(/\$[({](\w+)[)}]/g, (whole, name: string) => (name === "MAKE" ? "make" : values.get(name) || whole));
  const targets: Makefile["targets"] = new Map();
  for (const [, names = "", needs = "", recipe = ""] of text.matchAll(
    /^([^\s:=#][^:=#\n]*)::?(?![:=])(.*)((?:\n(?:\t.*|#.*|))*)/gm,
  )) {
    for (const name of names.trim().split(/\s+/)) {
      const known = targets.get(name) ?? { needs: [], recipe: "" };
      const [words = "", inline = ""] = needs.replace(/#.*/, "").split(";");
      targets.set(name, {
        needs: [...known.needs, ...words.trim().split(/\s+/)],
        recipe: known.recipe + inline + recipe,
      });
    }
  }
  const computed = [...targets.keys()].some((name) => /[%$]|^\.DEFAULT$/.test(name));
  return { targets, expanded, open: computed || /^\s*[-s]?include\s|\$\(eval /m.test(text) };
}

export async function readMakefile(files: Pick<Snapshot, "read">, folder = ""): Promise<Makefile | undefined> {
  const texts = await Promise.all(MAKEFILES.map((name) => files.read(folder ? `${folder}/${name}` : name)));
  const text = texts.find(Boolean);
  return text ? parseMakefile(text) : undefined;
}

/** A target and every target that making it makes. */
export function reachedBy(makefile: Makefile, name: string, seen = new Set<string>()): Set<string> {
  if (seen.has(name) || !makefile.targets.has(name)) return seen;
  seen.add(name);
  const { needs = [], recipe = "" } = makefile.targets.get(name) ?? {};
  const called = [...makefile.expanded(recipe).matchAll(/\bmake +([\w.-]+)/g)].map(([, target = ""]) => target);
  for (const next of [...needs, ...called]) reachedBy(makefile, next, seen);
  return seen;
}

export const recipeOf = (makefile: Makefile, name: string): string =>
  makefile.expanded([...reachedBy(makefile, name)].map((each) => makefile.targets.get(each)?.recipe).join("\n"));
