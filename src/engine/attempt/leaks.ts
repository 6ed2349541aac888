import type { Refusal } from "../../core/gates/refusal.js";
import { listed, unique } from "../../core/text.js";
import { unencryptedFiles } from "../../ports/workspace/encryption.js";
import type { Bench } from "../bench.js";

const MOST_REPORTED = 20;
/** Git needs several times a file's size in memory to diff it, and gives up at a gigabyte. */
const LARGEST_FILE_MB = 100;

export interface ScannedWork {
  /** The work without the files that hold a credential or are too large to scan: all of it that may be kept. */
  keepable: string;
  refusal: Refusal | null;
}

/** The secrets gate. It also guards work in progress, which no other gate sees. */
export async function scanWork(bench: Bench, base: string, work: string): Promise<ScannedWork> {
  const plain = work === base ? [] : await unencryptedFiles(bench.repo, base, work);
  if (plain.length === 0) return scanFiles(bench, base, work);
  const { keepable } = await scanFiles(bench, base, await without(bench, plain, base, work));
  const detail =
    `It would commit ${listed(plain)} as plain text, where .gitattributes asks for encryption, so that is dropped. ` +
    "Keep those rules as they are, and leave such files alone while the repository is locked.";
  return { keepable, refusal: { gate: "secrets", detail, identity: plain } };
}

async function scanFiles(bench: Bench, base: string, work: string): Promise<ScannedWork> {
  const huge = work === base ? [] : await bench.repo.largeFiles(base, work, LARGEST_FILE_MB * 1024 * 1024);
  if (huge.length === 0) return scanLines(bench, base, work);
  const rest = await scanLines(bench, base, await without(bench, huge, base, work));
  const detail =
    `It writes ${LARGEST_FILE_MB} MB or more to ${listed(huge)}, so that is dropped. ` +
    "Keep generated output out of the repo, or have git ignore it.";
  return { ...rest, refusal: rest.refusal ?? { gate: "scope", detail, identity: huge } };
}

const without = ({ repo }: Bench, files: readonly string[], base: string, work: string) =>
  repo.amend(
    work,
    files.map((path) => ({ path, from: base })),
  );

async function scanLines(bench: Bench, base: string, work: string): Promise<ScannedWork> {
  const { repo, secrets } = bench;
  const files = new Set<string>();
  const places: string[] = [];
  // Each line is judged once the next is known: a key's header alone is no credential.
  let held: { path: string; line: number; text: string } | null = null;
  const scanHeld = (next: string) => {
    const found = held && secrets.scanLine(held.path, held.text, next);
    if (!held || !found) return;
    files.add(held.path);
    if (places.length < MOST_REPORTED) places.push(`${held.path}:${held.line} (${found.kind})`);
  };
  if (work !== base) {
    await repo.addedLines(base, work, (path, line, text) => {
      scanHeld(held?.path === path ? text : "");
      held = { path, line, text };
    });
    scanHeld("");
  }
  if (files.size === 0) return { keepable: work, refusal: null };
  const detail =
    `It adds a credential at ${listed(unique(places))}, so its changes to ${listed([...files])} are dropped. ` +
    "Read the value from the environment instead; in a test, use an obvious placeholder.";
  return {
    keepable: await without(bench, [...files], base, work),
    refusal: { gate: "secrets", detail, identity: [...files] },
  };
}
