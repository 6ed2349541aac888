import { posix } from "node:path";
import type { Snapshot } from "../../core/snapshot.js";
import { readMakefile, readPackageJson } from "../../ports/checks/manifests.js";

const SAYS_PRODUCTION = /(?<![a-z]|non[-_]|pre[-_])prod(uction)?(?![a-z])/i;
// How code is built says nothing of where it goes.
const BUILD_MODE =
  /\b(NODE_ENV|RAILS_ENV|MIX_ENV)=\S+|--(mode|configuration)[= ]\S+|build:\S+|(?<=\b(npm|pnpm|yarn|bun) (ci|i|install|prune)\b[^&;|]{0,80})--(only=)?prod(uction)?\b/g;
const SCRIPT_CALL = /\b(?:npm|pnpm|yarn|bun|run-s|run-p|npm-run-all)\s+([^&;|]+)/g;
const MAKE_CALL = /(?:\bmake|\$[({]MAKE[)}])\s+([^&;|]+)/g;

const isFollowed = (name: string) => !/^(build|test|lint|install)\b/.test(name);
const namesIn = (line: string, call: RegExp) =>
  [...line.matchAll(call)].flatMap(([, words = ""]) => words.split(/\s+/)).filter(isFollowed);

/** The first line that names production: in a command, or in the scripts and make targets that it runs. */
export async function lineNamingProduction(
  command: string,
  target: string,
  files: Snapshot,
): Promise<string | undefined> {
  const [manifest, makefile] = await Promise.all([readPackageJson(files), readMakefile(files)]);
  const scripts = new Map(Object.entries(manifest?.scripts ?? {}));
  // A set is iterated as it grows, and takes nothing twice, so a circle of scripts ends.
  const codes = new Set([command]);
  for (const code of codes) {
    for (const line of code.split("\n").map((text) => text.replace(/(^|\s)#.*/, "").trim())) {
      if (SAYS_PRODUCTION.test(line.replace(BUILD_MODE, ""))) return line;
      for (const name of namesIn(line, SCRIPT_CALL))
        for (const hook of ["pre", "", "post"]) codes.add(scripts.get(hook + name) ?? "");
      for (const name of namesIn(line, MAKE_CALL)) {
        const { recipe = "", needs = [] } = makefile?.targets.get(name) ?? {};
        codes.add(recipe).add(["make", ...needs].join(" "));
      }
      // A shell script that all targets share names production as one of them, so only this target's own is read.
      for (const path of line.match(/[\w./-]+\.sh\b|(?<=^\.\/)bin\/[\w:-]+/g) ?? [])
        if (path.includes(target)) codes.add((await files.read(posix.normalize(path))) ?? "");
    }
  }
  return undefined;
}
