import { accessSync, constants, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { signInCure } from "../agents/catalog.js";
import { probeAgent, resolveAgent } from "../agents/index.js";
import { missingProgram } from "../checks/exists.js";
import { loadConfig } from "../config/load.js";
import { type AgentSpec, BUILT_IN_AGENTS, type Config, configSchema } from "../config/schema.js";
import { SCHEMA_LINE } from "../config/schema-copy.js";
import { accountOf } from "../hosts/account.js";
import { HOSTS, type HostName, installedHosts, setUpHost } from "../hosts/index.js";
import { looksLikeTests } from "../languages/commands.js";
import { findProjects, firstGuesses } from "../languages/projects/index.js";
import { isProvidedByGaffer } from "../languages/projects/tools.js";
import type { Project } from "../languages/projects/types.js";
import { agentsNamedIn } from "../run/policy/agent-choice.js";
import { costText, countText } from "../run/views/format.js";
import { UsageError } from "../system/errors.js";
import { openRepo } from "../system/git/repo.js";
import type { Repo } from "../system/git/types.js";
import { gafferHome, userConfigDir } from "../system/locations.js";
import { runQuick } from "../system/process/quick.js";
import { gafferPath } from "../system/project-files.js";
import { createSecrets } from "../system/secrets/index.js";
import { plural, unique } from "../system/text.js";
import { openSandbox } from "../workspace/sandbox.js";

/** A `problem` keeps a run from starting or from getting anywhere. */
export type DoctorFinding = { area: string; text: string } & (
  | { level: "ok" }
  | { level: "warning" | "problem"; cure: string }
);
type Fault = Exclude<DoctorFinding["level"], "ok">;

const OLDEST_GIT = [2, 30] as const;

/** Looks at everything that a run depends on. It calls no model, runs no check and changes nothing. */
export async function examine(cwd: string): Promise<DoctorFinding[]> {
  const exam = new Examination();
  const hasGit = await exam.git(cwd);
  const repo = hasGit ? await exam.repo(cwd) : undefined;
  const root = repo?.root ?? cwd;
  const config = await exam.config(root);
  exam.worktrees();
  if (repo && config) await exam.sandbox(repo, config);
  await exam.agents(config ?? configSchema.parse({}));
  if (repo && config) await exam.checks(repo, config);
  for (const host of installedHosts()) exam.host(host);
  const { mask } = await createSecrets(root);
  return exam.findings.map((finding) => ({ ...finding, text: mask(finding.text) }));
}

class Examination {
  readonly findings: DoctorFinding[] = [];

  private ok(area: string, text: string): void {
    this.findings.push({ area, level: "ok", text });
  }

  private fault(area: string, level: Fault, text: string, cure: string): void {
    this.findings.push({ area, level, text, cure });
  }

  /** Whatever a run would be refused for is a finding, with the same cure. */
  private async attempt<T>(area: string, level: Fault, look: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await look();
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      this.fault(area, level, error.problem, error.cure);
      return undefined;
    }
  }

  async git(cwd: string): Promise<boolean> {
    const { stdout } = await runQuick(["git", "--version"], { cwd });
    const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(stdout.toString()) ?? [];
    const cure = `Install git ${OLDEST_GIT.join(".")} or later, and put it on PATH.`;
    if (!version) this.fault("git", "problem", "git was not found.", cure);
    else if ((Number(major) - OLDEST_GIT[0] || Number(minor) - OLDEST_GIT[1]) < 0)
      this.fault("git", "problem", `git ${version} is too old.`, cure);
    else this.ok("git", version);
    return version !== undefined;
  }

  async repo(cwd: string): Promise<Repo | undefined> {
    const repo = await this.attempt("repo", "problem", () => openRepo(cwd));
    if (!repo) return undefined;
    const head = await this.attempt("repo", "problem", () => repo.head());
    const identity = await this.attempt("repo", "problem", () => repo.identity());
    if (head && identity) this.ok("repo", `${repo.root} at ${head.slice(0, 7)}, committing as ${identity}`);
    return repo;
  }

  async config(root: string): Promise<Config | undefined> {
    const config = await this.attempt("config", "problem", () => loadConfig(root));
    if (!config) return undefined;
    const files = [join(userConfigDir(), "config.json"), gafferPath(root, "config.json")].filter(existsSync);
    const { costUsd, tokens, minutes } = config.limits;
    const budget = `A run stops at ${costText(costUsd)}, ${countText(tokens)} tokens or ${minutes} minutes.`;
    const defaults = `the defaults. To change them, begin .gaffer/config.json as ${JSON.stringify(SCHEMA_LINE)}`;
    this.ok("config", `${files.join(" under ") || defaults}\n${budget}`);
    return config;
  }

  worktrees(): void {
    let folder = gafferHome();
    while (!existsSync(folder) && dirname(folder) !== folder) folder = dirname(folder);
    try {
      accessSync(join(folder, "/"), constants.W_OK);
      this.ok("worktrees", gafferHome());
    } catch {
      this.fault("worktrees", "problem", `${folder} cannot be written to.`, "Set GAFFER_HOME to a folder that can.");
    }
  }

  async sandbox(repo: Repo, config: Config): Promise<void> {
    const sandbox = await this.attempt("sandbox", "problem", () => openSandbox(repo, config.sandbox));
    if (!sandbox) return;
    const { warning, hasNetwork, opened } = sandbox;
    if (warning) return this.fault("sandbox", "warning", warning.problem, warning.cure);
    const writable = ["their worktree", "temporary folders", "toolchain caches", ...opened.write].join(", ");
    this.ok(
      "sandbox",
      `Checks and built-in agents can write only to: ${writable}. Your own agents are kept from your checkout.${hasNetwork ? "" : " Checks have no network."}`,
    );
  }

  async agents(config: Config): Promise<void> {
    const main = await this.attempt("agent", "problem", () => resolveAgent(config, undefined));
    const used = agentsNamedIn({ ...config, agent: main?.name });
    const others = [...BUILT_IN_AGENTS, ...Object.keys(config.agents)];
    const exams = unique([...used, ...others]).map(async (name) => {
      const exam = new Examination();
      const agent = await exam.attempt(name, "problem", () => resolveAgent(config, name));
      if (agent) await exam.agent(agent, used.includes(name), name === main?.name);
      // An agent that is neither there nor wanted is no news.
      return agent || used.includes(name) ? exam.findings : [];
    });
    this.findings.push(...(await Promise.all(exams)).flat());
  }

  private async agent(agent: AgentSpec, isUsed: boolean, isDefault: boolean): Promise<void> {
    const { name } = agent;
    const level = isUsed ? "problem" : "warning";
    const probed = await this.attempt(name, level, () => probeAgent(agent));
    if (!probed) return;
    const { isSignedIn, billed, surprise } = await accountOf(agent);
    const role = isDefault ? ", the default agent" : isUsed ? "" : ", not used here";
    const title = `${probed.version ?? `speaks ${agent.protocol}`}${role}`;
    if (isSignedIn === false) {
      this.fault(
        name,
        level,
        `${title}\n${surprise?.problem ?? "It is not signed in."}`,
        surprise?.cure ?? signInCure(agent),
      );
      return;
    }
    const text = `${title}\n${billed ? `It bills ${billed}.` : "gaffer cannot tell whom it bills."}`;
    if (surprise) this.fault(name, "warning", `${text}\n${surprise.problem}`, surprise.cure);
    else this.ok(name, text);
  }

  async checks(repo: Repo, config: Config): Promise<void> {
    const head = await repo.head().catch(() => null);
    if (!head) return;
    const files = repo.at(head);
    const projects = await findProjects(files, repo.root);
    for (const project of projects) this.project(project, repo.root, config);
    const checks = config.checks?.map((command) => ({ command, why: "configured" })) ?? firstGuesses(projects);
    const where = 'in "checks" in .gaffer/config.json';
    const untested = config.checks ? undefined : projects.find(({ language }) => language === "other");
    if (untested) {
      const text = `gaffer knows no command that runs ${untested.why}.`;
      this.fault("checks", checks.length > 0 ? "warning" : "problem", text, `Name your test command ${where}.`);
    } else if (checks.length === 0) {
      const text = `None is ${config.checks ? "configured" : "detected"}, so only a plan's own checks can verify a run.`;
      this.fault("checks", "warning", text, `Name your test command ${where}.`);
    }
    for (const { command, why: source } of checks) {
      // A configured setup may be what installs it.
      const why = config.setup
        ? null
        : await missingProgram(command, { root: repo.root, files, willCreate: () => false });
      const level = config.checks || looksLikeTests(command) ? "problem" : "warning";
      if (why) this.fault("checks", level, `${command} cannot run: ${why}.`, `Install it, or correct it ${where}.`);
      else this.ok("checks", `${command} (${source})`);
    }
  }

  private project(project: Project, root: string, config: Config): void {
    const { language, folder, why, tests, ways, dependencies, lacks } = project;
    if (language === "other" || language === "Make") return;
    const lines = [
      `${language} in ${folder ? `${folder}/` : "the top folder"} (${why}), with ${plural(tests.length, "test file")}`,
    ];
    if (dependencies && config.setup !== undefined) lines.push("Installed by your `setup`.");
    else if (dependencies?.isMet(join(root, folder)))
      lines.push(
        dependencies.isBare
          ? "It declares no dependencies."
          : "Worktrees use the dependencies that you have installed.",
      );
    else if (dependencies)
      lines.push(`Installed in worktrees by ${dependencies.how.command} (${dependencies.how.why}).`);
    const { tool } = dependencies ?? {};
    if (tool && isProvidedByGaffer(tool))
      lines.push(`gaffer uses a copy of its own of ${tool.spec}, from ${tool.from}.`);
    const others = config.checks
      ? []
      : unique(ways.slice(1).map((way) => way.map(({ command }) => command).join(", ")));
    if (others.length > 0) lines.push(`If its tests do not run as below, gaffer tries: ${others.join("; ")}`);
    if (lacks) this.fault("project", "warning", [...lines, lacks.problem].join("\n"), `${lacks.cure}.`);
    else this.ok("project", lines.join("\n"));
  }

  host(name: HostName): void {
    const { title } = HOSTS[name];
    // One who does without the stop hook is not told to add it.
    const without = setUpHost(name, { dryRun: true, stopHook: false });
    const stopHook = without.some(({ changes }) => changes.some(({ action }) => action === "remove"));
    const isSetUp = without.some(({ changes }) => changes.some(({ action }) => action !== "add" && action !== "keep"));
    const isHookLeftOut = isSetUp && !stopHook;
    const files = isHookLeftOut ? without : setUpHost(name, { dryRun: true });
    const changes = files.flatMap((file) => file.changes);
    const actions = changes.map(({ action }) => action);
    const own = unique(changes.filter(({ action }) => action === "keep").map(({ what }) => what));
    const unreadable = files.find(({ problem }) => problem);
    const cure = `gaffer setup --${name}${isHookLeftOut ? " --no-stop-hook" : ""}`;
    if (unreadable)
      this.fault("hosts", "warning", `${unreadable.path}: ${unreadable.problem}.`, `Correct that, and run: ${cure}`);
    else if (actions.includes("update"))
      this.fault("hosts", "warning", `${title} is set up for another copy of gaffer or of Node.`, `Run: ${cure}`);
    else if (actions.includes("add"))
      this.fault(
        "hosts",
        "warning",
        `${title} is not ${actions.includes("unchanged") ? "fully " : ""}set up.`,
        `If you want it: ${cure}`,
      );
    else {
      const hook = isHookLeftOut ? ` It has no stop hook of gaffer's, which \`gaffer setup --${name}\` would add.` : "";
      this.ok("hosts", `${title} is set up${own.length > 0 ? `, with your own ${own.join(", ")}` : ""}.${hook}`);
    }
  }
}
