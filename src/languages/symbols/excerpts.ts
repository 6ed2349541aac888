// Finds declarations by their layout alone, so that it also works in languages that gaffer does not parse.
import { lastOf } from "./outline.js";

export interface Excerpt {
  /** As it is written: `half`, `res.status`. */
  name: string;
  isPublic: boolean;
  /** Its lines, counted from 0, without `end`. */
  start: number;
  end: number;
}

const LONGEST_HEAD = 300;
const MODIFIERS = String.raw`(?:(?:export|default|declare|pub(?:\(\w+\))?|public|protected|private|internal|static|abstract|final|override|async|unsafe|const|suspend) )*`;
const HEADS = [
  String.raw`${MODIFIERS}(?:function\*?|def|fn|fun|func(?: \([^)]*\))?|class|struct|enum|trait|interface|type) ([\w$.]+)`,
  String.raw`(?:export )?(?:(?:const|let|var) )?([\w$.]+)(?:: [^=]+)? ?[=:] ?(?:[\w$.]+ = )*(?:async )?(?:function\b|class\b|\([^()]*\)[^=]*=>|[\w$]+ =>|\($)`,
  String.raw`([\w$]+\.[\w$.]+) =$`,
  String.raw`(?!(?:if|else|for|while|switch|catch|return|new|try|await|with|match)\b)(?:[\w<>[\],.?]+ )*([\w$]+)(?:<[^()]*>)?\([^()"'\x60]*\)[^;=()]*\{$`,
].map((head) => new RegExp(`^${head}`));

const indentOf = (line: string): number => line.search(/\S/);

function endOf(lines: readonly string[], start: number): number {
  const depth = indentOf(lines[start] ?? "");
  let last = start;
  for (let index = start + 1; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const indent = indentOf(line);
    if (indent < 0) continue;
    const goesOn = indent === depth && (/^([)\]{}>]|(where|end)\b)/.test(line.trim()) || lines[last]?.endsWith("="));
    if (indent <= depth && !goesOn) break;
    last = index;
  }
  return last + 1;
}

/** A file's declarations and their members, each with its decorators. */
export function excerptsOf(lines: readonly string[]): Excerpt[] {
  const excerpts: Excerpt[] = [];
  let owner: Excerpt | undefined;
  for (const [index, line] of lines.entries()) {
    const head = line.trim();
    if (indentOf(line) > 4 || head.length > LONGEST_HEAD) continue;
    const own = HEADS.map((pattern) => pattern.exec(head)?.[1]).find(Boolean);
    if (!own) continue;
    let start = index;
    while (/^\s*(@|#\[)/.test(lines[start - 1] ?? "")) start--;
    const holder = owner && index < owner.end && indentOf(line) > 0 ? owner : undefined;
    const isPublic =
      !lastOf(own).startsWith("_") &&
      (own.includes(".") || /^(export|pub|def |class |func (\(.*?\) )?[A-Z])/.test(head));
    const excerpt = { name: holder ? `${holder.name}.${own}` : own, isPublic, start, end: endOf(lines, index) };
    excerpts.push(excerpt);
    if (!holder) owner = excerpt;
  }
  return excerpts;
}
