import { posix } from "node:path";
import { isInterpreter, unwrapped } from "../../../languages/commands.js";
import { scriptsAt, setUpNamedIn } from "../../../languages/config-files.js";
import type { ScriptCall, Scripts } from "../../../languages/harness/types.js";
import { MAKEFILES, parseMakefile } from "../../../languages/projects/makefile.js";
import { anyOf, gathered, harnessOf, SCRIPTS } from "../../../languages/table.js";
import { isInProductFolder, isTestFile } from "../../../languages/test-files.js";
import { folderOf, foldersAbove, inFolder, namesWithin } from "../../../system/folders.js";
import { simpleCommands } from "../../../system/shell/parse.js";
import { unique } from "../../../system/text.js";
import type { HarnessTrees } from "./trees.js";

const SHELL = /^(sh|bash|zsh|dash|source|\.)$/;
const isLoadingOption = anyOf(
  ({ harness }) => harness?.loadingOptions,
  /^(?!e?grep|rg)\S+ --(require|import|(experimental-)?loader|config(-file)?|rcfile|setup\w*|(test-)?reporter|ignore-path)$/,
);
const isModuleOption = anyOf(({ harness }) => harness?.moduleOptions);
const isLauncher = anyOf(({ harness }) => harness?.launchers);
const isNamedAsSetUp = anyOf(({ harness }) => harness?.setUpNames, /config|setup|lint|reporter|preset/i);
const OPTIONS_VARIABLES = gathered(({ harness }) => harness?.optionsVariable);
// A file comes before a folder of the same name.
const ENDINGS = ["", ...gathered(({ harness }) => harness?.endings)].sort(
  (a, b) => Number(a.startsWith("/")) - Number(b.startsWith("/")),
);
const TOOLING =
  /(^|\/)(\.?(scripts?|tools?|tooling|ci|tasks|hack|build|config|github)|dev)\/|(^|[/_.-])(tests?|checks?|verify|lint|validate|smoke|build|runtests|ci)([_.-][^/]*)?$/i;
const JUDGING_NAME = /(^|[_.-])(tests?|checks?|verify|lint|validate|smoke|runtests|ci)([_.-]|$)/i;

/** The programs that a script starts, each as its words from its name on. Setting one's options counts as a start. */
const startedBy = (script: string): { words: string[]; folder: string }[] =>
  simpleCommands(script).flatMap(({ program, args, assigns, folder }) => {
    const byVariable = OPTIONS_VARIABLES.flatMap(({ assignment, program: reader }) =>
      [...assigns, ...args]
        .flatMap((word) => assignment.exec(word)?.[1] ?? [])
        .map((text) => [reader, ...text.split(/\s+/)]),
    );
    const outer = unwrapped([program, ...args]);
    const own = isLauncher(outer.slice(0, 2).join(" ")) ? unwrapped(outer.slice(2)) : outer;
    return [...byVariable, own].flatMap((words) => (words.length > 0 ? { words, folder } : []));
  });

/** Everything that the checks call on their way to the runners. */
export class CheckDependencies {
  /** Scripts, settings and set-up files. */
  readonly files = new Set<string>();
  /** For each manifest, the scripts that must be as they were. */
  readonly scripts = new Map<string, Set<string>>();
  /** For each Makefile, the rules that are new and that a check needs. */
  readonly newRules = new Map<string, string[]>();
  /** Every command, with the folder that it runs in and whether only a new script leads to it. */
  readonly commands: { words: string[]; folder: string; isNew: boolean }[] = [];
  /** The files that a task is about. One of its own checks that runs such a script is trying it out. */
  subjects: ReadonlySet<string> = new Set();
  /** The subjects that a check runs. */
  readonly tried = new Set<string>();
  readonly #seen = new Set<string>();

  constructor(private readonly trees: HarnessTrees) {}

