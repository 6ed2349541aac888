// What the stop hook remembers of a conversation between its events.
import { join } from "node:path";
import { textOf } from "../../system/files.js";
import { gafferHome } from "../../system/locations.js";
import { writeWhole } from "../../system/project-files.js";
import { fingerprint } from "../../system/text.js";

/** A checkout as it was before the agent's work. */
export interface Start {
  tree: string;
  /** Null before the first commit. */
  head: { commit: string; branch: string } | null;
  /** In milliseconds. */
  time: number;
}

/** A checkout that the conversation has been in. Configs are the bytes of .gaffer/config.json, in base64. */
export interface Watched {
  root: string;
  gitDir: string;
  start: Start;
  /** The last that the user wrote. The agent's edits to it do not count. */
  config: string;
  /** What the agent was last let go with. */
  settled: { tree: string; config: string };
  /** The findings that the user has been told of. */
  told: string[];
}

export interface Conversation {
  checkouts: Watched[];
  /** From a prompt until the agent is let go. What changes outside that time is the user's. */
  isWorking: boolean;
  sentBack: number;
}

/** To be raised when the types above change: a conversation may outlast an upgrade. */
const VERSION = 1;

/** It lies among the stores of checks, and is pruned with them. */
export const conversationFile = (id: string, name = "state.json"): string =>
  join(gafferHome(), "checks", "conversations", fingerprint(id), name);

// As for a kept report, a hash stands in for a schema.
export function saveConversation(id: string, conversation: Conversation): void {
  const text = JSON.stringify(conversation);
  writeWhole(conversationFile(id), `${fingerprint(VERSION + text)}\n${text}`, { durable: false });
}

export function loadConversation(id: string): Conversation {
  const [hash, text = ""] = textOf(conversationFile(id))?.split("\n") ?? [];
  return hash === fingerprint(VERSION + text) ? JSON.parse(text) : newConversation();
}

export const newConversation = (): Conversation => ({ checkouts: [], isWorking: false, sentBack: 0 });
