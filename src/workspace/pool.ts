import { randomBytes } from "node:crypto";
import { mkdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { messageOf, UsageError } from "../system/errors.js";
import { namesIn, overwrite, remove, statOf, textOf } from "../system/files.js";
import { gafferHome, nameOfCheckout } from "../system/locations.js";
import { type Lock, tryLock } from "../system/process/lock.js";
import { writeWhole } from "../system/project-files.js";
import { fingerprint, unique } from "../system/text.js";

/** Read-only roles have worktrees of their own, so that carried files never have to make way. */
export type Kind = "read" | "work";

const SlotState = z.object({
  /** The run whose work may be in it. */
  owner: z.string().nullable().default(null),
  /** The open workspace that used it last. */
  session: z.string().default(""),
  /** Carried paths and what setup made, which a salvage must leave out. */
  kept: z.array(z.string()).default([]),
  usedAt: z.number().default(0),
});
type SlotState = z.infer<typeof SlotState>;

const Origin = z.object({ root: z.string(), gitDir: z.string() });
type Origin = z.infer<typeof Origin>;

/** The folder of a pool that holds what gaffer installed. */
export const INSTALLS = "installed";
const IDLE_PER_KIND = 3;
/** Padded to this, a state can be written over the last. */
const STATE_LENGTH = 256;
const RESERVE_BYTES = 256 * 1024;

const poolsFolder = () => join(gafferHome(), "worktrees");
/** Removing a worktree takes a lock, and a lock takes space. This file holds that space until the disk is full. */
const reserveFile = () => join(poolsFolder(), ".reserve");

/** A place for one worktree, with its lock and its records beside it. */
export class Slot {
  readonly path: string;
  /** The worktree's own git folder. */
  readonly gitDir: string;
  /** What is known of the carried files. */
  readonly stampsFile: string;

  constructor(
    repo: Origin,
    private readonly folder: string,
  ) {
    this.path = join(folder, basename(repo.root) || "repo");
    this.gitDir = join(repo.gitDir, "worktrees", `gaffer-${fingerprint(this.path)}`);
    this.stampsFile = `${folder}.stamps`;
  }

  get kind(): Kind {
    return basename(this.folder).startsWith("read") ? "read" : "work";
  }

  get exists(): boolean {
    return [this.folder, `${this.folder}.json`].some(statOf);
  }

  state(): SlotState {
    try {
      return SlotState.parse(JSON.parse(textOf(`${this.folder}.json`) ?? "{}"));
    } catch {
      return SlotState.parse({});
    }
  }

  update(change: Partial<SlotState>): void {
    const [file, text] = [`${this.folder}.json`, JSON.stringify({ ...this.state(), ...change }).padEnd(STATE_LENGTH)];
    if (!overwrite(file, text)) writeWhole(file, text, { durable: false });
  }

  /** Locks it, provided that its owner (null: none) is acceptable once nobody else can change it. */
  claim(acceptable: (owner: string | null) => boolean): Lock | null {
    const lock = tryLock(`${this.folder}.lock`);
    if (!lock || acceptable(this.state().owner)) return lock;
    lock.release();
    return null;
  }

  async empty(): Promise<void> {
    for (const path of [this.gitDir, this.folder, this.stampsFile]) await remove(path);
  }

  async discard(): Promise<void> {
    this.update({ owner: null, session: "" });
    await this.empty();
    await remove(`${this.folder}.json`);
  }
}

/** The worktrees of one checkout. */
export class Pool {
  private folder: string | undefined;

  constructor(readonly repo: Origin) {}

  /** Those of every checkout on this machine. */
  static all(): Pool[] {
    return namesIn(poolsFolder()).flatMap((name) => {
      try {
        return new Pool(Origin.parse(JSON.parse(textOf(join(poolsFolder(), name, "origin.json")) ?? "")));
      } catch {
        return [];
      }
    });
  }

  static spendReserve(): void {
    rmSync(reserveFile(), { force: true });
  }

  /** The most recently used come first. */
  slots(): Slot[] {
    const names = unique(namesIn(this.home()).flatMap((name) => /^(?:read|work)-\d+(?=\.json$|$)/.exec(name) ?? []));
    return names
      .map((name) => this.slot(name))
      .map((slot) => ({ slot, usedAt: slot.state().usedAt }))
      .sort((a, b) => b.usedAt - a.usedAt)
      .map(({ slot }) => slot);
  }

  /** A slot that is free, or a new one. */
  claim(kind: Kind, isFree: (slot: Slot, owner: string | null) => boolean): { slot: Slot; lock: Lock } {
    const existing = this.slots().filter((slot) => slot.kind === kind);
    const { root, gitDir } = this.repo;
    const [originFile, origin] = [join(this.home(), "origin.json"), JSON.stringify({ root, gitDir })];
    if (textOf(originFile) !== origin) writeWhole(originFile, origin, { durable: false });
    if (statOf(reserveFile())?.size !== RESERVE_BYTES) writeFileSync(reserveFile(), randomBytes(RESERVE_BYTES));
    for (let number = 0; ; ) {
      const slot = existing.shift() ?? this.slot(`${kind}-${++number}`);
      const lock = slot.claim((owner) => isFree(slot, owner));
      if (lock) return { slot, lock };
    }
  }

  /** Removes those that no live process holds and whose owner (null: none) does not matter. Counts them. */
  async discard(slots: readonly Slot[], unwanted: (owner: string | null) => boolean): Promise<number> {
    let removed = 0;
    for (const slot of slots) {
      const lock = slot.claim(unwanted);
      if (!lock) continue;
      try {
        // Another process may have removed it since it was listed.
        if (!slot.exists) continue;
        await slot.discard();
        removed++;
      } finally {
        lock.release();
      }
    }
    return removed;
  }

  async trim(): Promise<void> {
    const idle = this.slots().filter((slot) => slot.state().owner === null);
    const surplus = (kind: Kind) => idle.filter((slot) => slot.kind === kind).slice(IDLE_PER_KIND);
    await this.discard([...surplus("read"), ...surplus("work")], (owner) => owner === null);
  }

  /** Keeps other collectors out, whose locks would lie in the folder that `removeIfEmpty` removes. */
  claimWhole(): Lock | null {
    return tryLock(`${this.home()}.lock`);
  }

  /** What gaffer installed is kept for as long as a worktree may have a copy of it. */
  async dropUnusedInstalls(): Promise<void> {
    const lock = this.claimWhole();
    try {
      const folder = join(this.home(), INSTALLS);
      if (!lock || this.slots().length > 0) return;
      // The records go first, so that nobody takes half an install for a whole one.
      for (const name of namesIn(folder)) await remove(join(folder, name, "record.json"));
      await remove(folder);
    } finally {
      lock?.release();
    }
  }

  async removeIfEmpty(): Promise<void> {
    if (this.slots().length === 0) await remove(this.home());
  }

  private slot(name: string): Slot {
    return new Slot(this.repo, join(this.home(), name));
  }

  private home(): string {
    if (this.folder) return this.folder;
    const all = poolsFolder();
    try {
      mkdirSync(all, { recursive: true, mode: 0o700 });
      // The home may lie in a checkout, as it does for a repo of dotfiles.
      if (!textOf(join(all, ".gitignore"))) writeWhole(join(all, ".gitignore"), "*\n", { durable: false });
    } catch (error) {
      throw new UsageError(
        `gaffer cannot keep its worktrees in ${all}: ${messageOf(error)}`,
        "Set GAFFER_HOME to a folder that you can write to.",
      );
    }
    this.folder = join(realpathSync.native(all), nameOfCheckout(this.repo.root));
    return this.folder;
  }
}
