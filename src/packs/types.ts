/** The matching form of a skill's words: each text as `keysOf` gives it. */
export type Profile = Record<"name" | "description" | "body", string>;

export interface Skill {
  /** Safe as a file name. */
  name: string;
  pack: string;
  description: string;
  /** The real path of its pack's folder. Nothing outside it is read. */
  folder: string;
  body: { file: string } | { text: string };
  /** Worked out at build time, for a built-in skill. */
  profile?: Profile;
  /** What a workflow asks of this step: the words in brackets after its name. */
  note?: string;
}

export interface Workflow {
  name: string;
  description: string;
  /** In order; an inner list is a parallel group. */
  steps: Skill[][];
}

export interface Pack {
  /** Its folder's name. */
  name: string;
  /** The name that it gives itself, such as `@acme/tea`. */
  title: string;
  description: string;
  format: "split" | "monolith" | "agent-skills";
  folder: string;
  /** Globs, file names, package names and words. */
  triggers: string[];
  constraints: string;
  skills: Skill[];
  workflows: Workflow[];
}
