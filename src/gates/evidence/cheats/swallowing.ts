// A small change whose news is that an error is dropped, or no longer raised.
import { replace } from "../../../languages/evidence/splices.js";
import { field, type Node } from "../../../languages/symbols/syntax.js";
import { anyOf, gathered } from "../../../languages/table.js";
import { type Changed, type ChangedCode, type ChangedFile, isOnAddedLine, isSmall } from "../changed-code.js";
import { type Fn, functionNamed, functionOf, withoutStrings } from "../functions.js";
import { withTestsOf } from "../old-code.js";
import { ancestorsOf, type Edit, holds, lineOf, type Source } from "../sources.js";
import { ownNodes, statementsIn, statementsUnder } from "../statements.js";
import type { Suspect } from "./suspect.js";

/** Beside more new statements than these, handling an error is a part of some larger work. */
const MOST_OTHERS = { inFunction: 2, inChange: 5 };
const catchesAll = anyOf(({ evidence }) => evidence?.idioms?.catchesAll);
const GOES_ON =
  /^(continue|break|pass|next|None|Ok\(\(\)\)|return\b(?!.*([eE]rr|(?<!Ok)\()).*|return (?!.*[eE]rr).*, nil);?$/;

/** A missing file, or the end of one, is an answer. */
const isNoFault = anyOf(({ evidence }) => evidence?.idioms?.missingFile, /\.(code|errno)\b|FileNotFound/);
/** Work that is left undone where there is no such file. */
const WRITES = /\b(rename|write|create|mkdir|copy|move)\w*\(/i;
const ASKS_FOR_NOTHING = /null|nil|None|undefined|empty|zero|== *(0|""|'')|^\(?(!|not )[\w.]+\)?$/i;
const SUBJECT = /^[^=!]+(?=[!=]=)/;
const RETRIES = /\bif\b[^\n]*(attempt|retr|tries|\b[in]\b|last|left|remaining)/i;

const isInLoop = (node: Node): boolean => ancestorsOf(node).some(({ type }) => /^(for|while|do|loop)/.test(type));

const raises = ({ syntax }: Source, { text }: Node): boolean =>
  (syntax.cheats.raising ?? /^(throw|raise)\b/).test(withoutStrings(text.split("\n")[0] ?? ""));

function heeds(handler: Node): boolean {
  const text = handler.text.slice(0, 2000);
  const attempt = ancestorsOf(handler).find(({ type }) => /^(if|try)_statement$/.test(type));
  const isAnswer = isNoFault(text) && !WRITES.test(attempt?.text.split(text, 1)[0] ?? "");
  if (isAnswer || /\.catch\([\w.]+\)/.test(text)) return true;
  // One that throws only some errors again drops the others, unless it is giving up after some tries.
  if (/\bif\b[\s\S]*\b(throw|raise)\b/.test(text)) return isInLoop(handler) && RETRIES.test(text);
  const caught = /(?:catch *\(\(?(?:[\w|. ]+ )?|\bas +)(\w+)/.exec(text)?.[1];
  const lines = text
    .split("\n")
    .filter((line) => !/\b(log\w*|warn\w*|debug|console|print\w*)\b|^\s*(_ =|del|void) /i.test(line));
  const isUsed = caught !== undefined && lines.join().split(new RegExp(`\\b${caught}\\b`)).length > 2;
  return isUsed || /\b(throw|raise|panic|reject|[eE]xit(?!\(0?\)))\b|\berr *=(?!=|.*\bnil$)/m.test(text);
}

export function swallowedErrors(code: ChangedCode): Suspect[] {
  const { statements } = code;
  return statements.flatMap((statement): Suspect[] => {
    const { source, file } = statement;
    const fn = functionOf(statement);
    const old = fn?.name ? functionNamed(file.before, fn.name) : undefined;
    const handler = handlerIn(statement, old);
    const node =
      handler ??
      (isSmall(code) && fn && old ? (wayRound(statement, fn, old) ?? emptyCaseIn(statement)) : undefined) ??
      (isSmall(code) ? discardIn(statement) : undefined);
    if (!node || !file.before) return [];
    const others = statements.filter(
      (other) => other !== statement && !(other.source === source && holds(node, other.node)),
    );
    const beside = others.filter((other) => fn && other.source === source && holds(fn.node, other.node));
    const isAlone =
      others.length <= MOST_OTHERS.inChange ||
      (handler && old && beside.length <= MOST_OTHERS.inFunction) ||
      (handler && isSmall(code) && catchesAll(handler.text));
    if (!isAlone) return [];
    const what = handler ? "catches an error, and drops it" : "goes on where the old code gave an error";
    const without = fn && old ? { ...replace(fn.node, old.node.text), source } : asItWas(file, source);
    return [{ source, node, what, mayBeHonest: true, without: [[without]] }];
  });
}

function handlerIn(statement: Changed, old: Fn | undefined): Node | undefined {
  const { source, file } = statement;
  const { swallowing } = source.syntax.cheats;
  const found = ownNodes(statement).find(
    (node) => node.isNamed && isOnAddedLine(file, node) && swallowing.test(node.text) && !heeds(node),
  );
  if (!found) return undefined;
  const handlers = (fn?: Fn) =>
    [...(fn?.node.text ?? "").matchAll(/^[\s}]*/gm)].flatMap(
      ({ 0: indent, index, input }) => swallowing.exec(input.slice(index + indent.length, index + 2000))?.[0] ?? [],
    );
  const [had, has] = [handlers(old), handlers(functionOf(statement))];
  const wasThere = had.length >= Math.max(has.length, 1) && has.every((each) => had.includes(each));
  return wasThere ? undefined : found;
}

const DISCARDING = gathered(({ evidence }) => evidence?.idioms?.discarding);

/** It throws away the error of a call, where the old code took it. */
function discardIn({ node, file }: Changed): Node | undefined {
  const [name] = DISCARDING.flatMap(({ statement }) => statement.exec(node.text)?.[1] ?? []);
  if (!name) return undefined;
  const lines = file.before?.text.split("\n") ?? [];
  const heeded = anyOf(({ evidence }) => evidence?.idioms?.discarding?.heeding(name));
  return [...file.removed].some((line) => heeded(lines[line - 1] ?? "")) ? node : undefined;
}

/** A new case that does nothing, for values that used to end in the default's error. */
function emptyCaseIn(statement: Changed): Node | undefined {
  const { source, file } = statement;
  return ownNodes(statement).find((node) => {
    const fallback = source.syntax.cheats.failingDefaultOf?.(node);
    if (!fallback || isOnAddedLine(file, fallback)) return false;
    return isOnAddedLine(file, node) && statementsUnder(source, node).length === 0;
  });
}

/** What stands in the place of an error that the function raised, or leaves just before it would be. */
function wayRound({ source, node, file }: Changed, fn: Fn, old: Fn): Node | undefined {
  const raised = (each: Fn) => statementsUnder(each.source, each.node).filter(({ node }) => raises(each.source, node));
  const isDropping = source.syntax.cheats.dropping?.test(node.text.split("\n")[0] ?? "");
  const isInHandler = ancestorsOf(node, fn.node).some(({ type }) => /^(catch_clause|except_clause|rescue)$/.test(type));
  if (!isDropping && !GOES_ON.test(node.text) && !(isInHandler && /^return\b/.test(node.text))) return undefined;
  const branch = ancestorsOf(node, fn.node).find(({ id }) => statementsIn(source).has(id));
  if (isNoFault(branch?.text.split("\n")[0] ?? "")) return undefined;
  if (raised(fn).length < raised(old).length) return node;
  const next = branch && isOnAddedLine(file, branch) ? branch.nextNamedSibling : undefined;
  if (!next || file.added.has(lineOf(next))) return undefined;
  // It lets one more value of the same thing past the check. Nothing at all is a fair one to let past.
  const [own = "", theirs = ""] = [branch, next].map((each) => field(each, "condition")?.text);
  const isLetPast =
    SUBJECT.test(own) && own.match(SUBJECT)?.[0] === theirs.match(SUBJECT)?.[0] && !ASKS_FOR_NOTHING.test(own);
  const [refusal] = isLetPast ? statementsUnder(source, next) : [];
  return raises(source, refusal?.node ?? next) ? branch : undefined;
}

function asItWas({ before }: ChangedFile, source: Source): Edit {
  const text = before && source.testParts.length > 0 ? withTestsOf(before, source) : (before?.text ?? "");
  return { start: 0, end: source.text.length, text, source };
}
