export interface FileVersions {
  path: string;
  /** Empty where the file is absent. */
  before: string;
  after: string;
}

/** Something that a file says. Two facts with the same key are the same. */
export interface Fact {
  key: string;
  label: string;
}

/** Code without what a formatter may change. */
export const unformatted = (code: string): string =>
  code
    .replace(/['`]/g, '"')
    .replace(/[\s;]+/g, "")
    .replace(/,(?=[)\]}]|$)/g, "");

/** The facts that each file lost and gained, leaving out those that only moved to another file. */
export async function changedFacts<F extends Fact>(
  versions: readonly FileVersions[],
  factsOf: (path: string, text: string) => Promise<F[] | null>,
  makeWay: () => Promise<void>,
): Promise<{ path: string; lost: F[]; gained: F[] }[]> {
  const files: { path: string; before: F[]; after: F[] }[] = [];
  for (const { path, ...texts } of versions) {
    await makeWay();
    const before = texts.before ? await factsOf(path, texts.before) : [];
    const after = texts.after ? await factsOf(path, texts.after) : [];
    if (before && after) files.push({ path, before, after });
  }
  const without = (facts: F[], others: F[]) => {
    const counts = new Map<string, number>();
    for (const { key } of others) counts.set(key, (counts.get(key) ?? 0) + 1);
    return facts.filter(({ key }) => (counts.set(key, (counts.get(key) ?? 0) - 1).get(key) ?? 0) < 0);
  };
  const changes = files.map(({ path, before, after }) => ({
    path,
    lost: without(before, after),
    gained: without(after, before),
  }));
  const [lost, gained] = [changes.flatMap((file) => file.lost), changes.flatMap((file) => file.gained)];
  return changes.map((file) => ({
    path: file.path,
    lost: without(file.lost, gained),
    gained: without(file.gained, lost),
  }));
}
