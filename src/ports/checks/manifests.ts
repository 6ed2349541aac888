import * as z from "zod";
import { parsedJson } from "../../core/json.js";
import type { Snapshot } from "../../core/snapshot.js";

const packageSchema = z.object({
  scripts: z.record(z.string(), z.string().catch("")).catch({}),
  packageManager: z.string().optional().catch(undefined),
  workspaces: z.unknown().optional(),
});
export type PackageJson = z.infer<typeof packageSchema>;

export const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

export async function readPackageJson(files: Snapshot, path = "package.json"): Promise<PackageJson | undefined> {
  return packageSchema.safeParse(parsedJson(((await files.read(path)) ?? "").replace(/^\ufeff/, ""))).data;
}

interface Makefile {
  /** For each target, its prerequisites and its recipe. */
  targets: Map<string, { needs: string[]; recipe: string }>;
  /** It may have targets that its text does not name. */
  open: boolean;
}

export async function readMakefile(files: Snapshot): Promise<Makefile | undefined> {
  const texts = await Promise.all(MAKEFILES.map((name) => files.read(name)));
  const text = texts
    .find((each) => each !== null)
    ?.replace(/\r/g, "")
    .replace(/\\\n/g, " ");
  if (text === undefined) return undefined;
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
  return { targets, open: computed || /^\s*[-s]?include\s|\$\(eval /m.test(text) };
}
