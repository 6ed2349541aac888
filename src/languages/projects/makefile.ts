import type { Snapshot } from "../../system/git/snapshot.js";

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
export const TEST_TARGETS = ["test", "tests", "check"];

export interface Makefile {
  /** For each target, its prerequisites, its recipe and the text of the rules that give them. */
  targets: Map<string, { needs: string[]; recipe: string; rules: string[] }>;
  /** A recipe as the shell gets it. A variable that the file does not set plainly stays, or becomes `unknown`. */
  expanded(recipe: string, unknown?: string): string;
  /** It may have targets that its text does not name. */
  open: boolean;
}

export function parseMakefile(source: string): Makefile {
  const text = source.replace(/\r/g, "").replace(/\\\n\s*/g, " ");
  const assignments = text.matchAll(/^(?:export +)?(\w+)[ \t]*[:?]*= *([^#\n]*)/gm);
  const values = new Map([...assignments].map(([, name, value = ""]) => [name, value.trim()]));
  values.set("MAKE", "make");
  const fill = (part: string, unknown?: string) =>
    part.replace(
      /\$\$|\$[({](\w+)[)}]/g,
      (whole, name?: string) => (name ? (values.get(name) ?? unknown) : whole) ?? whole,
    );
  const expanded = (recipe: string, unknown?: string) =>
    fill(fill(recipe), unknown).replace(/^\s*[@+-]+|\$(?=\$)/gm, "");
  const wordsOf = (part: string) => fill(fill(part)).split(/\s+/).filter(Boolean);
  const targets: Makefile["targets"] = new Map();
  let open = /^\s*[-s]?include\s|\$\(eval /m.test(text);
  for (const [rule, names = "", rest = "", recipe = ""] of text.matchAll(
    /^([^\s:=#][^:=#\n]*)::?(?![:=])(.*)((?:\n(?:\t.*|#.*|))*)/gm,
  )) {
    const [, needs = "", inline = ""] = /^([^;#]*)(?:;(.*))?/.exec(rest) ?? [];
    open ||= /[%$]|\.DEFAULT\b/.test(names);
    for (const name of wordsOf(names)) {
      const known = targets.get(name) ?? { needs: [], recipe: "", rules: [] };
      targets.set(name, {
        needs: [...known.needs, ...wordsOf(needs)],
        recipe: known.recipe + inline + recipe,
        rules: [...known.rules, rule.trimEnd()],
      });
    }
  }
  return { targets, expanded, open };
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
