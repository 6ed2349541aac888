import { openBlobs } from "./blobs.js";
import { fields, type Git, GitError, isObjectId, settings } from "./command.js";
import { diffTrees } from "./diff-tree.js";
import { Recent } from "./recent.js";
import type { Diff, FileChange, Snapshot } from "./snapshot.js";
import { Links } from "./symlinks.js";

export interface Entry {
  mode: string;
  id: string;
}
export type Listing = ReadonlyMap<string, Entry>;
/** Null where the file is absent. */
type Changed = ReadonlyMap<string, Entry | null>;

export const LINK = "120000";
export const SUBMODULE = "160000";
const READ_AHEAD = 100;
/** Git calls a larger file binary, and does not load it to count its lines. */
const LARGEST_COUNTED = 64 * 1024 * 1024;

const isFile = (entry: Entry | null | undefined): entry is Entry => entry?.mode.startsWith("100") ?? false;

/** What commits hold. Objects never change, so whatever was learnt of one is kept while there is room. */
export class Trees {
  readonly blobs;
  private readonly treeIds = new Recent<string>(2000);
  private readonly listings = new Recent<Promise<Listing>>(4);
  private readonly comparisons = new Recent<readonly string[]>(5000);
  private readonly names = new WeakMap<Listing, readonly string[]>();
  /** How a tree differs from another, which saves listing it. */
  private readonly deltas = new Recent<{ from: string; changed: Changed }>(5000);

  constructor(private readonly git: Git) {
    this.blobs = openBlobs(git);
  }

  remember(commit: string, tree: string): void {
    this.treeIds.set(commit, tree);
    this.treeIds.set(tree, tree);
  }

  async treeOf(commit: string): Promise<string> {
    const known = this.treeIds.get(commit);
    if (known) return known;
    const tree = await this.git.text(["rev-parse", "--verify", `${commit}^{tree}`]);
    this.remember(isObjectId(commit) ? commit : tree, tree);
    return tree;
  }

  async listing(commit: string): Promise<Listing> {
    const tree = await this.treeOf(commit);
    const listing = this.listings.get(tree) ?? this.listings.set(tree, this.list(tree));
    return listing.catch((error) => {
      this.listings.delete(tree);
      throw error;
    });
  }

  at(commit: string, changed: Changed = new Map(), likelyNext: readonly string[] = []): Snapshot {
    return {
      files: async () => {
        const listing = await this.listing(commit);
        const files =
          this.names.get(listing) ?? [...listing.keys()].filter((path) => listing.get(path)?.mode !== SUBMODULE).sort();
        this.names.set(listing, files);
        return files;
      },
      read: async (path) => {
        const entry = changed.has(path) ? changed.get(path) : lookUp(await this.listing(commit), path);
        return isFile(entry) ? this.blobs.text(entry.id, likelyNext) : null;
      },
      grep: (words) => this.grep(commit, words),
      links: async () => {
        const targets: Promise<[string, string | null]>[] = [];
        for (const [path, { mode, id }] of await this.listing(commit))
          if (mode === LINK) targets.push(this.blobs.text(id).then((target) => [path, target]));
        return new Links(new Map(await Promise.all(targets)));
      },
    };
  }

  pair(from: string, to: string): Promise<[string, string]> {
    return Promise.all([this.treeOf(from), this.treeOf(to)]);
  }

  async diff(from: string, to: string): Promise<Diff> {
    const [fromTree, toTree] = await this.pair(from, to);
    const output = await this.compare(fromTree, toTree);
    const before = new Map<string, Entry | null>();
    const after = new Map<string, Entry | null>();
    const changes: FileChange[] = [];
    const entry = (mode = "", id = "") => (Number(mode) === 0 ? null : { mode, id });
    for (let index = 0; index < output.length; index++) {
      const field = output[index] ?? "";
      if (field.startsWith(":")) {
        const [oldMode, newMode, oldId, newId] = field.slice(1).split(" ");
        const path = output[++index] ?? "";
        before.set(path, entry(oldMode, oldId));
        after.set(path, entry(newMode, newId));
      } else {
        const [added, removed, ...name] = field.split("\t");
        const path = name.join("\t");
        const status = after.get(path) ? (before.get(path) ? "modified" : "added") : "deleted";
        changes.push({ path, status, added: Number(added) || 0, removed: Number(removed) || 0 });
      }
    }
    if (after.size > 0) this.deltas.set(toTree, { from: fromTree, changed: after }, after.size);
    const likelyNext = changes
      .slice(0, READ_AHEAD)
      .flatMap(({ path }) => [before.get(path), after.get(path)])
      .filter(isFile)
      .map(({ id }) => id);
    return { before: this.at(fromTree, before, likelyNext), after: this.at(toTree, after, likelyNext), changes };
  }

  async largeFiles(from: string, to: string, leastBytes: number): Promise<string[]> {
    const output = await this.compare(...(await this.pair(from, to)));
    if (leastBytes > LARGEST_COUNTED && !output.some((field) => field.startsWith("-\t"))) return [];
    const filter = [`--filter=blob:limit=${leastBytes}`, "--filter-print-omitted"];
    const omitted = await this.git.text(["rev-list", "--objects", "--quiet", ...filter, to, `^${from}`, "--"]);
    if (omitted === "") return [];
    return [...(await this.listing(to))].filter(([, { id }]) => omitted.includes(`~${id}`)).map(([path]) => path);
  }

  /** The raw entries, and then the counts of lines. */
  private async compare(fromTree: string, toTree: string): Promise<readonly string[]> {
    const key = `${fromTree} ${toTree}`;
    const known = fromTree === toTree ? [] : this.comparisons.get(key);
    if (known) return known;
    const chunks: Buffer[] = [];
    const git = this.git.with({}, settings(`core.bigFileThreshold=${LARGEST_COUNTED}`));
    await diffTrees(git, ["-z", "--raw", "--numstat"], [fromTree, toTree], (chunk) => chunks.push(chunk));
    const output = fields(Buffer.concat(chunks).toString());
    return this.comparisons.set(key, output, output.length + 100);
  }

  private async list(tree: string): Promise<Listing> {
    const delta = this.deltas.get(tree);
    const earlier = delta && this.listings.get(delta.from);
    const listing = new Map(await earlier);
    if (delta && earlier) {
      for (const [path, entry] of delta.changed) {
        if (entry) listing.set(path, entry);
        else listing.delete(path);
      }
      return listing;
    }
    for (const line of await this.git.list(["ls-tree", "-r", "-z", "--full-tree", tree])) {
      const tab = line.indexOf("\t");
      listing.set(line.slice(tab + 1), { mode: line.slice(0, 6), id: line.slice(line.indexOf(" ", 7) + 1, tab) });
    }
    return listing;
  }

  private async grep(commit: string, words: readonly string[]): Promise<string[]> {
    const patterns = words.filter((word) => word && !/[\n\0]/.test(word));
    if (patterns.length === 0) return [];
    const args = ["grep", "-z", "-l", "-I", "-F", "--no-color", "--no-textconv", "-f", "-", commit, "--"];
    const { code, stdout, stderr } = await this.git.attempt(args, { input: `${patterns.join("\n")}\n` });
    if (code !== 0 && code !== 1) throw new GitError(args, stderr);
    return fields(stdout).map((name) => name.slice(commit.length + 1));
  }
}

/** Plans hold composed accents, whichever form the repo has. */
const lookUp = (listing: Listing, path: string) => listing.get(path) ?? listing.get(path.normalize("NFD"));
