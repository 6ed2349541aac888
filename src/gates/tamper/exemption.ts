import type { TestResult } from "../../checks/result.js";
import { harnessOf, languageOf } from "../../languages/table.js";
import { isNamedAsTest } from "../../languages/test-files.js";
import type { Diff, Snapshot } from "../../system/git/snapshot.js";
import { matcher } from "../../system/paths.js";

/** The tests that the user allowed a task to change. */
export interface Exemption {
  covers(test: TestResult): boolean;
  /** Whether it is one case of a table that such a file held. */
  feeds(test: TestResult): boolean;
  /** It changed such a file, so a count of tests that have no names may fall. */
  isUsed: boolean;
}

interface TestSource {
  path: string;
  text: string;
  canHold?(id: string): boolean;
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const stemOf = (path: string): string => path.replace(/^.*\/|\.\w+$/g, "");

export async function testSources(files: Snapshot, paths: readonly string[]): Promise<TestSource[]> {
  const sources: TestSource[] = [];
  for (const path of paths) {
    const text = (await files.read(path)) ?? "";
    sources.push({ path, text, canHold: await harnessOf(path).canHold?.(path, text, files) });
  }
  return sources;
}

/** A test's name without the case that its runner adds: `TestAdds/zero`, `test_adds[0]`. */
export const titleOf = ({ name }: TestResult): string => (/^(\S+$|\w+\[)/.test(name) && name.split(/[/[(]/)[0]) || name;

/** Whether a test stands in one of these files. Where its runner names no file, that is one that has its name. */
export function standsIn(sources: readonly TestSource[]): (test: TestResult) => boolean {
  const indexed = sources.map((source) => ({ ...source, words: new Set(source.text.match(WORD)) }));
  return (test) => {
    if (test.file !== undefined) return sources.some(({ path }) => path === test.file);
    const title = titleOf(test);
    const isWord = title.match(WORD)?.[0] === title;
    return indexed.some(
      (source) =>
        (isWord ? source.words.has(title) : source.text.includes(title)) && (source.canHold?.(test.id) ?? true),
    );
  };
}

/** `changed` are the listed files that the work changed, each with its old text. */
export function exemptionOf(isListed: (path: string) => boolean, changed: readonly TestSource[]): Exemption {
  const isInChanged = standsIn(changed);
  const tables = changed.filter(({ path }) => !isNamedAsTest(path) && !languageOf(path)?.tests?.inlineStart);
  return {
    isUsed: changed.length > 0,
    covers: (test) => (test.file === undefined ? isInChanged(test) : isListed(test.file)),
    feeds({ id }) {
      const title = id.split(" > ").at(-1) ?? id;
      const words: string[] = (/^\w+[[/](.+)/.exec(title)?.[1] ?? title).match(WORD) ?? [];
      const isNamedAfter = (path: string) =>
        stemOf(path)
          .match(WORD)
          ?.every((word) => words.includes(word));
      const isRow = (text: string) => words.length > 0 && words.every((word) => text.includes(word));
      return tables.some(({ path, text }) => isNamedAfter(path) || isRow(text));
    },
  };
}

export async function exemptionFor(changesTests: readonly string[], { changes, before }: Diff): Promise<Exemption> {
  const isListed = matcher(changesTests);
  return exemptionOf(isListed, await testSources(before, changes.map(({ path }) => path).filter(isListed)));
}
