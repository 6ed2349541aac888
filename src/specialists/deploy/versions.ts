import { versionInJson } from "../../languages/projects/tree.js";
import { gathered } from "../../languages/table.js";
import type { Snapshot } from "../../system/git/snapshot.js";
import type { Repo } from "../../system/git/types.js";
import type { Release } from "./history.js";

/** It goes into a file's name. */
const VERSION = /^v?(\d[\w.+-]*)$/;

const SOURCES: Record<string, (text: string) => string | undefined> = {
  ...Object.fromEntries(gathered(({ libraries }) => libraries?.version && [libraries.version])),
  "composer.json": versionInJson,
  VERSION: (text) => text.trim(),
  "version.txt": (text) => text.trim(),
};

const collator = new Intl.Collator("en", { numeric: true });

/** Above 0 where `a` is the later. A pre-release comes before its release. */
export function compareVersions(a: string, b: string): number {
  const parts = (version: string) => /^([\d.]*\d)[.-]?([^+]*)/.exec(version)?.slice(1) ?? [];
  const [[mainA = "", preA = ""], [mainB = "", preB = ""]] = [parts(a), parts(b)];
  const unpadded = (main: string) => main.replace(/(\.0+)+$/, "");
  return (
    collator.compare(unpadded(mainA), unpadded(mainB)) ||
    Number(preA === "") - Number(preB === "") ||
    collator.compare(preA, preB)
  );
}

async function statedVersion(files: Snapshot): Promise<string | null> {
  for (const [path, read] of Object.entries(SOURCES)) {
    const version = VERSION.exec(read(((await files.read(path)) ?? "").replace(/^\ufeff/, "")) ?? "")?.[1];
    if (version) return version;
  }
  return null;
}

/** The version tags in a commit's history, highest first. */
async function taggedReleases(repo: Repo, commit: string): Promise<{ commit: string; version: string }[]> {
  const lines = await repo.git([
    "for-each-ref",
    `--merged=${commit}`,
    "--format=%(refname:strip=2) %(*objectname) %(objectname)",
    "refs/tags",
  ]);
  return lines
    .split("\n")
    .flatMap((line) => {
      const [tag = "", tagged = ""] = line.split(/ +/);
      const version = VERSION.exec(tag)?.[1];
      return version?.includes(".") ? { commit: tagged, version } : [];
    })
    .sort((a, b) => compareVersions(b.version, a.version));
}

/** This commit's version, and the highest that an earlier commit is tagged with. */
export async function versionsAt(repo: Repo, commit: string): Promise<{ version: string | null; tagged?: Release }> {
  const tags = await taggedReleases(repo, commit);
  return {
    version: (await statedVersion(repo.at(commit))) ?? tags.find((tag) => tag.commit === commit)?.version ?? null,
    tagged: tags.find((tag) => tag.commit !== commit),
  };
}

/** The changelog that has a heading for this version, with something under it. */
export async function changelogFor(files: Snapshot, version: string): Promise<string | null> {
  const names = new RegExp(`(?<![\\w.-])v?${version.replace(/[.+]/g, "\\$&")}(?![\\w+]|[.-]\\w)`);
  const isHeading = (line: string, next = "") =>
    /^(#|=|\[?v?\d+\.\d|version\b)/i.test(line) || /^([-=~])\1\1/.test(next);
  for (const path of (await files.files()).filter((file) =>
    /^(docs\/)?(change(log|s)|history|news|releases?([-_]?notes)?)(\.\w+)?$/i.test(file),
  )) {
    const lines = ((await files.read(path)) ?? "").split(/\r?\n/).filter((line) => line.trim() !== "");
    const at = lines.findIndex(
      (line, index) => isHeading(line, lines[index + 1]) && names.test(line) && !/^\[.*\]:/.test(line),
    );
    const [first, second] =
      at < 0 ? [] : lines.slice(at + 1).filter((line, index) => index > 0 || !/^([-=~])\1\1/.test(line));
    if (first !== undefined && !(isHeading(first, second) && /\d\.\d/.test(first))) return path;
  }
  return null;
}
