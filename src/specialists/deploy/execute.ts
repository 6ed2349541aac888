import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import * as z from "zod";
import { writeRunFile } from "../../engine/files.js";
import { blocked } from "../../engine/halt.js";
import type { Run } from "../../engine/run.js";
import { keywordIntent } from "../../run/keywords.js";
import { RecoverableError } from "../../system/errors.js";
import { failpoint } from "../../system/failpoints.js";
import { runProcess, shell } from "../../system/process/supervisor.js";
import { oneLine, printable } from "../../system/text.js";
import type { Worktree } from "../../workspace/types.js";
import { addressIn, PLATFORMS } from "./platforms.js";

export interface Job {
  /** Names it in the journal, in its log's name and to the user. */
  name: "deploy" | "rollback" | "monitoring";
  command: string;
  commit: string;
  env: Record<string, string>;
}

const endingSchema = z.object({
  /** Null where it succeeded. */
  failure: z.string().nullable(),
  url: z.string().optional(),
  /** It was cut off, and the user chose to go on as if it had finished. */
  isAssumed: z.boolean().optional(),
});
export type Ending = z.infer<typeof endingSchema>;

const [GO_ON, AGAIN, STOP] = ["check health", "run it again", "stop"];

/** Lends a worktree that holds exactly this commit, with its dependencies. */
async function inWorktree<T>(
  { services, signal }: Run,
  commit: string,
  work: (worktree: Worktree) => Promise<T>,
): Promise<T> {
  const worktree = await services.workspace.acquire(commit, "clean", signal);
  try {
    const setup = await worktree.refresh(signal);
    if (!setup.ok) {
      const output = services.secrets.mask(setup.output).slice(-1500);
      throw new RecoverableError(`The project's dependencies could not be installed:\n${output}`, "Mend that, then");
    }
    for (const link of PLATFORMS.flatMap((platform) => platform.link ?? [])) {
      for (const file of ["project.json", "repo.json", "state.json"].map((name) => join(link, name))) {
        const own = join(services.repo.root, file);
        if (existsSync(own)) cpSync(own, join(worktree.path, file), { force: false });
      }
    }
    return await work(worktree);
  } finally {
    await worktree.release();
  }
}

async function runIn(run: Run, { path, env }: Worktree, job: Job): Promise<Ending> {
  const { secrets, files, limits } = run.services;
  const mask = secrets.maskLines();
  let url: string | undefined;
  run.show(job.name, `running: ${oneLine(secrets.mask(job.command))}`, true);
  const result = await runProcess(shell(job.command), {
    cwd: path,
    env: { ...env, ...job.env, PATH: [join(path, "node_modules", ".bin"), env.PATH].join(delimiter) },
    registry: files.processes,
    signal: run.signal,
    timeoutMs: limits.checkSeconds * 1000,
    maxLineBytes: 8192,
    onLine(line) {
      const shown = printable(mask(line));
      url = addressIn(shown) ?? url;
      if (shown.trim() !== "") run.show(job.name, oneLine(shown));
    },
  });
  const output = printable(secrets.mask(result.tail));
  writeRunFile(run, `${job.name}.log`, output);
  if (result.code === 0) return { failure: null, url };
  const how = result.timedOut
    ? `did not finish in ${limits.checkSeconds} seconds`
    : (result.startError ?? `exited with ${result.code ?? result.signal}`);
  return { failure: `\`${oneLine(secrets.mask(job.command))}\` ${how}.\n${output.slice(-1500).trim()}`.trim() };
}

/** For a command that is safe to repeat. */
export const execute = (run: Run, job: Job): Promise<Ending> =>
  inWorktree(run, job.commit, (worktree) => runIn(run, worktree, job));

export const hasBegun = ({ state }: Pick<Run, "state">, name: Job["name"]): boolean =>
  state.steps.has(`${name}:0:begun`);

/**
 * Runs a command that must never run twice unasked. The journal has its beginning before it starts, so after a crash
 * or a pause a beginning without an end goes to the user. `onBegin` is called just before that is written.
 */
export async function executeOnce(run: Run, job: Job, onBegin = () => {}): Promise<Ending> {
  const { steps } = run.state;
  for (let round = 0; ; round++) {
    const key = `${job.name}:${round}`;
    if (steps.has(key) || !steps.has(`${key}:begun`)) {
      return run.step(key, endingSchema, () =>
        inWorktree(run, job.commit, async (worktree) => {
          run.signal.throwIfAborted();
          onBegin();
          run.record({ type: "step.recorded", key: `${key}:begun`, value: null });
          const ending = await runIn(run, worktree, job);
          failpoint(`${job.name} ran`);
          return ending;
        }),
      );
    }
    const choice = askAfterBreak(run, job, key);
    if (choice === GO_ON) return { failure: null, isAssumed: true };
    if (choice === STOP)
      throw blocked("cancelled", `You stopped after the ${job.name} was cut off. See for yourself what is live.`);
  }
}

function askAfterBreak(run: Run, { name, command }: Job, key: string): string {
  const options = [GO_ON, AGAIN, STOP];
  const text = `The ${name} was cut off while \`${oneLine(run.services.secrets.mask(command))}\` ran, so it may be done, half done or not begun. What now?`;
  for (let asked = 0; ; asked++) {
    const reply = run.ask(`${key}:cut-off:${asked}`, {
      kind: "context",
      text: asked === 0 ? text : `${text}\nAnswer with one of the options.`,
      options,
    });
    const choice = keywordIntent(reply) === "cancel" ? STOP : options.find((option) => option === reply.toLowerCase());
    if (choice) return choice;
  }
}
