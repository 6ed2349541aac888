import { readlinkSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { ifThere, moved } from "../system/files.js";

/** A folder of the user's, and the one that stands for it in a worktree. */
export type Move = readonly [from: string, to: string];

/** The files in which installers write down where the project or its environment lies. */
const NAMES_ITS_PLACE = new RegExp(
  [
    String.raw`(^|/)node_modules/(\.bin/[^/]+|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$`,
    String.raw`/site-packages/([^/]+\.(pth|egg-link)|_[^/]*editable[^/]*\.py|[^/]+\.dist-info/direct_url\.json)$`,
  ].join("|"),
);
const VENV_SCRIPT = /^\/(bin|Scripts)\/[^/]+$/;
const LONGEST_SHEBANG = 127;

/** `path` is from the top of the carried folder `root`. */
export const namesItsPlace = (root: string, path: string, inVenv: boolean): boolean =>
  NAMES_ITS_PLACE.test(root + path) || (inVenv && VENV_SCRIPT.test(path));

/** The text with every mention of a moved folder, in whichever spelling, changed to its new place. */
export function relocateText(text: string, moves: readonly Move[]): string {
  const spellings = [
    (path: string) => pathToFileURL(path).href,
    (path: string) => path.replaceAll("\\", "\\\\"),
    (path: string) => path.replaceAll("\\", "/"),
    (path: string) => path,
  ];
  const places = new Map(moves.flatMap(([from, to]) => spellings.map((spell) => [spell(from), spell(to)] as const)));
  const anyPlace = [...places.keys()]
    .sort((a, b) => b.length - a.length)
    .map((place) => place.replace(/[^\w/]/g, (sign) => (sign < "\x80" ? `\\${sign}` : sign)))
    .join("|");
  const pattern = new RegExp(`(?<![\\w./-])(?:${anyPlace})(?=[/\\\\"':;\\r\\n]|$)`, "g");
  const relocate = (part: string) => part.replace(pattern, (place) => places.get(place) ?? place);
  const [shebang, program = "", rest = ""] = /^#!(\S*python[\w.]*)(.*)/.exec(text) ?? [];
  const python = relocate(program);
  if (!shebang || python === program || (!/\s/.test(python) && python.length < LONGEST_SHEBANG)) return relocate(text);
  // The kernel cannot start such a path. This is how pip writes it: a command to sh, and a string to Python.
  return `#!/bin/sh\n'''exec' "${python}"${rest} "$0" "$@"\n' '''${relocate(text.slice(shebang.length))}`;
}

/** Where the copy at `target` of the link at `source` must point. */
export function relocateLink(source: string, target: string, moves: readonly Move[]): string {
  const destination = resolve(dirname(source), readlinkSync(source));
  const inWorktree = (path: string | undefined) =>
    path && moves.map(([from, to]) => moved(path, from, to)).find(Boolean);
  // A link may reach the checkout by another name, or by way of a second link, as `npm link` makes them.
  const place = inWorktree(destination) ?? inWorktree(ifThere(() => realpathSync.native(destination)));
  return place ? relative(dirname(target), place) || "." : join(destination);
}
