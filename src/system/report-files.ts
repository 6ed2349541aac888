// A report that `gaffer check` wrote into a checkout is no part of the next change. It is known by how it opens.
import { closeSync, lstatSync, openSync, readSync } from "node:fs";

export const REPORT_MARK = "gaffer check report";

const OPENING = new RegExp(String.raw`^(<!-- |\{\s*"properties": \{\s*"kind": ")${REPORT_MARK}`);
const OPENING_BYTES = 80;

export function isReportFile(path: string): boolean {
  let file: number | undefined;
  try {
    if (!lstatSync(path).isFile()) return false;
    file = openSync(path, "r");
    const opening = Buffer.alloc(OPENING_BYTES);
    readSync(file, opening);
    return OPENING.test(opening.toString("latin1"));
  } catch {
    return false;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
