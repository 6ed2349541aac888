import type { ToolStep } from "./events.js";

export interface ShellEffect {
  kind: ToolStep["kind"];
  /** It evidently writes a file. A program that may write is not evidence. */
  writes: boolean;
}

const names = (list: string) => new Set(list.split(" "));
const READERS = names("cat head tail nl less more wc stat file sed awk od xxd diff jq bat type get-content");
const SEARCHERS = names("grep egrep fgrep rg ag ack find fd ls tree which dir select-string get-childitem");
const WRITERS = names("rm mv cp touch mkdir rmdir ln chmod patch apply_patch truncate set-content add-content");
const NEUTRAL = names("cd pwd echo printf true sort uniq cut tr tee export set");
const WRAPPERS = names("sudo env time nice command xargs then do else");
const GIT_READS = names("show diff log status blame rev-parse");
const GIT_WRITES = names("apply checkout restore reset stash mv rm revert cherry-pick merge clean");

const TOKEN = /(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\;&|<>()])+|>&[\d-]+|>[>|]?|[;&|\n()]/gs;
const HEREDOC = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n.*?(?:\n\s*\2(?=\n|$)|$)/gs;
const SCRIPT_WRITES =
  /\.write_(text|bytes)\(|\b(write|append)File(Sync)?\(|\bopen\([^)\n]{1,200},\s*\\?['"][wa]b?\\?['"]/;
const NOT_A_PROJECT_FILE = /^(\/dev\/|nul$)|\.(log|out)$/i;
const LONGEST = 100_000;

/** What a shell command does, as far as its words show. */
export function shellEffect(command: string): ShellEffect {
  const text = command.slice(0, LONGEST);
  const effects = simpleCommands(text.replace(HEREDOC, "$3")).flatMap((words) => effectOf(words, text) ?? []);
  const has = (kind: ToolStep["kind"]) => effects.some((effect) => effect.kind === kind);
  const kind = (["execute", "edit", "search", "read"] as const).find(has) ?? "execute";
  return { kind, writes: effects.some((effect) => effect.writes) };
}

/** The command that `bash -lc '…'` runs. */
export function withoutShell(command: string): string {
  const [, quoted] = /^\S*\b(?:ba|z|da)?sh -l?c (.+)$/s.exec(command) ?? [];
  return quoted ? unquote(quoted) : command;
}

const unquote = (word: string): string =>
  word.replace(
    /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
    (_all, single?: string, double?: string, escaped?: string) =>
      single ?? double?.replace(/\\(["\\$`])/g, "$1") ?? escaped ?? "",
  );

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of text.match(TOKEN) ?? []) {
    if (/^[;&|\n()]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token);
  }
  return commands.filter((words) => words.length > 0);
}

function effectOf(words: string[], whole: string): ShellEffect | undefined {
  const start = words.findIndex((word) => !/^\w+=/.test(word) && !WRAPPERS.has(word));
  const [path = "", ...args] = start < 0 ? [] : words.slice(start).map(unquote);
  const program = path.replace(/.*[\\/]/, "").toLowerCase();
  const targets = words.filter((_word, index) => /^>[>|]?$/.test(words[index - 1] ?? "")).map(unquote);
  if (program === "tee") targets.push(...args.filter((arg) => !/^[->]/.test(arg)));
  const redirects = targets.some((target) => !NOT_A_PROJECT_FILE.test(target));
  const kind = kindOf(program, args);
  if (kind === "edit" || (redirects && kind !== "execute")) return { kind: "edit", writes: true };
  if (kind !== "execute") return kind && { kind, writes: false };
  const fixes = args.some((arg) => /^(--fix|--write|fmt)$/.test(arg)) && !args.includes("--check");
  const scripted = /^(python[\d.]*|node)$/.test(program) && SCRIPT_WRITES.test(whole);
  return { kind, writes: fixes || scripted || redirects };
}

function kindOf(program: string, args: string[]): ToolStep["kind"] | undefined {
  if (program === "" || NEUTRAL.has(program)) return undefined;
  if (WRITERS.has(program)) return "edit";
  if (/^(sed|perl)$/.test(program) && args.some((arg) => /^(-[0-9Enprs]*i|--in-place)/.test(arg))) return "edit";
  if (program === "find" && args.includes("-delete")) return "edit";
  if (program === "git") {
    const verb = args.find((arg, index) => !arg.startsWith("-") && !/^-[cC]$/.test(args[index - 1] ?? "")) ?? "";
    if (GIT_WRITES.has(verb)) return "edit";
    if (verb === "grep" || verb === "ls-files") return "search";
    return GIT_READS.has(verb) ? "read" : "execute";
  }
  if (SEARCHERS.has(program)) return "search";
  return READERS.has(program) ? "read" : "execute";
}
