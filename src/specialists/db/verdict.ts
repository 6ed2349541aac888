import { tmpdir } from "node:os";
import * as z from "zod";
import type { Run } from "../../engine/run.js";
import type { RunState } from "../../run/state.js";
import type { Result } from "../../stages/pipeline.js";
import { bullets, oneLine } from "../../system/text.js";
import { DIALECTS } from "./dialect.js";
import { openPostgres } from "./engines/postgres.js";
import { openSqlite } from "./engines/sqlite.js";
import {
  findingText,
  type Judgement,
  judgementSchema,
  type MigrationFinding,
  standing,
  verdictOf,
} from "./findings.js";
import { type Court, judgeMigration } from "./judge.js";
import type { Migration } from "./migrations.js";
import { transcribe } from "./programs.js";

const LONGEST_PROOF_SECONDS = 300;
const MOST_FINDINGS = 100;

const inputSchema = z.object({
  check: z.string().optional(),
  dir: z.string().optional(),
  dialect: z.enum(DIALECTS).optional(),
  allowDataLoss: z.boolean(),
});
export type Input = z.infer<typeof inputSchema>;
export const inputOf = (state: RunState): Input => inputSchema.parse(state.start.input);

const judgementsSchema = z.array(judgementSchema);
const stepOf = ({ tip }: RunState) => `db:${tip}`;

export const lossKey = (loss: string): string => `data-loss:${loss}`;

export function judge({ state, services, signal }: Run, migration: Migration): Promise<Judgement> {
  const seconds = Math.min(state.limits.checkSeconds, LONGEST_PROOF_SECONDS);
  const options = { seconds, signal, registry: services.files.processes, sandbox: services.sandbox.forCheck(tmpdir()) };
  const court: Court = {
    files: services.repo.at(state.tip),
    dialect: inputOf(state).dialect,
    open: (dialect, scripts) =>
      dialect === "sqlite" ? openSqlite(options) : openPostgres(scripts, services.repo.root, options),
    transcribe: (programs) => transcribe(programs, services.repo.root, options),
  };
  return judgeMigration(migration, court);
}

/** Judges the branch's tip once, and gives the findings that stand. */
export async function judgeTip(run: Run, work: () => Promise<Judgement[]>): Promise<MigrationFinding[]> {
  run.enter("prove");
  const judgements = await run.step(stepOf(run.state), judgementsSchema, async () =>
    (await work()).map((judgement) => ({
      ...judgement,
      findings: judgement.findings.map((finding) => ({
        ...finding,
        message: run.services.secrets.mask(finding.message),
      })),
    })),
  );
  return findingsOf(run.state, judgements);
}

function findingsOf(state: RunState, judgements: readonly Judgement[]): MigrationFinding[] {
  const { allowDataLoss } = inputOf(state);
  return standing(judgements, (loss) => allowDataLoss || state.approvals.has(lossKey(loss))).slice(0, MOST_FINDINGS);
}

export function raiseWarnings(run: Run, findings: readonly MigrationFinding[]): void {
  for (const { level, at, message } of findings)
    if (level === "WARN") run.raise({ concern: oneLine(`${at}: ${message}`, 1200) });
}

export function resultOf(state: RunState): Result | null {
  const judgements = judgementsSchema.safeParse(state.steps.get(stepOf(state))).data;
  if (!judgements) return null;
  const findings = findingsOf(state, judgements);
  const verdict = verdictOf(findings);
  const headings = judgements.map(({ migration, layout, provedOn }) =>
    oneLine(`${migration} (${layout}): ${provedOn ? `up, down, up proved on ${provedOn}` : "not proved"}`, 400),
  );
  const texts = findings.map(findingText);
  return {
    fields: {
      verdict,
      findings: texts,
      migrations: judgements.map(({ migration, layout, provedOn }) => ({ path: migration, layout, provedOn })),
    },
    text: [`${verdict}  ${headings.join("\n      ")}`, bullets(texts)].join("\n").trim(),
  };
}
