import { MANIFESTS } from "../../../languages/table.js";
import { inFolder } from "../../../system/folders.js";
import { originsIn } from "../../../system/git/renames.js";
import type { Diff, FileChange } from "../../../system/git/snapshot.js";
import type { Links } from "../../../system/git/symlinks.js";

/** Both sides of a diff, and which of them each harness file comes from. */
export class HarnessTrees {
  readonly #changes: Map<string, FileChange["status"]>;

  private constructor(
    readonly diff: Diff,
    private readonly isListed: (path: string) => boolean,
    readonly old: ReadonlySet<string>,
    /** For each file that was renamed, its old path. */
    readonly origins: ReadonlyMap<string, string>,
    /** The links as they were. */
    readonly links: Links,
  ) {
    this.#changes = new Map(diff.changes.map(({ path, status }) => [path, status]));
  }

  static async of(diff: Diff, exempt: (path: string) => boolean): Promise<HarnessTrees> {
    return new HarnessTrees(
      diff,
      exempt,
      new Set(await diff.before.files()),
      await originsIn(diff),
      await diff.before.links(),
    );
  }

  /** Whether the task may change a harness file, under any of its names. */
  exempt = (path: string): boolean =>
    this.isListed(path) || this.links.aliasesOf(path).some(({ name }) => this.isListed(name));

  /** Where a path leads. */
  real = (path: string): string => this.links.follow(path).end ?? path;

  isNew = (path: string): boolean => this.#changes.get(path) === "added";
  isChanged = (path: string): boolean => this.#changes.has(path);
  has = (path: string): boolean => this.old.has(this.real(path)) || this.isNew(this.real(path));
  all = (): string[] => [...this.old, ...[...this.#changes.keys()].filter(this.isNew)];

  before = async (path: string): Promise<string> => (await this.diff.before.read(this.real(path))) ?? "";
  after = async (path: string): Promise<string> => (await this.diff.after.read(this.real(path))) ?? "";

  /** A harness file as it will run: the original, unless there is none or the task may change it. */
  inHarness = (path: string): Promise<string> =>
    this.isNew(this.real(path)) || this.exempt(this.real(path)) ? this.after(path) : this.before(path);

  isProject = (folder: string): boolean => [...MANIFESTS.keys()].some((name) => this.old.has(inFolder(folder, name)));

  /** Whether a folder held anything before. */
  hadFolder(folder: string): boolean {
    if (!folder) return this.old.size > 0;
    for (const path of this.old) if (path.startsWith(`${folder}/`)) return true;
    return false;
  }
}
