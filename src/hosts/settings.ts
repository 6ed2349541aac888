// Which of a host's settings are gaffer's to write, to bring up to date, and to take back.

import * as z from "zod";
import { isRecord } from "../system/json.js";
import { edited, type Format, isEmpty, isSame, type Path, valueAt } from "./format.js";

export interface Setting {
  /** What it is to the user. It also names it in the record of what was written. */
  what: string;
  path: string[];
  value: unknown;
  /** The path holds a list, and the value is one item of it. This tells an item that does the same job. */
  listedLike?: RegExp;
  /** The user may leave it out. */
  isStopHook?: boolean;
}

export const writtenSchema = z.object({
  what: z.string(),
  path: z.array(z.string()),
  value: z.unknown(),
  isListed: z.boolean(),
  /** How many keys of the path were there before. */
  depth: z.number(),
});
export type Written = z.infer<typeof writtenSchema>;

export interface SettingChange {
  action: "add" | "update" | "remove" | "unchanged" | "keep";
  what: string;
  key: string;
  /** Only ever gaffer's own value: the user's may hold a credential. */
  value?: unknown;
}

export interface Edit {
  text: string;
  changes: SettingChange[];
  written: Written[];
}

export const asWritten = ({ what, path, value, listedLike }: Setting, depth = path.length): Written => ({
  what,
  path,
  value,
  isListed: listedLike !== undefined,
  depth,
});

/** An entry is still gaffer's while it starts the same command, whatever options the user or the host has added. */
function isStillOurs(current: unknown, ours: unknown): boolean {
  if (!isRecord(current) || !isRecord(ours) || !("command" in ours)) return isSame(current, ours);
  return isSame([current.command, current.args], [ours.command, ours.args]);
}

function whereIs(document: unknown, { path, value, isListed }: Written): Path | null {
  const current = valueAt(document, path);
  if (!isListed) return isStillOurs(current, value) ? path : null;
  const index = Array.isArray(current) ? current.findIndex((item) => isSame(item, value)) : -1;
  return index < 0 ? null : [...path, index];
}

function isTaken(document: unknown, { path, listedLike }: Setting): boolean {
  const current = valueAt(document, path);
  return current !== undefined && (listedLike?.test(JSON.stringify(current)) ?? true);
}

export function install(format: Format, saved: string, settings: readonly Setting[], earlier: Written[]): Edit {
  const edit: Edit = { text: saved, changes: [], written: [] };
  for (const setting of settings) {
    const { what, path, value } = setting;
    const document = format.parse(edit.text);
    const ours = earlier.find((each) => each.what === what);
    const oursAt = ours && whereIs(document, ours);
    const set = (at: Path, to: unknown) => {
      if (!isSame(valueAt(document, at), to)) edit.text = edited(format, edit.text, at, to);
    };
    const textBefore = edit.text;
    let action: SettingChange["action"];
    if (ours && oursAt) {
      for (const [at, to] of updates(oursAt, valueAt(document, oursAt), ours.value, value)) set(at, to);
      edit.written.push({ ...ours, value });
      action = edit.text === textBefore ? "unchanged" : "update";
    } else if (isTaken(document, setting)) {
      const isThere = whereIs(document, asWritten(setting)) !== null;
      if (isThere && namesGaffer(setting)) edit.written.push(asWritten(setting));
      action = isThere ? "unchanged" : "keep";
    } else {
      const list = valueAt(document, path);
      set(setting.listedLike ? [...path, Array.isArray(list) ? list.length : 0] : path, value);
      const depth = path.filter((_, index) => valueAt(document, path.slice(0, index + 1)) !== undefined).length;
      edit.written.push(asWritten(setting, depth));
      action = "add";
    }
    const key = path.join(".") + (setting.listedLike ? "[]" : "");
    edit.changes.push({ action, what, key, ...(path.length > 0 && { value }) });
  }
  return edit;
}

/** Such a value can only have come from gaffer, even where the record of it is lost. */
export const namesGaffer = ({ value }: Setting): boolean => JSON.stringify(value).includes("gaffer");

/** Key by key where it can, so that the options which the user has changed stay theirs. */
function updates(at: Path, current: unknown, old: unknown, wanted: unknown): [Path, unknown][] {
  if (!isRecord(current) || !isRecord(old) || !isRecord(wanted)) return [[at, wanted]];
  return Object.keys(wanted)
    .filter((key) => isSame(current[key], old[key]))
    .map((key) => [[...at, key], wanted[key]]);
}

export function uninstall(format: Format, saved: string, written: readonly Written[]): Edit {
  const edit: Edit = { text: saved, changes: [], written: [] };
  for (const entry of written.toReversed()) {
    const { what, path, depth } = entry;
    const document = format.parse(edit.text);
    const at = whereIs(document, entry);
    const key = path.join(".");
    if (!at) {
      const current = JSON.stringify(valueAt(document, path));
      if (entry.isListed ? current?.includes("gaffer") : current) edit.changes.unshift({ action: "keep", what, key });
      continue;
    }
    edit.text = edited(format, edit.text, at, undefined);
    for (let parent = at.slice(0, -1); parent.length > depth; parent = parent.slice(0, -1)) {
      if (isEmpty(valueAt(format.parse(edit.text), parent))) edit.text = edited(format, edit.text, parent, undefined);
    }
    edit.changes.unshift({ action: "remove", what, key });
  }
  return edit;
}
