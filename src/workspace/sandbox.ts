// What each kind of command may touch, outside the folder that it runs in.

import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { SandboxSetting } from "../config/sandbox.js";
import { type Cache, cachesOf } from "../languages/caches.js";
import type { Project } from "../languages/projects/types.js";
import { gathered, LANGUAGES } from "../languages/table.js";
import { UsageError } from "../system/errors.js";
import { ifThere, namesIn, statOf, textOf } from "../system/files.js";
import type { Repo } from "../system/git/types.js";
import { gafferHome, packagePath, userCacheDir, userConfigDir } from "../system/locations.js";
import type { Environment } from "../system/process/environment.js";
import { findProgram } from "../system/process/which.js";
import { type Confinement, isWithin, type Place, placesWith } from "../system/sandbox/confinement.js";
import {
  gitSignIns,
  keyStores,
  registrySettings,
  registrySignIns,
  sshSettings,
} from "../system/sandbox/credentials.js";
import { type Confine, type NoSandbox, systemSandbox } from "../system/sandbox/index.js";
import { unique } from "../system/text.js";
import { globalConfigFiles, settingsOf } from "./git-config.js";

/** A built-in agent's own: its state, and the settings and sign-ins that it only reads. */
export interface OwnPlaces {
  write: readonly string[];
  read: readonly string[];
}

const TURNED_OFF = { problem: '"sandbox" is "off"', cure: "To have one, take that out of the config." };

export async function openSandbox(repo: Repo, setting: SandboxSetting): Promise<Sandbox> {
  if (setting === "off") return new Sandbox([], {}, () => TURNED_OFF);
  const opened = setting === "auto" ? {} : setting === "strict" ? { network: false } : setting;
  const sandbox = new Sandbox(await guardedPlaces(repo), opened, systemSandbox);
  if (!sandbox.hasNetwork && sandbox.lack)
    throw new UsageError(
      `"sandbox" is to keep checks off the network, but ${sandbox.lack.problem}.`,
      sandbox.lack.cure,
    );
  return sandbox;
}

/** Each method gives what goes in front of a command, which is nothing where there is no sandbox. */
export class Sandbox {
  readonly hasNetwork: boolean;
  readonly opened: { write: string[]; read: string[] };
  private found: Confine | NoSandbox | undefined;
  private onNotice: ((notice: string) => void) | undefined;
  private readonly caches: Cache[];
  /** Only the names are kept. Each command looks for them anew, since the user may sign in during a run. */
  readonly stores = { keys: keyStores(), registries: registrySignIns(), git: gitSignIns() };
  private readonly provided = new Set<unknown>();

  constructor(
    private readonly guarded: readonly string[],
    { write = [], read = [], network = true }: Exclude<SandboxSetting, string>,
    private readonly find: () => Confine | NoSandbox,
  ) {
    this.hasNetwork = network;
    this.opened = { write: write.map(expanded), read: read.map(expanded) };
    this.caches = [
      ...cachesOf(undefined, cacheHome(), "~/Library/Caches"),
      ...gathered(({ installs }) => installs?.caches?.()),
    ].filter(({ path }) => isAbsolute(path));
    for (const path of this.opened.write) this.refuseGuarded(path);
  }

  /** Tried only when it is first needed, since that starts a process. */
  private get system(): Confine | NoSandbox {
    if (this.found) return this.found;
    this.found = this.find();
    if (this.notice) this.onNotice?.(this.notice);
    return this.found;
  }

  /** Hears the notice, if there is one, before any command has run without a sandbox. */
  whenMissing(hear: (notice: string) => void): void {
    this.onNotice = hear;
    if (this.found && this.notice) hear(this.notice);
  }

  get isOn(): boolean {
    return typeof this.system === "function";
  }

  /** Why there is none, unless the user has turned it off. */
  get lack(): NoSandbox | null {
    const { system } = this;
    return typeof system === "function" || system === TURNED_OFF ? null : system;
  }

  /** All that a check's result may depend on. */
  get terms(): unknown {
    return [this.isOn, this.hasNetwork, this.opened];
  }

  /** What the user is told where there is none. */
  get warning(): NoSandbox | null {
    const { system } = this;
    if (typeof system === "function") return null;
    const problem = `There is no sandbox, so agents and checks run with all your rights: ${system.problem}.`;
    return { problem, cure: system.cure };
  }

  /** The warning as one text, for the report, the plan gate and `gaffer check`. */
  get notice(): string | null {
    const { warning, lack } = this;
    return warning && (lack ? `${warning.problem} ${warning.cure}` : warning.problem);
  }

  /** What a worker or a check may write to, besides its own folder. */
  get writable(): string[] {
    return [...this.caches.flatMap(({ path, isForInstalls }) => (isForInstalls ? [] : path)), ...this.opened.write];
  }

  /** Checks and commit hooks. */
  forCheck(folder: string): string[] {
    if (!this.isOn) return [];
    const hidden = Object.values(this.stores).flat();
    return this.around([...placesWith("none", hidden), ...registrySettings()], [folder, "write"], this.hasNetwork);
  }

  /** It may fetch private packages, so it has the sign-ins for that, and ssh's agent. */
  forInstall(folder: string): string[] {
    const toolchains = this.caches.flatMap(({ path, isForInstalls }) => (isForInstalls ? path : []));
    const places = [
      placesWith("write", toolchains),
      placesWith("none", this.stores.keys),
      placesWith("read", sshSettings()),
    ];
    return this.around(places.flat(), [folder, "write"], true);
  }

