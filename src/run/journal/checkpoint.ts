// The state that the start of a long journal folds to, so that the next reader folds only the rest. It is a cache: one
// that does not fit the journal's bytes, or that another build made, is passed over.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { stampOf, statOf } from "../../system/files.js";
import type { RunState } from "../state.js";
import { eachPiece } from "./growing-file.js";
import { JournalReader } from "./reader.js";

/** In events. A shorter journal is folded too quickly to need a checkpoint. */
export const LONG_JOURNAL = 1000;
export const CHECKPOINT_EVERY = 200;
const SUM_BYTES = 4;
const OFFSET_BYTES = 6;
/** Taken as the code loads, since an upgrade may replace the file under a live process. */
const BUILD = `${stampOf(statSync(new URL(import.meta.url), { throwIfNoEntry: false }))} ${process.version}`;

/** The event at which the next checkpoint is due. Node has the checksum from 20.15 on. */
export const dueAfter = (seq: number): number =>
  typeof crc32 === "function" ? Math.max(seq + CHECKPOINT_EVERY, LONG_JOURNAL) : Number.POSITIVE_INFINITY;

interface Paths {
  journal: string;
  checkpoint: string;
}

/** Reads a journal to its end, and leaves a checkpoint if the last one is far behind. */
export function readJournal(paths: Paths): JournalReader {
  const stamp = stampOf(statOf(paths.journal));
  const reader = restore(paths) ?? new JournalReader(paths.journal);
  const known = reader.state?.seq ?? 0;
  const { state, bytes } = reader.catchUp();
  if (state && state.seq >= dueAfter(known)) save(paths, state, bytes, stamp);
  return reader;
}

/** `content` is where the folded lines end, and then their state. */
function sumOf(journal: string, content: Buffer): Buffer {
  let sum = crc32(content, crc32(BUILD));
  eachPiece(journal, content.readUIntBE(0, OFFSET_BYTES), (piece) => {
    sum = crc32(piece, sum);
  });
  const bytes = Buffer.alloc(SUM_BYTES);
  bytes.writeUInt32BE(sum);
  return bytes;
}

function restore({ journal, checkpoint }: Paths): JournalReader | null {
  try {
    const file = readFileSync(checkpoint);
    const content = file.subarray(SUM_BYTES);
    if (!sumOf(journal, content).equals(file.subarray(0, SUM_BYTES))) return null;
    return new JournalReader(journal, deserialize(content.subarray(OFFSET_BYTES)), content.readUIntBE(0, OFFSET_BYTES));
  } catch {
    return null;
  }
}

function save({ journal, checkpoint }: Paths, state: RunState, bytes: number, stampWhenRead: string): void {
  try {
    const content = Buffer.concat([Buffer.alloc(OFFSET_BYTES), serialize(state)]);
    content.writeUIntBE(bytes, 0, OFFSET_BYTES);
    const sum = sumOf(journal, content);
    // A writer may take back a line, and the bytes that were summed must be those that were folded.
    if (stampOf(statOf(journal)) === stampWhenRead) writeFileSync(checkpoint, Buffer.concat([sum, content]));
  } catch {
    // The run's logs have been cleaned away, or the disk is full. The next reader is only slower.
  }
}
