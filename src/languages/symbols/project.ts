import { setImmediate as nextTurn } from "node:timers/promises";
import { foldersAbove, inFolder } from "../../system/folders.js";
import type { Diff, Snapshot } from "../../system/git/snapshot.js";
import type { Symbols } from "../language.js";
import { isTestFile } from "../test-files.js";
import type { Outline } from "./outline.js";
import { withSyntax } from "./parse.js";

const LONGEST_TURN_MS = 50;

/** A snapshot that remembers what has been worked out about it. */
export class Project {
  readonly #memory = new Map<string, Promise<unknown>>();
  #turnBegan = performance.now();
  /** For the languages, which cannot import what is made from their table. */
  readonly isTestFile = isTestFile;

  constructor(
    readonly snapshot: Snapshot,
    /** The commit before, which has already parsed the files that did not change. */
    readonly previous?: { project: Project; changed: ReadonlySet<string> },
    private readonly signal?: AbortSignal,
  ) {}

  static bothSides(diff: Diff, signal?: AbortSignal): { before: Project; after: Project } {
    const before = new Project(diff.before, undefined, signal);
    const changed = new Set(diff.changes.map(({ path }) => path));
    return { before, after: new Project(diff.after, { project: before, changed }, signal) };
  }

  /** Work on what is in memory never waits, so it must make way for Ctrl-C and cancel to be heard. */
  async makeWay(): Promise<void> {
    if (performance.now() - this.#turnBegan > LONGEST_TURN_MS) {
      await nextTurn();
      this.#turnBegan = performance.now();
    }
    this.signal?.throwIfAborted();
  }

  once<T>(key: string, compute: () => Promise<T>): Promise<T> {
    if (!this.#memory.has(key)) this.#memory.set(key, compute());
    return this.#memory.get(key) as Promise<T>;
  }

  files(): Promise<ReadonlySet<string>> {
    return this.once("files", async () => new Set(await this.snapshot.files()));
  }

  async firstOf(paths: readonly string[]): Promise<string | null> {
    const files = await this.files();
    return paths.find((path) => files.has(path)) ?? null;
  }

  /** The closest file of one of these names in the folders above a path. */
  nearest(path: string, ...names: string[]): Promise<string | null> {
    return this.firstOf(foldersAbove(path).flatMap((folder) => names.map((name) => inFolder(folder, name))));
  }

  async outline(language: Symbols, path: string): Promise<Outline | null> {
    await this.makeWay();
    if (this.previous && !this.previous.changed.has(path)) return this.previous.project.outline(language, path);
    return this.once(`outline ${path}`, async () =>
      withSyntax(path, await this.snapshot.read(path), (root) => language.outline(root, path)),
    );
  }

  resolve(language: Symbols, importer: string, specifier: string): Promise<string | null> {
    const key = `resolve ${importer}\0${specifier}`;
    return this.once(key, async () => (await language.resolve?.(this, importer, specifier)) ?? null);
  }
}
