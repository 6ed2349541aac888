import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import type { Breaking } from "../../gates/types.js";
import { gateReply } from "../../run/keywords.js";
import { type Rfc, rfcMarkdown } from "../../run/views/rfc.js";
import { withLock } from "../../system/process/lock.js";
import { ensureGafferDir, writeWhole } from "../../system/project-files.js";
import { bullets, fingerprint, printable, slug } from "../../system/text.js";

const STATUS = { approve: "Approved", reject: "Rejected", defer: "Deferred" } as const;
const filedSchema = z.object({ number: z.string(), name: z.string(), date: z.string() });

/** The RFC gate. Returns null once the changes are approved, or else what the planner must do instead. */
export async function rfcGate(run: Run, occasion: string, proposed: readonly Breaking[]): Promise<string | null> {
  const items = proposed.filter(({ key }) => !run.state.approvals.has(key));
  if (items.length === 0) return null;
  const { goal, base, options } = run.state.start;
  const keys = items.map((item) => item.key);
  const key = `rfc:${occasion}:${fingerprint(keys.join("\n"))}`;
  const folder = ensureGafferDir(run.services.repo.root, "rfc");
  const { number, name, date } = await run.step(key, filedSchema, () => reserveFile(folder, goal, `${run.id} ${key}`));
  const author = await run.services.repo.identity();
  const write = (status: Rfc["status"]) =>
    writeWhole(
      join(folder, name),
      run.services.secrets.mask(rfcMarkdown({ number, goal, date, author, status, run: run.id, base, items })),
    );

  write("Proposed");
  const changes = printable(bullets(items.map(({ what }) => what)));
  const text = `This is a breaking change:\n${changes}\nThe RFC is in .gaffer/rfc/${name}. Approve goes on, reject revises the plan, defer plans a non-breaking alternative.`;
  const reply = options.allowBreaking ? "approve" : run.ask(key, { kind: "rfc", text, options: Object.keys(STATUS) });
  const verdict = gateReply(reply) ?? "reject";
  write(STATUS[verdict]);
  run.decide(
    `${STATUS[verdict]} ${name}`,
    options.allowBreaking ? "--allow-breaking was given." : `The user said: ${reply}`,
  );
  if (verdict === "approve") {
    run.record({ type: "approval.given", keys });
    return null;
  }
  const instead =
    verdict === "defer"
      ? "Plan an alternative that breaks nothing: add the new beside the old, and keep the old working."
      : "Reach the goal without them.";
  return `The user said "${reply}" to these breaking changes:\n${changes}\n${instead}`;
}

/** The file holds the name of its claimant until the RFC is written, so that a restart takes the same number. */
function reserveFile(folder: string, goal: string, claimant: string): Promise<z.infer<typeof filedSchema>> {
  return withLock(join(folder, "..", "rfc.lock"), () => {
    const names = readdirSync(folder).filter((name) => /^RFC-\d+.*\.md$/.test(name));
    const numberOf = (name: string) => Number.parseInt(name.slice("RFC-".length), 10);
    const own = names.find((name) => readFileSync(join(folder, name), "utf8") === claimant);
    const number = String(own ? numberOf(own) : Math.max(0, ...names.map(numberOf)) + 1).padStart(3, "0");
    const name = `RFC-${number}-${slug(goal)}.md`;
    writeWhole(join(folder, name), claimant, { durable: false });
    return { number, name, date: new Date().toISOString().slice(0, 10) };
  });
}
