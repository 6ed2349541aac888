// What each job writes, and from which commit it describes changes.
import * as z from "zod";
import { isTestFile } from "../../languages/test-files.js";
import { UsageError } from "../../system/errors.js";
import type { Repo } from "../../system/git/types.js";
import { oneLine } from "../../system/text.js";
import { isSource } from "./check/codebase.js";

export const JOBS = ["init", "update", "api", "changelog"] as const;
export type Job = (typeof JOBS)[number];

export const inputSchema = z.object({
  job: z.enum(JOBS),
  wishes: z.string(),
  /** The commit from which changes are described. The base itself where there are none to describe. */
  since: z.string(),
  /** The pages that must exist and be written. */
  required: z.array(z.string()),
  /** Other pages that it may write. */
  optional: z.array(z.string()),
});
export type Input = z.infer<typeof inputSchema>;

const FILES_FOR_ARCHITECTURE = 10;
const README = /^readme\.(md|markdown)$/i;

export const isChangelog = (path: string): boolean => /(^|\/)(changelog|changes|history)\.md$/i.test(path);
export const isPage = (path: string): boolean =>
  /\.(mdx?|markdown)$/i.test(path) && !isTestFile(path) && !/(^|\/)(\.gaffer|node_modules|vendor)\//.test(path);

export const defaultJob = (files: readonly string[]): Job =>
  files.some((path) => README.test(path)) ? "update" : "init";

export function pagesOf(job: Job, files: readonly string[]): Pick<Input, "required" | "optional"> {
  const page = (pattern: RegExp, usual: string) => files.find((path) => pattern.test(path)) ?? usual;
  const readme = page(README, "README.md");
  const api = page(/^docs\/api\.md$/i, "docs/API.md");
  if (job === "api") return { required: [api], optional: [readme] };
  if (job === "changelog")
    return { required: [page(/^(changelog|changes|history)\.md$/i, "CHANGELOG.md")], optional: [] };
  if (job === "update") return { required: [], optional: ["**/*.{md,mdx,markdown}"] };
  const architecture = page(/^(docs\/)?architecture\.md$/i, "ARCHITECTURE.md");
  const isLarge = files.filter(isSource).length >= FILES_FOR_ARCHITECTURE;
  return { required: [readme, ...(isLarge ? [architecture] : [])], optional: [api] };
}

const commitOf = (repo: Repo, ref: string): Promise<string> =>
  repo.git(["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`]).catch(() => "");

/** By default, where the pages in question were last changed; for a first changelog, the last tag. */
export async function sinceOf(repo: Repo, job: Job, pages: readonly string[], ref?: string): Promise<string> {
  const head = await repo.head();
  const hasSince = job === "update" || job === "changelog";
  if (ref !== undefined) {
    if (!hasSince) throw new UsageError(`docs ${job} takes no --since.`, "Use it with update or changelog.");
    const commit = await commitOf(repo, ref);
    if (commit) return commit;
    throw new UsageError(`--since ${oneLine(ref, 80)} is no commit.`, "Give a tag, a branch or a commit's hash.");
  }
  if (!hasSince) return head;
  const paths = job === "update" ? [":(icase)readme.*", "docs", ":(icase)architecture.md"] : pages;
  const touched = await repo.git(["--no-literal-pathspecs", "rev-list", "-1", head, "--", ...paths]);
  // The last commit may have changed code too, and only some of the docs.
  if (touched) return (touched === head && job === "update" && (await commitOf(repo, `${head}^`))) || touched;
  const tag = await repo.git(["describe", "--tags", "--abbrev=0", head]).catch(() => "");
  return (tag && (await commitOf(repo, `refs/tags/${tag}`))) || head;
}
