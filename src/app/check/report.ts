// A change's report: the one that is kept, or else a new one. Only the second loads the verifier.

import { join } from "node:path";
import { stampOf, statOf, textOf } from "../../system/files.js";
import type { Repo } from "../../system/git/types.js";
import { writeWhole } from "../../system/project-files.js";
import { fingerprint } from "../../system/text.js";
import { stampOfIgnored } from "../../workspace/ignored-files.js";
import type { Sides } from "./sides.js";
import { stampOfMachine, storeOf } from "./store.js";
import type { CheckOptions, CheckReport } from "./types.js";

export async function checkSides(
  repo: Repo,
  sides: Sides,
  options: CheckOptions,
  stamp = () => stampOfIgnored(repo.root),
): Promise<CheckReport> {
  const { base, tree, tip, unseen = [] } = sides;
  const about = { base: base.commit, baseName: base.name, tree };
  const [baseTree, ignored] = await Promise.all([repo.treeOf(base.commit), stamp()]);
  if (tree === baseTree && !tip && unseen.length === 0)
    return { verdict: "PASS", ...about, files: 0, findings: [], checks: [], notes: [] };

  const { checks, changesTests, config } = options;
  const accept = options.accept?.map((id) => id.trim());
  const folder = join(storeOf(repo.root), stampOfMachine());
  const subject = [baseTree, tree, ignored, unseen, tip && [base.commit, tip], base.doubt];
  const question = [subject, checks, changesTests, accept, config, config && stampOf(statOf(config))];
  const file = join(folder, `report-${fingerprint(JSON.stringify(question))}.json`);
  const known = options.fresh ? null : keptReport(file);
  if (known) return { ...known, ...about };

  const { verifyChange } = await import("./verify-change.js");
  const { isLasting, ...found } = await verifyChange(repo, sides, folder, { ...options, accept });
  const report = { ...about, ...found };
  if (isLasting) keepReport(file, report);
  return report;
}

// A hash stands in for a schema, whose library takes longer to load than all the rest. Only this build reads the file.
function keepReport(file: string, report: CheckReport): void {
  const text = JSON.stringify(report);
  writeWhole(file, `${fingerprint(text)}\n${text}`, { durable: false });
}

function keptReport(file: string): CheckReport | null {
  const [hash, text = ""] = textOf(file)?.split("\n") ?? [];
  return hash === fingerprint(text) ? JSON.parse(text) : null;
}
