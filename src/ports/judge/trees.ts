import { originsIn } from "../../core/renames.js";
import type { Diff, FileChange } from "../../core/snapshot.js";

/** Both sides of a diff, and which of them each judge file comes from. */
export class Trees {
  readonly #changes: Map<string, FileChange["status"]>;

  private constructor(
    readonly diff: Diff,
    readonly exempt: (path: string) => boolean,
    readonly old: ReadonlySet<string>,
    /** For each file that was renamed, its old path. */
    readonly origins: ReadonlyMap<string, string>,
  ) {
    this.#changes = new Map(diff.changes.map(({ path, status }) => [path, status]));
  }

  static async of(diff: Diff, exempt: (path: string) => boolean): Promise<Trees> {
    return new Trees(diff, exempt, new Set(await diff.before.files()), await originsIn(diff));
  }

  isNew = (path: string): boolean => this.#changes.get(path) === "added";
  isChanged = (path: string): boolean => this.#changes.has(path);
  has = (path: string): boolean => this.old.has(path) || this.isNew(path);
  all = (): string[] => [...this.old, ...[...this.#changes.keys()].filter(this.isNew)];

  before = async (path: string): Promise<string> => (this.old.has(path) && (await this.diff.before.read(path))) || "";
  after = async (path: string): Promise<string> => (this.has(path) && (await this.diff.after.read(path))) || "";

  /** A judge file as it will run: the original, unless there is none or the task may change it. */
  judging = (path: string): Promise<string> =>
    this.isNew(path) || this.exempt(path) ? this.after(path) : this.before(path);

  /** Whether a folder held anything before. */
  hadFolder(folder: string): boolean {
    if (!folder) return this.old.size > 0;
    for (const path of this.old) if (path.startsWith(`${folder}/`)) return true;
    return false;
  }
}
