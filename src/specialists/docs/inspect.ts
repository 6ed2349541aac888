// The guardrail: what the branch's docs get wrong.
import type { Snapshot } from "../../system/git/snapshot.js";
import type { Repo } from "../../system/git/types.js";
import { listed, unique } from "../../system/text.js";
import { changelogFaults } from "./check/changelog.js";
import { Codebase } from "./check/codebase.js";
import { checkPages } from "./check/index.js";
import { type Input, isChangelog, isPage } from "./jobs.js";

const MOST_PAGES = 300;

export interface Inspection {
  pages: string[];
  claims: number;
  /** This run's to mend. */
  faults: string[];
  /** Wrong already before the changes in question. */
  oldFaults: string[];
}

async function read(files: Snapshot, paths: readonly string[]): Promise<Map<string, string>> {
  const pages = new Map<string, string>();
  for (const path of paths) {
    const text = await files.read(path);
    if (text !== null) pages.set(path, text);
  }
  return pages;
}

export async function inspectDocs(repo: Repo, input: Input, base: string, tip: string): Promise<Inspection> {
  const { job, required, since } = input;
  const [now, then] = [new Codebase(repo.at(tip)), new Codebase(repo.at(since))];
  const changed = (await repo.diff(base, tip)).changes.map(({ path }) => path);
  const all = job === "update" ? (await now.snapshot.files()).filter((path) => isPage(path) && !isChangelog(path)) : [];
  const nearest = all.sort((a, b) => a.split("/").length - b.split("/").length).slice(0, MOST_PAGES);
  const pages = await read(now.snapshot, unique([...required, ...changed.filter(isPage), ...nearest]));
  const faultsIn = async (texts: Map<string, string>, code: Codebase) =>
    new Set((await checkPages(texts, code)).flatMap(({ faults }) => faults));

  const checks = await checkPages(pages, now);
  // A changelog rightly names what has just been removed.
  const logs = new Map([...pages].filter(([page]) => isChangelog(page)));
  const neverThere = await faultsIn(logs, then);
  const wrong = checks.flatMap(({ page, faults }) =>
    faults.filter((fault) => !logs.has(page) || neverThere.has(fault)),
  );
  const faulty = checks.filter(({ faults }) => faults.length > 0).map(({ page }) => page);
  const old = await faultsIn(await read(then.snapshot, faulty), then);
  const oldInLogs = await faultsIn(await read(repo.at(base), [...logs.keys()]), then);

  const code = changed.filter((path) => !isPage(path));
  const [log = ""] = required;
  const format =
    job === "changelog" ? changelogFaults((await repo.at(base).read(log)) ?? "", pages.get(log) ?? "") : [];
  return {
    pages: [...pages.keys()],
    claims: checks.reduce((sum, { claims }) => sum + claims, 0),
    faults: [
      ...(code.length > 0 ? [`Only docs may change. Restore ${listed(code, 20)} as in commit ${base}.`] : []),
      ...required.filter((page) => !pages.get(page)?.trim()).map((page) => `${page} is missing or empty.`),
      ...format.map((fault) => `${log}: ${fault}`),
      ...wrong.filter((fault) => !old.has(fault) && !oldInLogs.has(fault)),
    ],
    oldFaults: wrong.filter((fault) => old.has(fault) && !oldInLogs.has(fault)),
  };
}
