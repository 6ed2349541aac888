import { WINDOWS } from "./table.js";

/** Set for every agent that gaffer starts, so that it cannot start runs of its own. */
export const INSIDE_RUN = "GAFFER_INSIDE_RUN";

export type Environment = Record<string, string | undefined>;

/** Our own environment with `changes` laid over it. Windows ignores the case of names, so there they are upper case. */
export function environmentWith(changes: Environment = {}): Environment {
  const merged = { ...normalised(process.env), ...normalised(changes) };
  return Object.fromEntries(Object.entries(merged).filter(([, value]) => value !== undefined));
}

const normalised = (env: Environment): Environment =>
  WINDOWS ? Object.fromEntries(Object.entries(env).map(([name, value]) => [name.toUpperCase(), value])) : env;
