// What a failed command's output shows of the sandbox's part in it.
import { homedir } from "node:os";
import { dirname, isAbsolute } from "node:path";
import { moved, statOf } from "../system/files.js";
import { isWithin } from "../system/sandbox/confinement.js";
import { gitSignIns, keyStores, registrySignIns } from "../system/sandbox/credentials.js";
import { unique } from "../system/text.js";
import type { Sandbox } from "./sandbox.js";

const REFUSED =
  process.platform === "darwin"
    ? /^.*(EPERM|Operation not permitted).*$/gim
    : /^.*(EROFS|Read-only ?file ?system).*$/gim;
const PATH = /['"‘`](\/[^'"’`\n]+)['"’`]|(?<![\w/.:])(\/[^\s'"’`:,;()]+)/g;
const MOST_PATHS = 5;

const pathsIn = (text: string): string[] =>
  [...text.matchAll(PATH)].flatMap(([, quoted, bare]) => quoted ?? bare ?? []).filter(isAbsolute);

/** The paths that could not be written. A shell names itself and its script first, so the last on a line counts. */
export const refusedWrites = (output: string): string[] =>
  unique((output.match(REFUSED) ?? []).flatMap((line) => pathsIn(line.slice(0, 2000)).at(-1) ?? []));

/** Something that is not there yet can be made only where its folder is open. */
const toOpen = (path: string): string => (statOf(path) || dirname(path) === path ? path : toOpen(dirname(path)));
const short = (path: string): string => moved(path, homedir(), "~") ?? path;

/** The setting that opens the paths which this output complains of. Null where it names none. */
export function openingFor({ isOn, opened, hasNetwork }: Sandbox, output: string): string | null {
  if (!isOn) return null;
  const named = [...pathsIn(output), ...(/Permission denied \(publickey/.test(output) ? [`${homedir()}/.ssh`] : [])];
  const stores = [...keyStores(), ...registrySignIns(), ...gitSignIns()];
  const wanted = {
    write: refusedWrites(output).slice(0, MOST_PATHS).map(toOpen),
    read: stores.filter((store) => statOf(store) && named.some((path) => isWithin(path, store))),
  };
  if (wanted.write.length + wanted.read.length === 0) return null;
  const lists = (["write", "read"] as const).flatMap((key) => {
    const paths = unique([...opened[key], ...wanted[key]]).map(short);
    return paths.length > 0 ? `"${key}": ${JSON.stringify(paths)}` : [];
  });
  const setting = [...lists, ...(hasNetwork ? [] : ['"network": false'])].join(", ");
  return `Set "sandbox": { ${setting} } in .gaffer/config.json`;
}

/** An install's or a hook's output, and after it the cure if the sandbox was in its way. */
export function withOpening(sandbox: Sandbox, output: string): string {
  const opening = openingFor(sandbox, output);
  return opening ? `${output}\nThe sandbox kept it from a path. If it needs that: ${opening}.` : output;
}
