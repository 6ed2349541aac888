import { setImmediate as nextTurn } from "node:timers/promises";
import type { Git } from "./command.js";
import { Recent } from "./recent.js";

const LARGEST_TEXT = 4 * 1024 * 1024;
const CACHE_BYTES = 16 * 1024 * 1024;

export interface Blobs {
  /** Null for a binary or oversized blob. `likelyNext` are fetched with it. */
  text(id: string, likelyNext?: readonly string[]): Promise<string | null>;
}

/** Reads that are asked for together cost one request. */
export function openBlobs(git: Git): Blobs {
  const cache = new Recent<string | null>(CACHE_BYTES);
  let batch: { wanted: Set<string>; extra: Set<string>; done: Promise<Map<string, string | null>> } | undefined;

  async function fetch(wanted: Set<string>, extra: Set<string>) {
    await nextTurn();
    batch = undefined;
    const texts = new Map<string, string | null>();
    const ids = new Set([...[...extra].filter((id) => cache.get(id) === undefined), ...wanted]);
    const take = batchReader((id, text) => {
      cache.set(id, text, (text?.length ?? 0) + 200);
      if (wanted.has(id)) texts.set(id, text);
    });
    await git.converse(["cat-file", "--batch"], [...ids], take);
    return texts;
  }

  return {
    async text(id, likelyNext = []) {
      const known = cache.get(id);
      if (known !== undefined) return known;
      if (!batch) {
        const [wanted, extra] = [new Set<string>(), new Set<string>()];
        batch = { wanted, extra, done: fetch(wanted, extra) };
      }
      batch.wanted.add(id);
      for (const next of likelyNext) batch.extra.add(next);
      return (await batch.done).get(id) ?? null;
    },
  };
}

/** Parses `<id> <type> <size>\n<content>\n` records, and lets the content of large ones flow past. */
function batchReader(visit: (id: string, text: string | null) => void): (chunk: Buffer) => void {
  let header = "";
  let blob: { id: string; left: number; parts: Buffer[] | null } | undefined;
  return (chunk) => {
    for (let at = 0; at < chunk.length; ) {
      if (blob) {
        const part = chunk.subarray(at, at + blob.left);
        blob.parts?.push(part);
        blob.left -= part.length;
        at += part.length;
        if (blob.left > 0) break;
        const content = blob.parts && Buffer.concat(blob.parts).subarray(0, -1);
        visit(blob.id, content && !content.subarray(0, 8000).includes(0) ? content.toString() : null);
        blob = undefined;
        continue;
      }
      const end = chunk.indexOf(10, at);
      header += chunk.toString("latin1", at, end < 0 ? chunk.length : end);
      if (end < 0) break;
      const [id = "", , size] = header.split(" ");
      if (size) blob = { id, left: Number(size) + 1, parts: Number(size) > LARGEST_TEXT ? null : [] };
      header = "";
      at = end + 1;
    }
  };
}
