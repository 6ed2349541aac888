import { realpathSync } from "node:fs";
import { ifThere, moved, statOf } from "../files.js";

export type Access = "write" | "read" | "none";
/** Where the system can, a file that is hidden looks like its `standIn`. */
export type Place = readonly [path: string, access: Access, standIn?: string];

/** What a command, and all that it starts, may touch. */
export interface Confinement {
  /** For every path that no place holds. */
  elsewhere: "write" | "read";
  /** The innermost place that holds a path decides, and the last of two that are the same. */
  places: readonly Place[];
  /** Without it, a command has only a loopback of its own. */
  hasNetwork: boolean;
}

export const placesWith = (access: Access, paths: readonly string[]): Place[] => paths.map((path) => [path, access]);

export const isWithin = (path: string, folder: string): boolean => moved(path, folder, ".") !== undefined;

/** The places that exist and make a difference, by their real paths, the outermost first. */
export function layersOf({ elsewhere, places }: Confinement): Place[] {
  const real = new Map<string, Place>();
  for (const [path, access, standIn] of places) {
    const found = statOf(path) && ifThere(() => realpathSync.native(path));
    if (found) real.set(found, [found, access, standIn]);
  }
  const layers: Place[] = [];
  for (const place of [...real.values()].sort(([a], [b]) => a.length - b.length)) {
    const around = layers.findLast(([folder]) => isWithin(place[0], folder))?.[1] ?? elsewhere;
    if (place[1] !== around) layers.push(place);
  }
  return layers;
}
