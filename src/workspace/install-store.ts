// What gaffer installed for a base commit, kept beside a checkout's worktrees. Each of them gets a copy, as it does of
// the user's own dependencies, so an install is paid for once and no agent can spoil it.
import { randomUUID } from "node:crypto";
import { mkdirSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import * as z from "zod";
import { keyOf } from "../languages/projects/types.js";
import { namesIn, remove, stampOf, statOf, textOf } from "../system/files.js";
import { parsedJson } from "../system/json.js";
import { writeWhole } from "../system/project-files.js";
import { fingerprint } from "../system/text.js";
import type { Install, Needs } from "./needs.js";
import { INSTALLS, type Slot } from "./pool.js";

const recordSchema = z.object({ paths: z.array(z.string()), madeIn: z.string() });

export interface Stored extends z.infer<typeof recordSchema> {
  /** The folder that holds `paths`. */
  files: string;
}

const HOUR_MS = 3_600_000;
/** Without a lockfile, an install of today may differ from an old one. */
const FRESH_FOR_MS = 7 * 24 * HOUR_MS;
const KEPT = 2;

export class InstallStore {
  private readonly folder: string;
  private readonly key: string | null;

  constructor(slot: Slot, root: string, base: Needs, due: readonly Install[]) {
    this.folder = join(dirname(dirname(slot.path)), INSTALLS);
    const parts = due.map(({ project, dependencies: { generates, places }, digest, level }) => {
      // An install goes on top of the user's own, where they have one.
      const theirs = places.map((place) => stampOf(statOf(join(root, project.folder, place))));
      return [keyOf(project), digest, level, generates && base.tree, theirs];
    });
    this.key = due.length > 0 ? fingerprint(JSON.stringify([process.version, parts])) : null;
  }

  find(): Stored | null {
    for (const { name, age } of this.key === null ? [] : this.entries()) {
      if (!name.startsWith(`${this.key}-`) || age > FRESH_FOR_MS) continue;
      const record = recordSchema.safeParse(parsedJson(textOf(join(this.folder, name, "record.json")) ?? "")).data;
      if (!record) continue;
      writeWhole(join(this.folder, name, "used"), "", { durable: false });
      return { ...record, files: join(this.folder, name, "files") };
    }
    return null;
  }

  /** Moves these paths out of a worktree. The record comes last, so an entry that a crash cut short is never found. */
  async take(worktree: string, paths: string[]): Promise<Stored> {
    await this.trim();
    const entry = join(this.folder, `${this.key}-${randomUUID().slice(0, 8)}`);
    const files = join(entry, "files");
    for (const path of paths) {
      mkdirSync(dirname(join(files, path)), { recursive: true });
      renameSync(join(worktree, path), join(files, path));
    }
    writeWhole(join(entry, "record.json"), JSON.stringify({ paths, madeIn: worktree }));
    return { paths, madeIn: worktree, files };
  }

  /** The last used come first. */
  private entries(): { name: string; age: number; idle: number }[] {
    const since = (...path: string[]) => Date.now() - (statOf(join(this.folder, ...path))?.mtimeMs ?? 0);
    return namesIn(this.folder)
      .map((name) => ({ name, age: since(name, "record.json"), idle: since(name) }))
      .sort((a, b) => a.idle - b.idle);
  }

  /** One that was used in the last hours may belong to a run that is still going. */
  private async trim(): Promise<void> {
    for (const { name, idle } of this.entries().slice(KEPT - 1)) {
      if (idle < 12 * HOUR_MS) continue;
      await remove(join(this.folder, name, "record.json"));
      await remove(join(this.folder, name));
    }
  }
}
