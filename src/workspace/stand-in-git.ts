// The `.git` that agents, checks and hooks find in a worktree. It reads the user's history, and has copies of their refs
// and config, so a stash, a branch, a setting or a hook that is made there never reaches them.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { entriesIn, namesIn, remove, stampOf, statOf, textOf } from "../system/files.js";
import { WORKTREE_MARK } from "../system/git/checkout.js";
import { fields, Git } from "../system/git/command.js";
import type { Repo } from "../system/git/types.js";
import { shellWord } from "../system/shell/quote.js";
import { unique } from "../system/text.js";
import { linkFilterState } from "./filter-state.js";

const REFS = ["refs/tags", "refs/heads", "refs/remotes", "refs/replace"];
const FOLDERS = ["hooks", "info", "objects", "objects/info", "objects/pack", "refs", "refs/heads", "refs/tags"];

/** The same for each worktree of a repo. */
const templates = new WeakMap<Repo, Promise<Map<string, string>>>();

export class StandInGit {
  readonly folder: string;
  /** It outlasts a reset, since a capture reads what an agent has added to it. */
  readonly index: string;
  private readonly written = new Map<string, { text: string; stamp: string }>();

  constructor(
    private readonly repo: Repo,
    worktree: string,
  ) {
    this.folder = join(worktree, ".git");
    this.index = join(this.folder, "index");
  }

  /** Detaches HEAD at a commit, and forgets all else that was done here. It starts no process, since it is done often. */
  async reset(head: string): Promise<void> {
    const template = templates.get(this.repo) ?? readTemplate(this.repo, head);
    templates.set(this.repo, template);
    const wanted = new Map([...(await template), ["HEAD", `${head}\n`]]);
    const found = new Set<string>();
    if (statOf(this.folder)?.isDirectory()) await this.sweep("", wanted, found);
    else await remove(this.folder);
    for (const name of FOLDERS) if (!found.has(name)) mkdirSync(join(this.folder, name), { recursive: true });
    for (const [name, text] of wanted) {
      if (found.has(name)) continue;
      const file = join(this.folder, name);
      writeFileSync(file, text, { flag: "wx", mode: name.startsWith("hooks/") ? 0o755 : 0o644 });
      this.written.set(name, { text, stamp: stampOf(statOf(file)) });
    }
    await linkFilterState(this.repo, this.folder);
  }

  /** Copies into the user's repository what was made here for this commit or tree, beyond the `known` commits. */
  async publish(id: string, known: readonly string[]): Promise<void> {
    const users = new Git(this.repo.root);
    const both = users.with({ GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(this.folder, "objects")) });
    const wanted = [id, ...known.flatMap((commit) => [`^${commit}`, `^${commit}^{tree}`])];
    const pack: Buffer[] = [];
    await both.stream(
      ["pack-objects", "-q", "--revs", "--stdout"],
      `${wanted.join("\n")}\n`,
      (chunk) => pack.push(chunk) > 0,
    );
    await users.raw(["unpack-objects", "-q"], { input: Buffer.concat(pack) });
  }

  private async sweep(prefix: string, wanted: ReadonlyMap<string, string>, found: Set<string>): Promise<void> {
    for (const name of namesIn(join(this.folder, prefix)).map((name) => prefix + name)) {
      const [stats, known] = [statOf(join(this.folder, name)), this.written.get(name)];
      const isFolder = FOLDERS.includes(name) && stats?.isDirectory();
      const isAsWritten = known?.stamp === stampOf(stats) && known.text === wanted.get(name);
      if (isFolder || isAsWritten || (name === "index" && stats?.isFile() && stats.nlink === 1)) found.add(name);
      else await remove(join(this.folder, name));
      if (isFolder) await this.sweep(`${name}/`, wanted, found);
    }
  }
}

async function readTemplate(repo: Repo, commit: string): Promise<Map<string, string>> {
  const { gitDir } = repo;
  const [refs, config] = await Promise.all([
    repo.git(["for-each-ref", "--format=%(objectname) %(refname)", ...REFS]),
    configFor(repo, commit),
  ]);
  const filesIn = (folder: string) =>
    entriesIn(join(gitDir, folder)).flatMap((entry) => (entry.isDirectory() ? [] : `${folder}/${entry.name}`));
  const copied = ["shallow", ...filesIn("info").filter((name) => !/\/(refs|sparse-checkout)$/.test(name))];
  // Not links, through which an installer would write to the user's own.
  const hooks = filesIn("hooks").filter(
    (name) => !name.includes(".") && (statOf(join(gitDir, name))?.mode ?? 0) & 0o100,
  );
  return new Map([
    [WORKTREE_MARK, ""],
    ["config", config],
    ["packed-refs", refs && `${refs}\n`],
    ["objects/info/alternates", `${join(gitDir, "objects")}\n`],
    ...copied.flatMap((name) => [textOf(join(gitDir, name)) ?? []].flat().map((text) => [name, text] as const)),
    ...hooks.map((name) => [name, `#!/bin/sh\nexec ${shellWord(join(gitDir, name), "linux")} "$@"\n`] as const),
  ]);
}

async function configFor(repo: Repo, commit: string): Promise<string> {
  const includes = unique([...(await includedByPlace(repo)), join(repo.gitDir, "config")]);
  const isSha256 = commit.length === 64;
  return [
    "[include]",
    ...includes.map((path) => `\tpath = ${JSON.stringify(path)}`),
    "[core]",
    `\trepositoryFormatVersion = ${isSha256 ? 1 : 0}`,
    ...["bare", "sparseCheckout", "splitIndex", "fsmonitor"].map((key) => `\t${key} =`),
    ...(isSha256 ? ["[extensions]", "\tobjectFormat = sha256"] : []),
    "",
  ].join("\n");
}

/** The files that the user's config takes in because of where their checkout is, such as an identity for work. */
async function includedByPlace({ root }: Repo): Promise<string[]> {
  const { stdout } = await new Git(root).attempt(["config", "-z", "--list", "--show-origin", "--name-only"]);
  const entries = fields(stdout);
  // Git lists a file's settings right after the line that takes it in.
  return entries.flatMap((key, at) => {
    const [own, next] = [entries[at - 1], entries[at + 1]];
    const isIncluded =
      at % 2 === 1 && /^includeif\.gitdir/.test(key) && next !== own && !/^file:\.git\//.test(next ?? "");
    return (isIncluded && /^file:(.*)/s.exec(next ?? "")?.[1]) || [];
  });
}
