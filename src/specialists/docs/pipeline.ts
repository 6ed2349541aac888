import * as z from "zod";
import { baselineAt } from "../../engine/baseline.js";
import { consult } from "../../engine/calls/consult.js";
import { writeRunFile } from "../../engine/files.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import { teamExecStage } from "../../stages/implement/stage.js";
import { UsageError } from "../../system/errors.js";
import { openRepo } from "../../system/git/repo.js";
import { misspelt } from "../../system/nearest.js";
import { fenced, fill, paragraphs, section } from "../../system/template.js";
import { bullets, listed, oneLine, plural } from "../../system/text.js";
import { artifactsOf } from "../artifacts.js";
import { settle } from "../settle.js";
import type { Specialist } from "../specialist.js";
import { inspectDocs } from "./inspect.js";
import { defaultJob, type Input, inputSchema, isPage, JOBS, type Job, pagesOf, sinceOf } from "./jobs.js";
import rules from "./rules.md";
import surveyPrompt from "./survey.md";

const MOST_FAULTS = 40;
const MOST_PATCH_BYTES = 30_000;
const MOST_COMMITS = 100;

const GOALS: Record<Job, { goal: string; how: string }> = {
  init: {
    goal: "Document the project",
    how: "The README says what it is, and how to install, use and test it. An architecture page gives its parts, their files and how data flows. Add the API page if it has a public API or routes.",
  },
  update: {
    goal: "Update the docs to match the code",
    how: "Change only what the changes below made wrong or incomplete.",
  },
  api: {
    goal: "Document the API",
    how: "Give each public export or route a heading, its signature or parameters, what it returns, its errors and a short example.",
  },
  changelog: {
    goal: "Update the changelog",
    how: 'Follow Keep a Changelog: under "## [Unreleased]", say what changed for users, as bullets under ### Added, Changed, Deprecated, Removed, Fixed or Security. Leave released entries as they are.',
  },
};

const resultSchema = z.object({ pages: z.array(z.string()), claims: z.number(), oldFaults: z.array(z.string()) });
const inputOf = (run: Run) => inputSchema.parse(run.state.start.input);
const inspectTip = (run: Run) => inspectDocs(run.services.repo, inputOf(run), run.state.start.base, run.state.tip);

/** Null where there is nothing to describe. A first changelog with no tag describes the whole history. */
async function changesText(run: Run): Promise<string | null> {
  const { repo, secrets } = run.services;
  const { base } = run.state.start;
  const { job, since, required } = inputOf(run);
  const files = (await repo.diff(since, base)).changes.filter(({ path }) => !isPage(path));
  const isFirst = job === "changelog" && since === base && (await repo.at(base).read(required[0] ?? "")) === null;
  if (files.length === 0 && !isFirst) return null;
  const range = isFirst ? base : `${since}..${base}`;
  const log = await repo.git([
    "log",
    "--no-show-signature",
    `-${MOST_COMMITS}`,
    "--format=- %<(120,trunc)%s",
    range,
    "--",
  ]);
  const changed = files.map(({ path, status }) => `${path} (${status})`);
  return secrets.mask(
    paragraphs(
      `The commits (git log ${range}):\n${log.replace(/ +$/gm, "")}`,
      !isFirst && `The files: ${listed(changed, 100)}\n${fenced(await repo.patch(since, base, MOST_PATCH_BYTES))}`,
    ),
  );
}

/** What the worker must know beyond its goal, or null where it would have nothing to do. */
async function briefing(run: Run): Promise<string | null> {
  const { job, wishes } = inputOf(run);
  if (job === "init" || job === "api") return "";
  const changes = await changesText(run);
  if (job === "changelog" || wishes) return changes ?? (wishes ? "" : null);
  if (changes === null) return null;
  const { faults } = await inspectTip(run);
  if (faults.length > 0) return paragraphs(changes, `No longer true:\n${bullets(faults.slice(0, MOST_FAULTS))}`);
  // A worker that rightly changes nothing would be rejected, so a reader goes first.
  const survey = await consult(run, {
    key: "survey",
    role: "specialist",
    purpose: "docs-survey",
    fields: z.object({ upToDate: z.boolean(), stale: z.array(z.string()).optional() }),
    prompt: fill(surveyPrompt, { changes }),
  });
  if (!survey.ok) return changes;
  return survey.value.upToDate ? null : paragraphs(changes, bullets(survey.value.stale ?? []));
}

