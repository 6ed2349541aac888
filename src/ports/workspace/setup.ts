import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { printable, unique } from "../../core/text.js";
import type { Env } from "../git/command.js";
import type { Repo } from "../git/types.js";
import { runProcess, shell } from "../process/supervisor.js";
import type { RunResult } from "../process/types.js";
import type { Checkout } from "./checkout.js";
import { stampOf, statOf, textOf } from "./files.js";
import { type Install, NO_HARD_LINKS, type Project, projectsOf } from "./installers.js";
import { type Digest, digestOf, manifestsAmong } from "./manifests.js";
import type { Outcome, WorkspaceOptions } from "./types.js";

const LOG_BYTES = 16 * 1024 * 1024;
const SHOWN_CHARS = 4000;
const FAILED = "failed";

/** The end of a command's output, and how it ended. */
export function failureOf(what: string, { tail, code, signal, startError, timedOut }: RunResult): string {
  const end = timedOut
    ? "ran out of time"
    : startError
      ? `could not start: ${startError}`
      : `failed (${code ?? signal})`;
  return `${printable(tail).trim().slice(-SHOWN_CHARS)}\n${what} ${end}`.trim();
}

/** The projects of a commit, as the user has them installed. */
export async function projectsAt(repo: Repo, commit: string): Promise<Map<string, Project>> {
  const snapshot = repo.at(commit);
  const digests = manifestsAmong(await snapshot.files()).map(async (path) => {
    const text = (await snapshot.read(path)) ?? (await repo.git(["cat-file", "blob", `${commit}:${path}`]));
    return [path, digestOf(path, text)] as const;
  });
  return projectsOf(new Map(await Promise.all(digests)));
}

export interface SetupPlan {
  installs: (Install & { folder: string })[];
  /** What an earlier install added must go first. */
  restore: boolean;
  /** Records how it ended. */
  settle(ok: boolean): void;
}

/** Knows what is installed in one worktree, and so what is due. */
export class Setup {
  private readonly seen = new Map<string, { stamp: string; digest: Digest }>();
  private ranFor: string | undefined;
  /** The projects whose dependencies are no longer the carried ones. */
  private readonly installed = new Map<string, string>();

  constructor(
    private readonly checkout: Checkout,
    private readonly options: WorkspaceOptions,
    private readonly baseProjects: () => Promise<ReadonlyMap<string, Project>>,
  ) {}

  async due(): Promise<SetupPlan | null> {
    const manifests = await this.manifests();
    const { setup } = this.options;
    if (setup === undefined) return this.dueInstalls(projectsOf(manifests), await this.baseProjects());
    const digest = [...manifests].map(([path, { whole }]) => `${path}:${whole}`).join("\n");
    if (digest === this.ranFor || !setup.trim()) return null;
    const settle = (ok: boolean) => {
      this.ranFor = ok ? digest : undefined;
    };
    return { installs: [{ command: [...shell(setup)], folder: "" }], restore: false, settle };
  }

  async run({ installs }: SetupPlan, env: () => Env, signal: AbortSignal): Promise<Outcome> {
    const { logDir, timeoutMs, registry, setup } = this.options;
    const { path } = this.checkout.slot;
    const logFile = join(logDir, `setup-${basename(dirname(path))}.log`);
    mkdirSync(logDir, { recursive: true });
    const log = openSync(logFile, "a", 0o600);
    let room = LOG_BYTES;
    const onLine = (line: string) => {
      if (room > 0) room -= writeSync(log, `${line}\n`);
    };
    try {
      for (const install of installs) {
        const name = setup ?? install.command.join(" ");
        onLine(`$ ${name}`);
        const place = { cwd: join(path, install.folder), env: { ...env(), ...NO_HARD_LINKS, ...install.env } };
        const result = await runProcess(install.command, { ...place, signal, timeoutMs, registry, onLine });
        if (result.code !== 0) return { ok: false, output: `${failureOf(`\`${name}\``, result)}. Log: ${logFile}` };
      }
      return { ok: true };
    } finally {
      closeSync(log);
    }
  }

  private dueInstalls(now: ReadonlyMap<string, Project>, base: ReadonlyMap<string, Project>): SetupPlan | null {
    const differs = (key: string) =>
      (now.get(key)?.digest ?? "") !== (this.installed.get(key) ?? base.get(key)?.digest ?? "");
    const changed = unique([...now.keys(), ...this.installed.keys()]).filter(differs);
    if (changed.length === 0) return null;
    const restore = changed.some((key) => this.installed.has(key));
    const keys = restore ? unique([...changed, ...this.installed.keys()]) : changed;
    const installs = keys.flatMap((key) => {
      const project = now.get(key);
      const install = project?.install(join(this.checkout.slot.path, project.folder));
      return project && install ? [{ ...install, folder: project.folder }] : [];
    });
    const settle = (ok: boolean) => {
      for (const key of keys) this.installed.set(key, ok ? (now.get(key)?.digest ?? "") : FAILED);
    };
    return { installs, restore, settle };
  }

  /** The tracked ones as they are on disk, so that an edit counts before it is captured. */
  private async manifests(): Promise<Map<string, Digest>> {
    const { slot } = this.checkout;
    const digests = new Map<string, Digest>();
    for (const path of manifestsAmong(await this.checkout.files())) {
      const stamp = stampOf(statOf(join(slot.path, path)));
      if (!stamp) continue;
      let seen = this.seen.get(path);
      if (seen?.stamp !== stamp) seen = { stamp, digest: digestOf(path, textOf(join(slot.path, path)) ?? "") };
      this.seen.set(path, seen);
      digests.set(path, seen.digest);
    }
    return digests;
  }
}
