import { realpathSync } from "node:fs";
import { relative } from "node:path";
import * as z from "zod";
import { consult } from "../../engine/calls/consult.js";
import { writeRunFile } from "../../engine/files.js";
import { blocked } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import type { Run } from "../../engine/run.js";
import type { Library } from "../../languages/library.js";
import { termsOf } from "../../packs/terms.js";
import { UsageError } from "../../system/errors.js";
import { nearest } from "../../system/nearest.js";
import { normalisePath } from "../../system/paths.js";
import { fenced, fill, paragraphs, section } from "../../system/template.js";
import { bullets, listed, oneLine, unique } from "../../system/text.js";
import { artifactsOf } from "../artifacts.js";
import { askUntilSound } from "../rounds.js";
import type { Specialist } from "../specialist.js";
import choosePrompt from "./choose.md";
import { COPIES, filesToCopy, furnish, leads } from "./copies.js";
import { findLibraries, librariesIn, libraryNamed } from "./installed.js";
import localPrompt from "./local.md";
import { type Answer, answerSchema, judgeLocal, judgeWeb, localFields, webFields } from "./sources.js";
import webPrompt from "./web.md";

const ROUNDS = 2;
const NO_ANSWER = "No answer came with a source that holds";

const inputSchema = z.object({ package: z.string().optional(), web: z.boolean().default(true), folder: z.string() });
const packageSchema = z.object({ ecosystem: z.string(), name: z.string(), version: z.string(), location: z.string() });
const resultSchema = answerSchema.extend({ package: packageSchema.nullable() });
const inputOf = (run: Run) => inputSchema.parse(run.state.start.input);

/** By the flag or the question. Where the question names none or several, an agent picks among the real ones. */
async function chooseLibrary(run: Run): Promise<Library | undefined> {
  const { repo } = run.services;
  const { goal: question } = run.state.start;
  const { package: name, folder } = inputOf(run);
  const libraries = await findLibraries(repo.root, folder, await repo.at(run.state.tip).files());
  if (name !== undefined) {
    const library = libraryNamed(libraries, name);
    if (library) return library;
    const meant = nearest(name, unique(libraries.map((other) => other.name)));
    throw new UsageError(
      `This project has no library called "${oneLine(name, 80)}".`,
      meant ? `Did you mean "${meant}"?` : "Install it, or leave out --package.",
    );
  }
  const named = librariesIn(libraries, question);
  const choices = named.length > 0 ? named : libraries.filter(({ isDirect }) => isDirect);
  if (named.length === 1 || choices.length === 0) return named[0];
  const names = choices.map((library) => library.name);
  const picked = await consult(run, {
    key: "library",
    role: "specialist",
    purpose: "lookup-package",
    fields: z.object({ package: z.string().optional() }),
    prompt: fill(choosePrompt, { question, libraries: listed(names, 400) }),
  });
  return (picked.ok && picked.value.package && libraryNamed(libraries, picked.value.package)) || named[0];
}

/** The answer, or what the installed files lack. */
async function askInstalled(run: Run, library: Library, installed: NonNullable<Library["installed"]>) {
  const { goal: question } = run.state.start;
  const title = `${library.name} ${installed.version}`;
  const words = unique(question.slice(0, 2000).match(/[A-Za-z_]\w{2,}/g) ?? []).filter(
    (word) => termsOf(word).length > 0 && ![library.name, ...library.aliases].includes(word),
  );
  const copies = filesToCopy(installed.files(), words);
  if (copies.size === 0) return `${title} is installed without its sources (${library.cure} gets them).`;
  return askUntilSound<Answer | string>(run, {
    key: "installed",
    cap: ROUNDS,
    failure: NO_ANSWER,
    async attempt(key, feedback) {
      const places = section("Where to start", bullets(leads(copies, words)));
      const reply = await consult(run, {
        key,
        role: "specialist",
        purpose: "lookup",
        fields: localFields,
        prompt: fill(localPrompt, { library: title, folder: COPIES, question, leads: places, feedback }),
        furnish: (folder) => furnish(copies, folder),
      });
      if (!reply.ok) return { faults: [reply.problem] };
      const { missing, sources } = reply.value;
      return missing?.trim() && !sources?.length ? { value: missing } : judgeLocal(reply.value, copies, title);
    },
  });
}

async function askWeb(run: Run, library: Library | undefined, missing: string): Promise<Answer> {
  if (!inputOf(run).web)
    throw blocked("attempts", `No source, so no answer: ${oneLine(missing, 600)}\nLeave out --no-web to search.`);
  run.enter("search the web");
  const version = library?.installed?.version ?? null;
  const subject = library ? `${library.name} ${version}` : "a library or language that this project uses";
  const answer = await askUntilSound<Answer>(run, {
    key: "web",
    cap: ROUNDS,
    failure: NO_ANSWER,
    async attempt(key, feedback) {
      const reply = await consult(run, {
        key,
        role: "specialist",
        purpose: "lookup-web",
        fields: webFields,
        webSearch: true,
        prompt: fill(webPrompt, { library: subject, question: run.state.start.goal, missing, feedback }),
      });
      return reply.ok ? judgeWeb(reply.value, version) : { faults: [reply.problem] };
    },
  });
  run.raise({
    concern: `The answer comes from the agent's web search. ${oneLine(missing, 300)}`,
    impact: "gaffer has not read those pages.",
    remedy: "Open the sources before you rely on it.",
  });
  return answer;
}

function answerText({ package: found, answer, signature, example, notes = [], sources }: z.infer<typeof resultSchema>) {
  const cited = sources.map((source) =>
    "url" in source
      ? `${oneLine(source.url, 600)} (version ${oneLine(source.version)}, not checked)`
      : `${source.file}:${source.line}  ${oneLine(source.quote)}`,
  );
  return paragraphs(
    found && `${found.name} ${found.version} (${found.ecosystem}), in ${found.location}`,
    answer,
    signature && section("Signature", fenced(signature)),
    example && section("Example (not run)", fenced(example)),
    section("Notes", bullets(notes)),
    section("Sources", bullets(cited)),
  );
}

const lookupStage: Stage = {
  name: "lookup",
  async run(run) {
    run.enter("find the library");
    const library = await chooseLibrary(run);
    if (library && !library.installed)
      throw new UsageError(`The project names ${library.name}, but it is not installed.`, `Run: ${library.cure}`);
    run.enter("read the library");
    const local = library?.installed
      ? await askInstalled(run, library, library.installed)
      : "The question is about no installed library; if it is, name that with --package.";
    const answer = typeof local === "string" ? await askWeb(run, library, local) : local;
    const result = resultSchema.parse({ ...answer, package: library ? { ...library, ...library.installed } : null });
    writeRunFile(run, "lookup.md", `# ${oneLine(run.state.start.goal)}\n\n${answerText(result)}\n`);
    return completed(result);
  },
};

export const specialist: Specialist = {
  request({ words, flags, cwd, root }) {
    const goal = words.join(" ");
    if (goal.trim() === "") throw new UsageError("The question is empty.", 'Ask one: gaffer lookup "zod.partial"');
    const folder = normalisePath(relative(realpathSync.native(root), realpathSync.native(cwd)));
    return { goal, input: inputSchema.parse({ ...flags, folder }), readOnly: true };
  },

  stages: () => [lookupStage],

  result(state) {
    const result = artifactsOf(state, lookupStage.name, resultSchema);
    return result && { fields: result, text: answerText(result) };
  },
};
