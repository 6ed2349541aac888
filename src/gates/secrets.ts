import { fingerprint } from "../system/text.js";
import { unencryptedFiles } from "../workspace/encryption.js";
import type { Change } from "./change.js";
import type { Gate, Observation } from "./types.js";

const MOST_IN_A_FILE = 20;

export const secretsGate: Gate = {
  name: "secrets",
  async inspect(change) {
    const { services, base, candidate } = change;
    if (base === candidate) return [];
    const plain = await unencryptedFiles(services.repo, base, candidate);
    const unencrypted = plain.map(
      (file): Observation => ({
        severity: "block",
        rule: "unencrypted",
        file,
        subject: file,
        message: `${file} would be committed as plain text, where .gitattributes asks for encryption.`,
        remedy: "Keep those rules as they are, and leave such files alone while the repository is locked.",
      }),
    );
    return [...unencrypted, ...(await credentialsIn(change, [...plain, ...(await change.largeFiles())]))];
  },
};

async function credentialsIn(change: Change, unread: readonly string[]): Promise<Observation[]> {
  const { repo, secrets } = change.services;
  const found: Observation[] = [];
  const counts = new Map<string, number>();
  // Each line is judged once the next is known: a key's header alone is no credential.
  let held: { file: string; line: number; text: string } | null = null;
  const scanHeld = (next: string) => {
    const secret = held && secrets.scanLine(held.file, held.text, next);
    if (!held || !secret) return;
    const { file, line, text } = held;
    counts.set(file, (counts.get(file) ?? 0) + 1);
    if ((counts.get(file) ?? 0) > MOST_IN_A_FILE) return;
    found.push({
      severity: "block",
      rule: "credential",
      file,
      line,
      // Hashed at once, since a subject may be stored. Accepting one credential lets no other through.
      subject: fingerprint(text.includes("-----") ? text + next : text.trim()).slice(0, 8),
      message: `It adds a credential at ${file}:${line} (${secret.kind}).`,
      remedy: "Read the value from the environment instead; in a test, use an obvious placeholder.",
    });
  };
  await repo.addedLines(change.base, await change.without(unread), (file, line, text) => {
    scanHeld(held?.file === file ? text : "");
    held = { file, line, text };
  });
  scanHeld("");
  return found;
}
