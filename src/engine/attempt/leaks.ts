import type { Refusal } from "../../core/gates/refusal.js";
import { listed, unique } from "../../core/text.js";
import type { Bench } from "../bench.js";

const MOST_REPORTED = 20;

export interface ScannedWork {
  /** The work without the files that hold a credential: all of it that may be kept. */
  keepable: string;
  refusal: Refusal | null;
}

/** The secrets gate. It also guards work in progress, which no other gate sees. */
export async function scanWork({ repo, secrets }: Bench, base: string, work: string): Promise<ScannedWork> {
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
    keepable: await repo.amend(
      work,
      [...files].map((path) => ({ path, from: base })),
    ),
    refusal: { gate: "secrets", detail, identity: [...files] },
  };
}