const surveyStage: Stage = {
  name: "docs-survey",
  async run(run) {
    run.enter("survey");
    const { job, wishes, required, optional } = inputOf(run);
    const background = await briefing(run);
    if (background === null || run.state.plan) return completed();
    await baselineAt(run, run.state.tip);
    const { goal, how } = GOALS[job];
    const task = {
      id: "docs",
      goal: [goal, how, required.length > 0 && `Write ${listed(required)}.`, wishes].filter(Boolean).join("\n"),
      files: [...required, ...optional],
      background,
    };
    run.record({ type: "plan.adopted", plan: { goal, constraints: [rules.trim()], tasks: [task] }, path: "given" });
    return completed();
  },
};

const writeStage: Stage = {
  name: "docs-write",
  run: async (run) => (run.state.plan ? teamExecStage({ workers: 1 }).run(run) : { status: "skipped", artifacts: {} }),
};

function resultText({ pages, claims, oldFaults }: z.infer<typeof resultSchema>, wrote: boolean): string {
  return paragraphs(
    !wrote && "There is nothing to write: no change since the docs were last touched needs describing. Try --since.",
    pages.length > 0 && `Checked ${plural(claims, "name")} (paths, exports and routes) in ${listed(pages)}.`,
    section("Not found, in text from before", bullets(oldFaults.slice(0, MOST_FAULTS))),
  );
}

const checkStage: Stage = {
  name: "docs-check",
  async run(run) {
    run.enter("check the docs");
    let result: z.infer<typeof resultSchema> = { pages: [], claims: 0, oldFaults: [] };
    const wrote = run.state.plan !== null;
    await settle(run, {
      origin: "docs",
      reason: "attempts",
      title: "Correct the docs where they differ from the code",
      async inspect() {
        const { faults, ...found } = await inspectTip(run);
        result = found;
        return wrote && faults.length > 0 ? { detail: bullets(faults.slice(0, MOST_FAULTS)) } : null;
      },
    });
    if (result.oldFaults.length > 0)
      run.raise({
        concern: `Text from before this run has ${plural(result.oldFaults.length, "name")} that gaffer cannot find in the code.`,
        impact: "They may be stale, or belong to other projects.",
        remedy: 'See the list, then: gaffer docs update "what to correct"',
      });
    writeRunFile(run, "docs.md", `# ${oneLine(run.state.start.goal)}\n\n${resultText(result, wrote)}\n`);
    return completed(result);
  },
};

export const specialist: Specialist = {
  async request({ words, flags, root }) {
    const [first = ""] = words;
    const named = JOBS.find((job) => job === first.toLowerCase());
    const meant = !named && words.length === 1 && misspelt(first, JOBS);
    if (meant) throw new UsageError(`docs has no job "${oneLine(first, 40)}".`, `Did you mean "${meant}"?`);
    const repo = await openRepo(root);
    const files = await repo.at(await repo.head()).files();
    const job = named ?? defaultJob(files);
    const pages = pagesOf(job, files);
    const since = await sinceOf(repo, job, pages.required, z.string().optional().parse(flags.since));
    const input: Input = {
      job,
      wishes: words
        .slice(named ? 1 : 0)
        .join(" ")
        .trim(),
      since,
      ...pages,
    };
    return { goal: GOALS[job].goal, input };
  },

  stages: () => [surveyStage, writeStage, checkStage],

  result(state) {
    const result = artifactsOf(state, checkStage.name, resultSchema);
    const { job, since } = inputSchema.parse(state.start.input);
    return result && { fields: { job, since, ...result }, text: resultText(result, state.plan !== null) };
  },
};