  #isFirst(...key: unknown[]): boolean {
    const text = key.join("\0");
    return !this.#seen.has(text) && Boolean(this.#seen.add(text));
  }

  /** Takes in a file, and the links on the way to it. */
  #add(path: string): void {
    for (const name of [...this.trees.links.follow(path).hops, this.trees.real(path)]) this.files.add(name);
  }

  /** The folders that commands run in. */
  folders = (): string[] => unique(this.commands.map(({ folder }) => folder));

  #find(word: string, folders: string[], endings = [""]): string | undefined {
    const path = word.replaceAll("\\", "/").replace(/^.*[$)}][\w{}]*\//, "");
    const candidates = folders.flatMap((folder) => endings.map((ending) => posix.join(folder, path + ending)));
    return [...candidates, ...candidates.map((file) => harnessOf(file).sourceOf?.(file) ?? file)].find(this.trees.has);
  }

  /** Whether only new scripts start a tool. */
  isNewTool(tool: RegExp): boolean {
    const starts = this.commands.filter(({ words }) => tool.test(words.join(" ")));
    return starts.length > 0 && starts.every(({ isNew }) => isNew);
  }

  async follow(script: string, start: string, isNew: boolean, home = start): Promise<void> {
    for (const { words, folder: moved } of startedBy(script)) {
      // A place that the script works out, as in `cd "$(dirname "$0")/.."`, is taken to be where it started.
      const place = moved.replace(/^.*\$/s, ".");
      const folder = place === "." ? start : this.trees.real(posix.join(start, place));
      const [first = "", ...rest] = words;
      const program = posix.basename(first).replace(/\.(exe|cmd)$/, "");
      this.commands.push({ words, folder, isNew });
      if (/^g?make$/.test(program)) await this.#make(rest, folder, isNew);
      else if (SHELL.test(program) && /^-\w*c$/.test(rest[0] ?? "")) await this.follow(rest[1] ?? "", folder, isNew);
      else {
        for (const kind of SCRIPTS) await this.#packageScripts(kind, kind.calledBy(program, words), folder, isNew);
        await this.#program(program, words, [folder, home], isNew);
      }
    }
  }

  async #program(program: string, words: string[], folders: string[], isNew: boolean): Promise<void> {
    const [first = "", ...rest] = words.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/s, 2) : [word]));
    const isShell = SHELL.test(program);
    const interprets = isShell || isInterpreter(program);
    let main = interprets ? undefined : first.includes("/") ? this.#find(first, folders) : undefined;
    for (const [index, word] of rest.entries()) {
      const option = rest[index - 1] ?? "";
      const isModule = isModuleOption(`${program} ${option}`);
      const file = this.#find(isModule ? word.replaceAll(".", "/") : word, folders, ENDINGS);
      if (!file || word.startsWith("-")) continue;
      // A new file that has the runner's name is not what `python -m pytest` meant.
      if (isModule && this.trees.isNew(file) && !word.includes(".")) continue;
      if (isLoadingOption(`${program} ${option}`)) await this.load(file);
      else if (interprets && !/^(--check|-c|-n)$/.test(option)) main ??= file;
      if (main && interprets) break;
    }
    if (!main) return;
    const text = await this.trees.inHarness(main);
    const isShellScript = isShell || /\.(ba)?sh$/.test(main) || /^#!.*sh\b/.test(text);
    if (await this.#isProduct(main, folders[0] ?? "", isShellScript)) return;
    if (!this.#isFirst("run", main, folders[0], isNew)) return;
    const isNewScript = isNew || this.trees.isNew(main);
    if (!isShellScript) return this.load(main);
    this.#add(main);
    await this.follow(text, folders[0] ?? "", isNewScript, folderOf(main));
  }

  /** What a check merely exercises. */
  async #isProduct(path: string, folder: string, isShellScript: boolean): Promise<boolean> {
    const real = this.trees.real(path);
    if (isTestFile(path)) return false;
    if (this.subjects.has(real) && !JUDGING_NAME.test(posix.basename(path))) {
      this.tried.add(real);
      return true;
    }
    // In a project of its own, a script is judged by its place in that project.
    const home = this.trees.isProject(folder) ? folder : "";
    for (const { manifest, programsIn } of SCRIPTS) {
      const programs = programsIn(await this.trees.before(inFolder(home, manifest)));
      if (programs.some((program) => posix.join(home, program) === real)) return true;
    }
    return unique([path, real]).every((each) => {
      const [name = each] = namesWithin([home], each);
      if (isInProductFolder(name)) return !(/^bin\/|(^|\/)scripts\//.test(name) && TOOLING.test(name));
      return !TOOLING.test(name) && !(isShellScript && /(^|\/)run[^/]*$/.test(name));
    });
  }

  /** Takes in a file of settings or a script, and what it loads. */
  async load(path: string): Promise<void> {
    if (!this.#isFirst("load", path)) return;
    this.#add(path);
    if (isTestFile(path)) return;
    for (const folder of unique([path, this.trees.real(path)].map(folderOf)))
      await this.loadNamedIn(await this.trees.inHarness(path), folder);
  }

  async loadNamedIn(text: string, folder: string): Promise<void> {
    for (const { path, isSure } of setUpNamedIn(text)) {
      const file = this.#find(path, [folder], ENDINGS);
      if (!file || scriptsAt(file)) continue;
      const isTooling = TOOLING.test(file) || isNamedAsSetUp(file);
      if (isSure || (isTooling && !isInProductFolder(file))) await this.load(file);
    }
  }

  async #packageScripts(kind: Scripts, call: ScriptCall | null, start: string, isNew: boolean): Promise<void> {
    if (!call) return;
    const { names } = call;
    const folder = call.folder === undefined ? start : posix.join(start, call.folder);
    const nearest = foldersAbove(`${folder}/x`)
      .map((above) => posix.join(above, kind.manifest))
      .filter(this.trees.has);
    const manifests = call.isInEveryPackage
      ? this.trees.all().filter((path) => scriptsAt(path) === kind && !isTestFile(path))
      : nearest.slice(0, 1);
    for (const command of call.commands) await this.follow(command, start, isNew);
    for (const manifest of manifests) {
      const old = kind.scriptsIn(await this.trees.inHarness(manifest));
      const now = kind.scriptsIn(await this.trees.after(manifest));
      const kept = this.scripts.get(this.trees.real(manifest)) ?? new Set();
      this.scripts.set(this.trees.real(manifest), kept);
      const isNamed = (script: string, name: string) =>
        script === name || (name.includes("*") && script.startsWith(name.replace(/\*.*/, "")));
      for (const script of new Set([...old.keys(), ...now.keys()])) {
        if (!names.some((name) => isNamed(script, name)) || !this.#isFirst(manifest, script, isNew)) continue;
        // A new script that only a pattern catches would run beside the original ones.
        const isOriginal = old.has(script) || !names.includes(script);
        for (const step of kind.stepsOf(script)) {
          if (isOriginal || old.has(step)) kept.add(step);
          const body = old.get(step) ?? (isOriginal ? "" : (now.get(step) ?? ""));
          await this.follow(body, folderOf(manifest), isNew || !isOriginal || this.trees.isNew(manifest));
        }
      }
    }
  }

  async #make(words: string[], start: string, isNew: boolean): Promise<void> {
    const option = (flag: string) => (words.includes(flag) ? words[words.indexOf(flag) + 1] : undefined);
    const folder = posix.join(start, option("-C") ?? "").replace(/^\.$|\/$/, "");
    const names = option("-f") ? [option("-f") ?? ""] : MAKEFILES;
    const places = names.map((name) => inFolder(folder, name));
    const path = places.find((place) => this.trees.old.has(place)) ?? places.find(this.trees.has);
    if (!path) return;
    this.#add(path);
    let text = await this.trees.inHarness(path);
    for (const word of text.match(/(?<=^-?include\s).*/gm)?.flatMap((line) => line.trim().split(/\s+/)) ?? []) {
      const included = this.#find(word, [folder]);
      if (!included || this.trees.isNew(included) !== this.trees.isNew(path)) continue;
      this.#add(included);
      text += `\n${await this.trees.inHarness(included)}`;
    }
    const [old, now] = [parseMakefile(text), parseMakefile(await this.trees.after(path))];
    const goals = words.filter((word, index) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(words[index - 1] ?? ""));
    const fallback = [...old.targets.keys()].filter((name) => !name.startsWith(".")).slice(0, 1);
    const queue = new Map((goals.length > 0 ? goals : fallback).map((goal) => [goal, true]));
    for (const [goal, mayBeNew] of queue) {
      if (!this.#isFirst(path, goal, isNew)) continue;
      const isAdded = mayBeNew && !old.targets.has(goal);
      const { targets, expanded } = isAdded ? now : old;
      const { needs = [], recipe = "", rules = [] } = targets.get(goal) ?? {};
      const real = this.trees.real(path);
      if (isAdded) this.newRules.set(real, unique([...(this.newRules.get(real) ?? []), ...rules]));
      for (const need of needs) if (!queue.has(need)) queue.set(need, isAdded);
      for (const line of expanded(recipe, "").split("\n"))
        await this.follow(line, folder, isNew || isAdded || this.trees.isNew(path));
    }
  }
}
