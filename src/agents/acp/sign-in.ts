import * as z from "zod";
import { maybe } from "../json.js";

export const authMethods = z
  .array(
    z.object({
      id: z.string(),
      type: maybe(z.string()),
      vars: z.array(z.object({ name: z.string() })).catch([]),
    }),
  )
  .catch([]);
export type AuthMethod = z.infer<typeof authMethods>[number];

/**
 * The way to sign in that needs no choice from the user: one whose key is in the environment, as `OPENAI_API_KEY` is
 * for `openai-api-key` or `api-key`, or else the only one. Any other might open a browser or bill another account.
 */
export function unattendedMethod(methods: readonly AuthMethod[], env: NodeJS.ProcessEnv): AuthMethod | undefined {
  const set = Object.keys(env).filter((name) => env[name]);
  const hasKey = ({ id, vars }: AuthMethod) => {
    const ending = `_${id.toUpperCase().replace(/\W/g, "_")}`;
    const isNamedAfterKey = /_(KEY|TOKEN)$/.test(ending) && set.some((name) => `_${name}`.endsWith(ending));
    return isNamedAfterKey || vars.some(({ name }) => set.includes(name));
  };
  // The protocol forbids `authenticate` for a method that runs in a terminal.
  const usable = methods.filter(({ type }) => type !== "terminal");
  return usable.find(hasKey) ?? (usable.length === 1 ? usable[0] : undefined);
}
