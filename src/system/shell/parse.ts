// The one reader of shell syntax. It runs and expands nothing: `$HOME` stays as it is written.
import { type CommandArgument, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";

export interface SimpleCommand {
  program: string;
  args: string[];
  /** The variables that are set in front of it, as `NAME=value`. */
  assigns: string[];
}

export interface ParsedCommand extends SimpleCommand {
  /** Where `cd` has led from the start, such as `./web/..`. A `$` stands for a place that the text does not tell. */
  folder: string;
  /** The files that its output is sent to. */
  outputs: string[];
  /** In a `branch` it may not run, or may fail unnoticed. In a `substitution` it makes words for another command. */
  inside?: "branch" | "substitution";
}

/** What a command takes from those around it. `folders` is the stack of `pushd`, which a subshell copies. */
type Surroundings = Pick<ParsedCommand, "outputs" | "inside"> & { folders: string[] };

const LONGEST = 200_000;
/** Each substitution is parsed anew, so endless nesting would take endless time. */
const DEEPEST = 60;
const BRANCHES = /^(If|For|ArithmeticFor|Select|While|Case|Function)$/;
/** One step bears on the next. */
const SETS_STATE = /^(cd|pushd|export|source|\.|set|)$/;

function textOf(word: CommandArgument): string {
  if (word.type === "Assignment") return word.value.type === "Word" ? `${word.name}=${textOf(word.value)}` : word.text;
  // In `scripts\test.js` the backslash is Windows' separator: nobody escapes a letter.
  return /^[^'"\\]+\\[\w.]/.test(word.text) ? word.text : word.value;
}

const outputsOf = (redirects: readonly Redirection[]): string[] =>
  redirects.flatMap((each) =>
    each.type === "Redirect" && /^&?>[>|]?$/.test(each.operator) && each.target ? textOf(each.target) : [],
  );

function move(folders: string[], { program, args, folder }: ParsedCommand): void {
  if (program === "popd") folders.pop();
  if (program !== "cd" && program !== "pushd") return;
  const place = args.findLast((arg) => !arg.startsWith("-")) ?? "$";
  if (program === "cd") folders.pop();
  folders.push(/^~|[$`]/.test(place) ? `${folder}/$` : /^(\/|[a-z]:)/i.test(place) ? place : `${folder}/${place}`);
}

function within(node: SyntaxNode, outer: Surroundings): Surroundings {
  if (/^(CommandExpansion|ProcessSubstitution)$/.test(node.type))
    return { folders: [...outer.folders], outputs: [], inside: "substitution" };
  if (node.type === "Subshell") return { ...outer, folders: [...outer.folders] };
  if (node.type === "Redirected") return { ...outer, outputs: [...outer.outputs, ...outputsOf(node.redirects)] };
  const isBranch =
    BRANCHES.test(node.type) ||
    (node.type === "AndOr" && node.operators.includes("||")) ||
    (node.type === "Pipeline" && node.prefixes.some(({ type }) => type === "Negation"));
  return isBranch ? { inside: "branch", ...outer } : outer;
}

/** Every command of a line or a script, in the order of the text. */
export function simpleCommands(text: string): ParsedCommand[] {
  const commands: ParsedCommand[] = [];
  const visit = (node: SyntaxNode, outer: Surroundings, depth: number): void => {
    const command = node.type === "Command" && {
      program: node.name ? textOf(node.name) : "",
      args: node.args.map(textOf),
      assigns: node.prefix.flatMap((part) => (part.type === "Assignment" ? textOf(part) : [])),
      folder: outer.folders.at(-1) ?? ".",
      outputs: [...outer.outputs, ...outputsOf(node.redirects)],
      inside: outer.inside,
    };
    if (command) commands.push(command);
    const inner = within(node, outer);
    if (depth < DEEPEST) forEachChild(node, (child) => visit(child, inner, depth + 1));
    if (command) move(outer.folders, command);
  };
  const start = { folders: [], outputs: [] };
  for (let rest = text.slice(0, LONGEST).replaceAll("\r\n", "\n"); rest !== ""; ) {
    const script = parse(rest);
    visit(script, start, 0);
    // What bash cannot read may be zsh or cmd.exe, which would go on to the next line.
    const stop = Math.max(script.errors?.at(-1)?.pos ?? rest.length, script.commands.at(-1)?.end ?? 0);
    rest = rest.slice(stop).replace(/^[^\n]*\n?/, "");
  }
  return commands;
}

/** The steps of a line that only chains them. A line in which one step bears on the next stays whole. */
export function chainOf(line: string): string[] {
  const { commands: statements, errors } = parse(line);
  const steps = statements.flatMap<SyntaxNode>(({ command }) =>
    command.type === "AndOr" && !command.operators.includes("||") ? command.commands : [command],
  );
  const isPlain =
    !errors &&
    !line.includes("<<") &&
    !statements.some(({ background }) => background) &&
    steps.every(({ type }) => /^(Command|Pipeline|AndOr)$/.test(type)) &&
    !simpleCommands(line).some(({ program }) => SETS_STATE.test(program));
  return isPlain ? steps.map(({ pos, end }) => line.slice(pos, end)) : [line.trim()];
}
