// Edits one of a host's files, and keeps a receipt under gaffer's own home by which the edit can be undone.
import { isUtf8 } from "node:buffer";
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import * as z from "zod";
import { codeOf, messageOf } from "../system/errors.js";
import { gafferHome } from "../system/locations.js";
import { writeWhole } from "../system/project-files.js";
import { fingerprint } from "../system/text.js";
import { type Format, isEmpty } from "./format.js";
import {
  asWritten,
  install,
  namesGaffer,
  type Setting,
  type SettingChange,
  uninstall,
  writtenSchema,
} from "./settings.js";

export interface HostFile {
  path: string;
  format: Format;
  settings(document: unknown): Setting[];
}

export interface FileOutcome {
  path: string;
  changes: SettingChange[];
  /** Why the file was left alone. */
  problem?: string;
}

export interface SetupOptions {
  undo?: boolean;
  dryRun?: boolean;
  /** False leaves the stop hook out, and takes back one that is there. */
  stopHook?: boolean;
}

const receiptSchema = z.object({
  /** The file before gaffer first wrote to it; null where there was none. */
  before: z.string().nullable(),
  /** The fingerprint of what gaffer left. Null once anyone else has written in between. */
  after: z.string().nullable(),
  written: z.array(writtenSchema),
  /** The highest folder that gaffer made for it. */
  folder: z.string().optional(),
});
type Receipt = z.infer<typeof receiptSchema>;

const MOST_LINKS = 40;
const BOM = "\ufeff";

const receiptPath = ({ path }: HostFile) => join(gafferHome(), "hosts", `${fingerprint(path)}.json`);

export function changeHostFile(file: HostFile, { undo, dryRun, stopHook = true }: SetupOptions): FileOutcome {
  try {
    const target = followLinks(file.path);
    const saved = read(target);
    const mark = saved?.startsWith(BOM) ? BOM : "";
    const text = saved?.slice(mark.length) ?? "";
    const settings = file.settings(file.format.parse(text));
    const receipt = readReceipt(file);
    const isAsLeft = saved !== null && receipt?.after === fingerprint(saved);

    const wanted = undo ? [] : settings.filter(({ isStopHook }) => stopHook || !isStopHook);
    const ours = receipt?.written ?? settings.filter(namesGaffer).map((each) => asWritten(each));
    const unwanted = ours.filter(({ what }) => !wanted.some((each) => each.what === what));
    const removal = uninstall(file.format, text, unwanted);
    const edit = install(file.format, removal.text, wanted, receipt?.written ?? []);
    edit.changes.push(...removal.changes);
    const isChanged = edit.text !== text;
    if (isChanged && saved !== null) fs.accessSync(target, fs.constants.W_OK);
    if (dryRun) return { path: file.path, changes: edit.changes };

    if (wanted.length === 0) {
      const isSpent = edit.text === "" || (receipt?.before === null && isBlank(file.format, edit.text));
      if (isAsLeft) restore(target, receipt.before, receipt.folder);
      else if (isChanged) restore(target, isSpent && !receipt?.before ? null : mark + edit.text, receipt?.folder);
      fs.rmSync(receiptPath(file), { force: true });
    } else if (isChanged) {
      const start = receipt && saved !== null ? receipt : { before: saved, folder: highestMissing(dirname(target)) };
      const after = start !== receipt || isAsLeft ? fingerprint(mark + edit.text) : null;
      // The receipt comes first, so that there is never a change without one.
      saveReceipt(file, { ...start, after, written: edit.written });
      writeWhole(target, mark + edit.text);
      // A host may go on to keep its credentials in the file.
      if (saved === null) fs.chmodSync(target, 0o600);
    }
    return { path: file.path, changes: edit.changes };
  } catch (error) {
    return { path: file.path, changes: [], problem: messageOf(error) };
  }
}

const isBlank = (format: Format, text: string) => isEmpty(format.parse(text)) && /^[\s{}]*$/.test(text);

/** Unlike `realpath`, it also follows a link whose target does not exist yet. */
function followLinks(path: string): string {
  let at = path;
  for (let hops = 0; hops < MOST_LINKS && fs.lstatSync(at, { throwIfNoEntry: false })?.isSymbolicLink(); hops++) {
    at = resolve(fs.realpathSync(dirname(at)), fs.readlinkSync(at));
  }
  return at;
}

function read(path: string): string | null {
  try {
    if (!fs.statSync(path).isFile()) throw new Error("it is not a file");
    const bytes = fs.readFileSync(path);
    if (!isUtf8(bytes)) throw new Error("it is not UTF-8 text");
    return bytes.toString();
  } catch (error) {
    if (codeOf(error) === "ENOENT") return null;
    throw error;
  }
}

function highestMissing(folder: string): string | undefined {
  return fs.existsSync(folder) ? undefined : (highestMissing(dirname(folder)) ?? folder);
}

function restore(path: string, text: string | null, madeFolder: string | undefined): void {
  if (text !== null) {
    writeWhole(path, text);
    return;
  }
  fs.rmSync(path, { force: true });
  for (let folder = dirname(path); madeFolder && folder.startsWith(madeFolder); folder = dirname(folder)) {
    if (fs.readdirSync(folder).length > 0) return;
    fs.rmdirSync(folder);
  }
}

function readReceipt(file: HostFile): Receipt | undefined {
  try {
    return receiptSchema.parse(JSON.parse(fs.readFileSync(receiptPath(file), "utf8")));
  } catch {
    return undefined; // Without one, gaffer's entries are known by their values.
  }
}

function saveReceipt(file: HostFile, receipt: Receipt): void {
  const folder = dirname(receiptPath(file));
  fs.mkdirSync(folder, { recursive: true });
  // It holds a copy of a file that may have credentials in it.
  fs.chmodSync(folder, 0o700);
  writeWhole(receiptPath(file), JSON.stringify(receipt));
}
