import type { Pipeline } from "../stages/pipeline.js";

/** A folder's `command.ts` exports this as `command`. It is plain data and imports nothing, since `--help` loads it. */
export interface SpecialistCommand {
  summary: string;
  /** In commander's syntax, such as `<symptom...>`. */
  argument: { syntax: string; about: string };
  options: { flags: string; about: string }[];
  examples: string[];
}

/** What a specialist makes of its command line. */
export interface SpecialistRequest {
  goal: string;
  /** JSON, recorded in the journal. Its stages read it back from `state.start.input`. */
  input: Record<string, unknown>;
  /** It makes no branch, and sees the user's uncommitted changes too. */
  readOnly?: boolean;
  /** It may call no agent, so none need be installed. */
  agentOptional?: boolean;
}

/** A folder's `pipeline.ts` exports this as `specialist`. It is loaded only when it is used. */
export interface Specialist extends Pipeline {
  /** Throws a UsageError for bad input, before anything is started. `root` is the top of the user's checkout. */
  request(line: {
    words: string[];
    flags: Record<string, unknown>;
    cwd: string;
    root: string;
  }): SpecialistRequest | Promise<SpecialistRequest>;
}
