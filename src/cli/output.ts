import { printable } from "../system/text.js";

export interface OutputFlags {
  json?: boolean;
}

/** Prints a command's one result: as a JSON document under `--json`, and else as text. */
export function output({ json }: OutputFlags, document: unknown, text: () => string): void {
  process.stdout.write(json ? `${JSON.stringify(document, null, 2)}\n` : text().replace(/\n?$/, "\n"));
}

export function tellOfWait(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}
