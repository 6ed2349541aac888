import type { Snapshot } from "../system/git/snapshot.js";
import { isGlob, matcher } from "../system/paths.js";
import { builtInSignals } from "./built-in-signals.js";
import { isAmbiguous, isEveryday, type Term, termsOf } from "./terms.js";
import type { Pack } from "./types.js";

const isTelling = (terms: readonly Term[]): boolean => terms.length > 1 || terms.some((term) => !isEveryday(term.key));

/** The pack's name or one of its signals, if the goal has it. It is not `clear` if it is one word with two senses. */
export function goalSignal(pack: Pack, goal: readonly Term[]): { signal: string; clear: boolean } | undefined {
  const text = ` ${goal.map((term) => term.key).join(" ")} `;
  const own = pack.triggers.filter((trigger) => !trigger.endsWith("/"));
  const found = [...builtInSignals(pack.name).goal, ...own, pack.name].flatMap((signal) => {
    const terms = termsOf(signal);
    const phrase = terms.map((term) => term.key).join(" ");
    if (!isTelling(terms) || !text.includes(` ${phrase} `)) return [];
    return { signal, clear: terms.length > 1 || goal.some((term) => term.key === phrase && !isAmbiguous(term)) };
  });
  return found.find(({ clear }) => clear) ?? found[0];
}

const NOT_THE_PROJECT = /(?:^|\/)(?:\.gaffer|node_modules|vendor|\.venv)\//;
const MANIFEST =
  /(?:^|\/)(?:package\.json|requirements[\w-]*\.txt|pyproject\.toml|go\.mod|cargo\.toml|gemfile|pubspec\.yaml|composer\.json|pom\.xml|build\.gradle(?:\.kts)?)$/i;
const MOST_MANIFESTS = 30;
const PROSE = /\.(?:md|txt|rst|lock)$|-lock\.\w+$/i;

interface RepoIndex {
  paths: string[];
  /** Names of files (also without the extension), of folders (also with a slash) and of packages. */
  names: Set<string>;
  extensions: Set<string>;
}

function packagesIn(path: string, text: string): string[] {
  const listing = path.endsWith("package.json") ? text.match(/ependencies"\s*:\s*\{[^{}]*/g)?.join("\n") : text;
  return (listing?.toLowerCase().match(/[@\w.-]+/g) ?? []).flatMap((name) => [name, name.replace(/-js$/, "")]);
}

async function indexRepo(files: Snapshot): Promise<RepoIndex> {
  const own = (await files.files()).filter((path) => !NOT_THE_PROJECT.test(path));
  const paths = own.map((path) => path.toLowerCase());
  const names = new Set<string>();
  const extensions = new Set<string>();
  const folders = new Set<string>();
  for (const path of paths) {
    const start = path.lastIndexOf("/") + 1;
    const name = path.slice(start);
    const dot = name.indexOf(".", 1);
    folders.add(path.slice(0, start));
    names.add(name);
    if (dot < 0) continue;
    names.add(name.slice(0, dot));
    extensions.add(name.slice(dot)).add(name.slice(name.lastIndexOf(".")));
  }
  for (const folder of folders) for (const name of folder.split("/")) names.add(name).add(`${name}/`);
  const manifests = own.filter((path) => MANIFEST.test(path)).sort((a, b) => a.length - b.length);
  for (const path of manifests.slice(0, MOST_MANIFESTS)) {
    for (const name of packagesIn(path, (await files.read(path)) ?? "")) names.add(name);
  }
  return { paths, names, extensions };
}

function isPresent(signal: string, { paths, names, extensions }: RepoIndex): boolean {
  const pattern = signal.toLowerCase().replace(/^(?:\*\*|\.)\//, "");
  if (/^\*(?:\.\w+){1,2}$/.test(pattern)) return extensions.has(pattern.slice(1));
  if (pattern.startsWith("@")) return pattern.split("/").every((part) => part === "*" || names.has(part));
  if (isGlob(pattern)) {
    const literal = /^[^*?{]*/.exec(pattern)?.[0] ?? "";
    const matches = matcher([`**/${pattern}`]);
    return paths.some((path) => path.includes(literal) && matches(path));
  }
  if (!/\/./.test(pattern)) return names.has(pattern);
  return paths.some((path) => path.startsWith(pattern) || path.includes(`/${pattern}`));
}

/** Finds a pack's signal in a repo. It looks at the repo only when first asked, and at files' contents last. */
export function repoSignals(files: Snapshot): (pack: Pack) => Promise<string | undefined> {
  let index: RepoIndex | undefined;
  return async (pack) => {
    index ??= await indexRepo(files);
    const repo = index;
    const present = [...pack.triggers, ...builtInSignals(pack.name).repo].find((signal) => isPresent(signal, repo));
    if (present) return present;
    const words = pack.triggers.filter((trigger) => /^[\w@-]{4,}$/.test(trigger) && isTelling(termsOf(trigger)));
    const holders = words.length > 0 ? await files.grep(words) : [];
    const holder = holders.find((path) => !NOT_THE_PROJECT.test(path) && !PROSE.test(path));
    return holder && `a trigger word in ${holder}`;
  };
}
