// The files that a check is asked to write its report to.
import { closeSync, openSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { codeOf, messageOf, UsageError } from "../../../system/errors.js";
import { ifThere, statOf } from "../../../system/files.js";
import { Git } from "../../../system/git/command.js";
import type { Repo } from "../../../system/git/types.js";
import { oneLine } from "../../../system/text.js";
import type { CheckReport } from "../types.js";

const FORMATS = ["sarif", "markdown"] as const;
type Format = (typeof FORMATS)[number];
export type ReportPaths = Partial<Record<Format, string>>;

const RENDERERS = {
  sarif: async () => (await import("./sarif.js")).sarifOf,
  markdown: async () => (await import("./markdown.js")).markdownOf,
};

const CAUSES: Record<string, string> = {
  ENOENT: "its folder does not exist",
  ENOTDIR: "a part of that path is a file",
  EISDIR: "it is a folder",
  EACCES: "you may not write there",
  EROFS: "it is on a read-only file system",
};

const wanted = (paths: ReportPaths) =>
  FORMATS.flatMap((format) => (paths[format] === undefined ? [] : { format, path: paths[format] }));

/** For before the checks run, which may take long. It leaves no file behind. */
export async function requireWritable(repo: Repo, paths: ReportPaths): Promise<void> {
  const files = wanted(paths);
  if (new Set(files.map(({ path }) => resolve(path))).size < files.length)
    throw new UsageError("--sarif and --markdown name the same file.", "Give each a file of its own.");
  for (const { format, path } of files) {
    if (path === "") throw new UsageError(`--${format} was given an empty path.`, "Name the file to write.");
    const stats = ifThere(() => statSync(path));
    // Opening a pipe would tell its reader that the report has ended.
    if (stats && !stats.isFile() && !stats.isDirectory()) continue;
    if (stats?.isFile() && (await isTracked(repo, path)))
      throw new UsageError(
        `--${format} ${oneLine(path)}: git tracks that file, so the report would become part of the change.`,
        "Name another file, or take this one out of git with `git rm --cached`.",
      );
    const isNew = !statOf(path);
    writing(format, path, () => closeSync(openSync(path, "a")));
    if (isNew) rmSync(path, { force: true });
  }
}

export async function writeReports(repo: Repo, report: CheckReport, paths: ReportPaths): Promise<void> {
  for (const { format, path } of wanted(paths)) {
    const text = await (await RENDERERS[format]())(repo, report);
    writing(format, path, () => writeFileSync(path, text));
  }
}

async function isTracked({ root }: Repo, path: string): Promise<boolean> {
  const pathspec = `:(literal)${relative(root, realpathSync.native(path))}`;
  return (await new Git(root).attempt(["ls-files", "--error-unmatch", "--", pathspec])).code === 0;
}

function writing(format: Format, path: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new UsageError(
      `--${format} ${oneLine(path)} cannot be written: ${CAUSES[codeOf(error) ?? ""] ?? messageOf(error)}.`,
      "Name a file in a folder that exists and that you may write to.",
    );
  }
}
