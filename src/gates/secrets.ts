import { isTestFile } from "../languages/test-files.js";
import { fingerprint } from "../system/text.js";
import { unencryptedFiles } from "../workspace/encryption.js";
import type { Change } from "./change.js";
import type { Gate, Observation, Policy } from "./types.js";

const MOST_IN_A_FILE = 20;

export const secretsGate: Gate = {
  name: "secrets",
  async inspect(change, policy) {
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
    return [...unencrypted, ...(await credentialsIn(change, policy, [...plain, ...(await change.largeFiles())]))];
  },
};

async function credentialsIn(change: Change, { isLenient }: Policy, unread: readonly string[]): Promise<Observation[]> {
  const found: Observation[] = [];
  for (const { file, line, kind, value } of await scan(change, unread)) {
    if (isLenient && (await wasInDeletedFile(change, value))) continue;
    const isTestKey = kind === "private key" && isTestFile(file);
    found.push({
      severity: isLenient && isTestKey ? "warn" : "block",
      rule: "credential",
      file,
      line,
      // Hashed at once, since a subject may be stored. Accepting one credential lets no other through.
      subject: fingerprint(value).slice(0, 8),
      message: `It adds a credential at ${file}:${line} (${kind}).`,
      remedy:
        "Read the value from the environment instead; in a test, use an obvious placeholder." +
        (isLenient
          ? " A commit that holds it keeps it: rewrite that commit, and revoke the value if it was pushed."
          : ""),
    });
  }
  return found;
}

/** A file that has only moved leaks nothing new. */
async function wasInDeletedFile(change: Change, value: string): Promise<boolean> {
  const { before, changes } = await change.diff();
  const deleted = new Set(changes.flatMap(({ path, status }) => (status === "deleted" ? path : [])));
  return deleted.size > 0 && (await before.grep([value])).some((path) => deleted.has(path));
}

/** `value` is the line that holds the credential, or the first of a key. */
async function scan(change: Change, unread: readonly string[]) {
  const { repo, secrets } = change.services;
  const found: { file: string; line: number; kind: string; value: string }[] = [];
  const counts = new Map<string, number>();
  // Each line is judged once the next is known: a key's header alone is no credential.
  let held: { file: string; line: number; text: string } | null = null;
  const scanHeld = (next: string) => {
    const secret = held && secrets.scanLine(held.file, held.text, next);
    if (!held || !secret) return;
    const { file, line, text } = held;
    const value = (/-----\W{0,5}$/.test(text) && next.trim()) || text.trim();
    const last = found.at(-1);
    if (last?.file === file && last.value === value) return;
    counts.set(file, (counts.get(file) ?? 0) + 1);
    if ((counts.get(file) ?? 0) <= MOST_IN_A_FILE) found.push({ file, line, kind: secret.kind, value });
  };
  await repo.addedLines(change.base, await change.without(unread), (file, line, text) => {
    scanHeld(held?.file === file ? text : "");
    held = { file, line, text };
  });
  scanHeld("");
  return found;
}
