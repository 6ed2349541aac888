// Why git refuses a commit, where no change to the code can help.

import { signsOf } from "../languages/table.js";
import type { Cure } from "../system/cure.js";
import { GUIDANCE } from "../system/cure.js";
import { RecoverableError } from "../system/errors.js";

const CAUSES = {
  message: {
    problem: "A commit hook refuses gaffer's commit message.",
    cure: {
      advice: "Mend the hook, or give the message's form (`commitMessage` in .gaffer/config.json does so for new runs)",
      resume: ['--commit-message "TICKET-1 {subject}"'],
    },
  },
  hook: {
    problem: "The pre-commit hook fails on code that no agent has changed.",
    cure: { advice: "Mend that and resume, or tell the worker to mend it", resume: ["", GUIDANCE] },
  },
  tool: {
    problem: "The pre-commit hook needs a program that is missing.",
    cure: { advice: "Install it in your checkout, then" },
  },
  git: {
    problem: "Git cannot make or sign a commit.",
    cure: { advice: "See that `git commit` works with no terminal (unlock your signing key), then" },
  },
} satisfies Record<string, { problem: string; cure: Cure }>;

export class CommitFault extends RecoverableError {
  readonly remedy: Cure;

  constructor(
    readonly kind: keyof typeof CAUSES,
    readonly output: string,
  ) {
    super(`${CAUSES[kind].problem}\n${output}`);
    this.remedy = CAUSES[kind].cure;
  }
}

/** Commits with the first message that no hook refuses. Where they refuse all, the first refusal is thrown. */
export async function withAcceptedMessage<T>(
  messages: readonly string[],
  commit: (message: string) => Promise<T>,
): Promise<T> {
  let refusal: CommitFault | undefined;
  for (const message of messages) {
    try {
      return await commit(message);
    } catch (error) {
      if (!(error instanceof CommitFault) || error.kind !== "message") throw error;
      refusal ??= error;
    }
  }
  throw refusal;
}

/** What shells, `env`, lint-staged, the pre-commit framework and languages' tools say of a program that is not there. */
const MISSING_PROGRAM = [
  /^.+: (?:line )?\d+: (\S+): (?:command )?not found$/,
  /^.+: line \d+: (\S+): No such file or directory$/,
  /^\S*sh: (\S+): (?:command )?not found$/,
  /command not found: (\S+)$/,
  /^(?:\S*env|xargs|g?make): ['‘]?([^\s'’]+)['’]?: No such file or directory$/,
  /^(?:Executable )?`(\S+)` not found/,
  /\bspawn (\S+) ENOENT\b/,
  /^\W*(?:FAILED\W+)?(\S+) .*[[(]ENOENT[\])]/,
  ...signsOf("missingProgram"),
];

/** The program that a failed hook could not start, if its output names one. */
export function missingTool(output: string): string | undefined {
  const lines = output.split("\n").map((line) => line.trim().slice(0, 500));
  return lines.flatMap((line) => MISSING_PROGRAM.flatMap((pattern) => pattern.exec(line)?.[1] ?? [])).at(-1);
}
