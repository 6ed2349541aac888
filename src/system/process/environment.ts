import { delimiter } from "node:path";
import { unique } from "../text.js";
import { WINDOWS } from "./table.js";

/** Set for every agent that gaffer starts, so that it cannot start runs of its own. */
export const INSIDE_RUN = "GAFFER_INSIDE_RUN";

export type Environment = Record<string, string | undefined>;

/** Our own environment with `changes` laid over it. Windows ignores the case of names, so there they are upper case. */
export function environmentWith(changes: Environment = {}): Environment {
  const merged = { ...normalised(process.env), ...normalised(changes) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

/** One variable of that environment, without the cost of copying all. */
export function variableIn(changes: Environment = {}, name: string): string | undefined {
  const given = normalised(changes);
  return name in given ? given[name] : process.env[name];
}

const normalised = (env: Environment): Environment =>
  WINDOWS ? Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value])) : env;

/** The folders in one of our own variables, such as PATH. */
export const pathsIn = (name: string): string[] => process.env[name]?.split(delimiter).filter(Boolean) ?? [];
export const pathList = (paths: readonly (string | undefined)[]): string | undefined =>
  unique(paths).filter(Boolean).join(delimiter) || undefined;
export const wordList = (...words: (string | undefined)[]): string => words.filter(Boolean).join(" ");
