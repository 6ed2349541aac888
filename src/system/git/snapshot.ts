import type { Links } from "./symlinks.js";

/** The files of one commit. Paths are relative to the repo's root, with forward slashes. */
export interface Snapshot {
  files(): Promise<readonly string[]>;
  /** Null for a file that is absent, binary, a link or too large to parse. */
  read(path: string): Promise<string | null>;
  /** The text files in which any of these words occurs. */
  grep(words: readonly string[]): Promise<string[]>;
  links(): Promise<Links>;
}

/** A rename is a deletion and an addition. */
export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
  added: number;
  removed: number;
}

export interface Diff {
  before: Snapshot;
  after: Snapshot;
  changes: readonly FileChange[];
}

/** What to put at a path: this text, or whatever that commit has there (nothing, if it has nothing). */
export type FileEdit = { path: string; text: string } | { path: string; from: string };
