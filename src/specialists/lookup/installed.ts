import { join, posix } from "node:path";
import type { Library } from "../../languages/library.js";
import { gathered } from "../../languages/table.js";

const LIBRARIES = gathered(({ libraries }) => libraries);
const MANIFESTS = new Set(LIBRARIES.flatMap(({ manifests }) => manifests));
const MOST_MEMBERS = 50;

const upFrom = (root: string, folder: string): string[] => {
  const parts = folder.split("/").filter((part) => part && part !== ".");
  return [...parts.map((_, index) => join(root, ...parts.slice(0, parts.length - index))), root];
};

/** What the project depends on, as seen from `folder`; after that, what the repo's other projects name. */
export async function findLibraries(root: string, folder: string, tracked: readonly string[]): Promise<Library[]> {
  const members = new Set(
    tracked.filter((path) => MANIFESTS.has(posix.basename(path))).map((path) => path.replace(/\/?[^/]+$/, "")),
  );
  const others = [...members].filter((member) => member && member !== folder).sort((a, b) => a.length - b.length);
  const libraries = new Map<string, Library>();
  for (const place of [folder, ...others.slice(0, MOST_MEMBERS)]) {
    for (const { find } of LIBRARIES) {
      for (const library of await find(upFrom(root, place))) {
        const key = `${library.ecosystem} ${library.name}`;
        const known = libraries.get(key);
        if (!known || (library.isDirect && !known.isDirect)) libraries.set(key, library);
      }
    }
  }
  return [...libraries.values()];
}

const plain = (name: string) => name.toLowerCase().replaceAll("_", "-");

/** The library with exactly this name or alias. */
export function libraryNamed(libraries: readonly Library[], name: string): Library | undefined {
  const ordered = [...libraries.filter(({ isDirect }) => isDirect), ...libraries];
  return (
    ordered.find((library) => plain(library.name) === plain(name)) ??
    ordered.find((library) => library.aliases.some((alias) => plain(alias) === plain(name)))
  );
}

/**
 * The libraries that a question names, as in `zod`, `zod.object` or `zod/mini`. Many packages have everyday names
 * (`once`, `which`), so one that the project does not ask for counts only where it is written as code.
 */
export function librariesIn(libraries: readonly Library[], question: string): Library[] {
  const found = new Set<Library>();
  for (const token of question.slice(0, 4000).match(/[@\w][\w@./:-]*/g) ?? []) {
    const cuts = [...token.matchAll(/[./:]|(?<=.)@|$/g)].map(({ index }) => token.slice(0, index)).reverse();
    const name = cuts.find((cut) => libraryNamed(libraries, cut));
    const library = name === undefined ? undefined : libraryNamed(libraries, name);
    const isCode = /\w[-_./:]+\w/.test(token) || token.endsWith(":") || question.includes(`\`${token}`);
    if (library && (library.isDirect || isCode)) found.add(library);
  }
  return [...found];
}
