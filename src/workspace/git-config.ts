// The git config that holds in the user's checkout, and where each part of it comes from.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Git } from "../system/git/command.js";
import type { Repo } from "../system/git/types.js";

export interface Setting {
  scope: string;
  /** Empty where it comes from no file. */
  file: string;
  key: string;
  value: string;
}

const known = new WeakMap<Repo, Promise<Setting[]>>();

/** In git's order, in which a file's settings follow the line that takes it in. */
export function settingsOf(repo: Repo): Promise<Setting[]> {
  const found = known.get(repo) ?? read(repo);
  known.set(repo, found);
  return found;
}

async function read({ root }: Repo): Promise<Setting[]> {
  const { stdout } = await new Git(root).attempt(["config", "-z", "--list", "--show-scope", "--show-origin"]);
  return [...stdout.matchAll(/([^\0]*)\0(?:file:([^\0]*)|[^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = "", file, key = "", value = "true"]) => ({ scope, file: file ? resolve(root, file) : "", key, value }),
  );
}

/** The files of the user's global config, which need not be there. */
export function globalConfigFiles(): string[] {
  const { GIT_CONFIG_GLOBAL, XDG_CONFIG_HOME } = process.env;
  const usual = [join(XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "config"), join(homedir(), ".gitconfig")];
  return GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : usual;
}

/** The repo's own, and those that hold only because of where its checkout is, such as an identity for work. */
export function particularTo(settings: readonly Setting[]): Setting[] {
  let includer: Setting | undefined;
  return settings.filter((setting) => {
    if (setting.file === includer?.file || setting.scope !== includer?.scope) includer = undefined;
    const isParticular = setting.scope === "local" || includer !== undefined;
    if (/^includeif\.gitdir/.test(setting.key)) includer ??= setting;
    return isParticular && !/^include(if)?\./.test(setting.key);
  });
}

const quoted = (text: string) => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

export const configText = (settings: readonly Pick<Setting, "key" | "value">[]): string =>
  settings
    .map(({ key, value }) => {
      const [, section, subsection, name] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(key) ?? [];
      return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join("");
