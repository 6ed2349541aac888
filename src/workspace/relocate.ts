import { readlinkSync, realpathSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { gathered } from "../languages/table.js";
import { ifThere, moved } from "../system/files.js";

/** A folder of the user's, and the one that stands for it in a worktree. */
export type Move = readonly [from: string, to: string];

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
  return gathered(({ installs }) => installs?.relocatedScript?.(text, relocate))[0] ?? relocate(text);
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
