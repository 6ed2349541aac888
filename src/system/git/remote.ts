import { randomUUID } from "node:crypto";
import { isAbsolute, resolve } from "node:path";
import { messageOf, UsageError } from "../errors.js";
import { oneLine } from "../text.js";
import { fields, Git, isObjectId, settings } from "./command.js";
import type { Repo } from "./types.js";

const TRANSFER_WITHIN_MS = 30 * 60_000;
const ANSWER_WITHIN_MS = 60_000;
const MOST_PARCEL_BYTES = 128 * 1024 * 1024;
const PARCEL_FILE = "parcel.json";
/** Fixed, so that packing needs no identity. */
const PACKER = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "gaffer"],
    [`GIT_${role}_EMAIL`, "gaffer@localhost"],
  ]),
);

/** Why this is no URL to hand to git or to show to Temporal. */
export function faultInUrl(url: string): string | null {
  if (/^-|^[\w+.-]+::|\p{Cc}/u.test(url) || url.trim() === "") return "is not a git URL";
  if (/^(?:https?:\/\/[^/]*|[\w+]+:\/\/[^/]*:[^/]*)@/i.test(url)) return "holds a user name or a password";
  return null;
}

const absolute = (url: string, folder: string): string =>
  isAbsolute(url) || !/^[^/]+:/.test(url) ? resolve(folder, url) : url;

/** The URL of each of this folder's remotes, by name. As for git, a relative path starts at the checkout's root. */
export async function namedRemotes(cwd: string): Promise<Map<string, string>> {
  const git = new Git(cwd);
  const { stdout } = await git.attempt(["config", "-z", "--get-regexp", "^remote\\..*\\.url$"]);
  const root = resolve(cwd, (await git.attempt(["rev-parse", "--show-cdup"])).stdout.trim());
  const entries = fields(stdout).map((entry) => /^remote\.(.*)\.url\n([\s\S]*)$/.exec(entry) ?? []);
  return new Map(entries.map(([, name = "", url = ""]) => [name, faultInUrl(url) ? url : absolute(url, root)]));
}

/** The URL that the user means by a URL, a path, or the name of one of this folder's remotes. */
export async function remoteUrl(cwd: string, given: string): Promise<string> {
  const url = (await namedRemotes(cwd)).get(given) ?? given;
  const fault = faultInUrl(url);
  if (fault) {
    throw new UsageError(
      `--remote ${fault}.`,
      "Give a plain URL. Each machine signs in by itself, with an SSH key or a git credential helper.",
    );
  }
  return absolute(url, cwd);
}

/** A document as a commit. Its parents are the commits that the document names, so they travel with it. */
export interface Parcel {
  id: string;
  text: string;
  commits: string[];
}

/** A git remote that machines leave parcels on. It touches no ref but those that it is given. */
export class GitRemote {
  private readonly git: Git;

  constructor(
    repo: Repo,
    readonly url: string,
  ) {
    this.git = new Git(repo.root, {}, settings("protocol.ext.allow=never", "push.negotiate=false"));
  }

  async pack(text: string, commits: readonly string[]): Promise<string> {
    const blob = await this.git.text(["hash-object", "-w", "--no-filters", "--stdin"], { input: text });
    const tree = await this.git.text(["mktree"], { input: `100644 blob ${blob}\t${PARCEL_FILE}\n` });
    const parents = [...new Set(commits)].flatMap((commit) => ["-p", commit]);
    const input = `gaffer parcel ${randomUUID()}\n`;
    return this.git.text(["commit-tree", "--no-gpg-sign", ...parents, tree], { input, env: PACKER });
  }

  /** Points refs at commits, whatever they pointed at. Null removes one. */
  async push(refs: ReadonlyMap<string, string | null>, signal?: AbortSignal): Promise<void> {
    const specs = [...refs].map(([ref, commit]) => (commit === null ? `:${ref}` : `+${commit}:${ref}`));
    await this.send([], specs, signal);
  }

  /** Moves a ref only from where it is expected. False where it has been removed or moved. */
  async replace(ref: string, expected: string, commit: string): Promise<boolean> {
    try {
      await this.send([`--force-with-lease=${ref}:${expected}`], [`${commit}:${ref}`]);
      return true;
    } catch (error) {
      if (messageOf(error).includes("(stale info)")) return false;
      throw error;
    }
  }

  /** Null where there is no such ref. */
  async fetch(ref: string, signal?: AbortSignal): Promise<Parcel | null> {
    const local = `refs/gaffer/incoming/${randomUUID()}`;
    const flags = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--no-prune"];
    try {
      await this.transfer(["fetch", ...flags, "--", this.url, `+${ref}:${local}`], TRANSFER_WITHIN_MS, signal);
    } catch (error) {
      if (messageOf(error).includes("couldn't find remote ref")) return null;
      throw error;
    }
    try {
      const [id = "", ...commits] = (await this.git.text(["rev-parse", local, `${local}^@`])).split("\n");
      return { id, commits, text: await this.textOf(id) };
    } finally {
      await this.git.attempt(["update-ref", "-d", local]);
    }
  }

  async refsUnder(prefix: string, signal?: AbortSignal): Promise<string[]> {
    const listing = await this.transfer(["ls-remote", "--", this.url, `${prefix}*`], ANSWER_WITHIN_MS, signal);
    return listing.split("\n").flatMap((line) => {
      const [id = "", ref = ""] = line.split("\t");
      return isObjectId(id) && ref.startsWith(prefix) ? [ref] : [];
    });
  }

  private async textOf(parcel: string): Promise<string> {
    const chunks: Buffer[] = [];
    let size = 0;
    await this.git.stream(["cat-file", "blob", `${parcel}:${PARCEL_FILE}`], "", (chunk) => {
      size += chunk.length;
      if (size > MOST_PARCEL_BYTES) throw new Error(`the parcel ${parcel} is too large`);
      return chunks.push(chunk) > 0;
    });
    return Buffer.concat(chunks).toString();
  }

  private send(flags: readonly string[], specs: readonly string[], signal?: AbortSignal): Promise<string> {
    const plain = ["--quiet", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"];
    return this.transfer(["push", ...plain, ...flags, "--", this.url, ...specs], TRANSFER_WITHIN_MS, signal);
  }

  private async transfer(args: readonly string[], withinMs: number, signal?: AbortSignal): Promise<string> {
    const patience = AbortSignal.any([AbortSignal.timeout(withinMs), ...(signal ? [signal] : [])]);
    try {
      return await this.git.text(args, { signal: patience });
    } catch (error) {
      signal?.throwIfAborted();
      throw new UsageError(
        `The git remote ${this.url} cannot be used: ${oneLine(messageOf(error), 600)}`,
        "See that this machine can fetch from it and push to it, with no prompt for a password.",
      );
    }
  }
}
