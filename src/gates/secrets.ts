import { isTestFile } from "../languages/test-files.js";
import { Git } from "../system/git/command.js";
import { snapshotCommit } from "../system/git/commits.js";
import { fingerprint } from "../system/text.js";
import { unencryptedFiles } from "../workspace/encryption.js";
import { Change } from "./change.js";
import type { Gate, Observation, Policy } from "./types.js";

const MOST_IN_A_FILE = 20;

/** A commit, and the trees before and after it. */
type Step = Record<"id" | "before" | "after", string>;

interface Credential {
  path: string;
  file: string;
  line: number;
  kind: string;
  /** The line that holds it, or the first of a key. */
  value: string;
}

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

/** The commits from the base to `tip` would be pushed with all that they add, even if the candidate has none of it. */
export const historyGate = (tip: string): Gate => ({
  name: "secrets",
  async inspect(change, policy) {
    const own = await commitsTo(change, tip);
    if (own.length === 0) return [];
    const all = await asOneChange(change, own);
    const secrets = await scan(all, await all.largeFiles(), (path) => path.replace(/^\w+\//, ""));
    const age = ({ path }: Credential) => own.findIndex(({ id }) => path.startsWith(`${id}/`));
    const { before, after } = await change.diff();
    const seen = new Set<string>();
    const found: Observation[] = [];
    for (const secret of secrets.sort((a, b) => age(a) - age(b))) {
      const { path, file, line, kind, value } = secret;
      if (seen.has(value)) continue;
      seen.add(value);
      // One that is still there is the other gate's, and one that the base has is no news.
      if ((await after.grep([value])).length > 0 || (await before.grep([value])).length > 0) continue;
      found.push({
        ...aboutCredential(secret, policy),
        message: `Commit ${path.slice(0, 7)} adds a credential at ${file}:${line} (${kind}). That line is gone now, but the commit still holds it.`,
        remedy: "Rewrite that commit, and revoke the value if it was pushed.",
      });
    }
    return found;
  },
});

/** Those with one parent, the oldest first. One that has the candidate's tree adds nothing that the candidate lacks. */
async function commitsTo({ services: { repo }, base, candidate }: Change, tip: string): Promise<Step[]> {
  const flags = ["--boundary", "--topo-order", "--reverse", "--format=%m %H %T %P"];
  const rows = [
    ...(await repo.git(["rev-list", ...flags, tip, `^${base}`, "--"])).matchAll(/^(\W) (\w+) (\w+) ?(.*)/gm),
  ];
  const trees = new Map(rows.map(([, , id, tree]) => [id, tree]));
  const last = await repo.treeOf(candidate);
  return rows.flatMap(([, mark, id = "", after = "", parents]) => {
    const before = trees.get(parents);
    return mark !== "-" && before && after !== last ? { id, before, after } : [];
  });
}

/** It has a folder for each commit, named after it, so that one diff reads any number of them. */
async function asOneChange({ services }: Change, steps: readonly Step[]): Promise<Change> {
  const git = new Git(services.repo.root);
  const side = async (which: "before" | "after") => {
    const input = steps.map((step) => `040000 tree ${step[which]}\t${step.id}\n`).join("");
    return snapshotCommit(git, await git.text(["mktree"], { input }), []);
  };
  return new Change(services, await side("before"), await side("after"));
}

const aboutCredential = ({ file, kind, value }: Credential, { unplanned }: Policy) =>
  ({
    severity: unplanned && kind === "private key" && isTestFile(file) ? "warn" : "block",
    rule: "credential",
    file,
    // Hashed at once, since a subject may be stored. Accepting one credential lets no other through.
    subject: fingerprint(value).slice(0, 8),
  }) as const;

async function credentialsIn(change: Change, policy: Policy, unread: readonly string[]): Promise<Observation[]> {
  const found: Observation[] = [];
  for (const secret of await scan(change, unread)) {
    const { file, line, kind, value } = secret;
    if (policy.unplanned && (await wasInDeletedFile(change, value))) continue;
    found.push({
      ...aboutCredential(secret, policy),
      line,
      message: `It adds a credential at ${file}:${line} (${kind}).`,
      remedy:
        "Read the value from the environment instead; in a test, use an obvious placeholder." +
        (policy.unplanned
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

/** `fileAt` gives the name in the repo of a path in the diff. */
async function scan(change: Change, unread: readonly string[], fileAt = (path: string) => path) {
  const { repo, secrets } = change.services;
  const found: Credential[] = [];
  const counts = new Map<string, number>();
  // Each line is judged once the next is known: a key's header alone is no credential.
  let held: { path: string; line: number; text: string } | null = null;
  const scanHeld = (next: string) => {
    const secret = held && secrets.scanLine(fileAt(held.path), held.text, next);
    if (!held || !secret) return;
    const { path, line, text } = held;
    const value = (/-----\W{0,5}$/.test(text) && next.trim()) || text.trim();
    const last = found.at(-1);
    if (last?.path === path && last.value === value) return;
    const count = (counts.get(path) ?? 0) + 1;
    counts.set(path, count);
    if (count <= MOST_IN_A_FILE) found.push({ path, file: fileAt(path), line, kind: secret.kind, value });
  };
  await repo.addedLines(change.base, await change.without(unread), (path, line, text) => {
    scanHeld(held?.path === path ? text : "");
    held = { path, line, text };
  });
  scanHeld("");
  return found;
}