  /** `own` is null for an agent of the user's own, of whose needs gaffer knows nothing. */
  forAgent(folder: string, own: OwnPlaces | null, isReadOnly: boolean): string[] {
    if (!this.isOn) return [];
    if (!own) {
      const places = [
        placesWith("write", [tmpdir()]),
        placesWith("read", this.guarded),
        placesWith("write", [folder]),
      ].flat();
      return this.guarding({ elsewhere: "write", places, hasNetwork: true });
    }
    for (const path of own.write) make({ path });
    const isOwn = (path: string) => [...own.write, ...own.read].some((place) => isWithin(path, place));
    const hidden = [...this.stores.keys, ...this.stores.git].filter((path) => !isOwn(path));
    const places = [placesWith("none", hidden), placesWith("write", own.write), placesWith("read", own.read)];
    return this.around(places.flat(), [folder, isReadOnly ? "read" : "write"], true);
  }

  /** Makes the caches that these projects' tools may need, since a command cannot make them from inside. */
  provideFor(projects: readonly Project[], env: Environment): void {
    // A project may have very many files, and has few kinds of them.
    const endings = projects.map(({ sources, tests }) => unique([...sources, ...tests].map(endingOf)));
    for (const language of LANGUAGES) {
      if (this.provided.has(language)) continue;
      const own = projects.filter((_, index) => endings[index]?.some((ending) => language.extensions.test(ending)));
      if (own.length === 0) continue;
      this.provided.add(language);
      // gaffer fetches the package manager that a project names.
      const isAtHand = (program: string) =>
        own.some(({ dependencies }) => dependencies?.tool?.name === program) || findProgram(program, { env });
      for (const cache of language.installs?.caches?.() ?? [])
        if (isAbsolute(cache.path) && cache.program && isAtHand(cache.program)) make(cache);
    }
  }

  private around(special: readonly Place[], own: Place, hasNetwork: boolean): string[] {
    if (!this.isOn) return [];
    for (const path of [cacheHome(), this.opened.write].flat()) make({ path });
    const places: Place[] = [
      // A home that lies in a temporary folder is a home all the same.
      [homedir(), "read"],
      ...placesWith("write", [...temporaryFolders(), ...this.writable]),
      ...special,
      ...placesWith("read", this.opened.read),
      ...placesWith("write", this.opened.write),
      ...placesWith("read", this.guarded),
      own,
    ];
    return this.guarding({ elsewhere: "read", places, hasNetwork });
  }

  private guarding(confinement: Confinement): string[] {
    // Only a place that is there can be guarded.
    for (const path of [userConfigDir(), userCacheDir()]) make({ path });
    return typeof this.system === "function" ? this.system(confinement) : [];
  }

  /** The guarded place that holds this path, if any. */
  guardOf(path: string): string | undefined {
    const real = (place: string) => ifThere(() => realpathSync.native(place)) ?? place;
    return this.guarded.find((place) => isWithin(real(path), real(place)));
  }

  private refuseGuarded(path: string): void {
    const guard = this.guardOf(path);
    if (guard === undefined) return;
    throw new UsageError(
      `"sandbox" opens ${path}, but nothing that gaffer confines may write in ${guard}.`,
      'Take it out of "write". A command can always write in its own worktree, by a relative path.',
    );
  }
}

const endingOf = (path: string): string => path.slice(path.lastIndexOf("."));
const cacheHome = (): string => process.env.XDG_CACHE_HOME || join(homedir(), ".cache");
const expanded = (path: string): string => resolve(path.replace(/^~/, () => homedir()));

/** On macOS the folder above TMPDIR also holds the system's caches for the user. */
const temporaryFolders = (): string[] => [
  ...["/tmp", "/var/tmp", tmpdir()],
  ...(/^(\/private)?\/var\/folders\/.*\/T$/.test(tmpdir()) ? [dirname(tmpdir())] : []),
];

/** The user's work, git's settings, and all that gaffer goes by. */
async function guardedPlaces(repo: Repo): Promise<string[]> {
  const { root, gitDir } = repo;
  // The main checkout, or for a submodule the repository that holds it.
  const outermost = /^(.+?)[\\/]\.git($|[\\/]modules[\\/])/.exec(gitDir)?.[1] ?? root;
  const settings = await settingsOf(repo);
  const hooks = settings.filter(({ key, value }) => key === "core.hookspath" && /^[~/]/.test(value));
  const configs = [
    ...globalConfigFiles(),
    ...settings.map(({ file }) => file),
    ...hooks.map(({ value }) => expanded(value)),
  ];
  const linked = namesIn(join(gitDir, "worktrees")).flatMap((name) => {
    const link = name.startsWith("gaffer-") ? undefined : textOf(join(gitDir, "worktrees", name, "gitdir"));
    return link ? dirname(resolve(gitDir, "worktrees", name, link.trim())) : [];
  });
  return [
    ...[root, gitDir, outermost, ...linked],
    ...unique(configs).filter((file) => file && file !== "/dev/null"),
    ...[gafferHome(), userConfigDir(), userCacheDir(), packagePath()],
  ];
}

function make({ path, isFile }: Cache): void {
  if (statOf(path)) return;
  try {
    mkdirSync(isFile ? dirname(path) : path, { recursive: true });
    if (isFile) writeFileSync(path, "", { flag: "a" });
  } catch {
    // No command could have made it either.
  }
}
