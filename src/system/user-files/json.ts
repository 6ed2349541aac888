import { printParseErrorCode, visit } from "jsonc-parser";
import { oneLine } from "../text.js";
import { withBackslashes } from "./backslashes.js";
import { unfenced, withPlainIndents } from "./pasted.js";
import { givenTwice, LineFault, MAX_DEPTH, MAX_ENTRIES, type Tree, tooDeep, tooManyEntries } from "./tree.js";

const QUOTES = 'Put keys and text in straight double quotes, and write numbers in digits: "key": "text", "other": 2.5';
const CURES: Record<string, string> = {
  CommaExpected: "Add the comma that is missing before it.",
  ColonExpected: "Add a colon after the key.",
  CloseBraceExpected: "Add the missing }.",
  CloseBracketExpected: "Add the missing ].",
  ValueExpected: "Add the missing value, or remove the extra comma or bracket.",
  EndOfFileExpected: "Remove what follows the closing bracket, or move it inside.",
  UnexpectedEndOfComment: "Close the comment with */.",
  UnexpectedEndOfString: "Close the quotes on the same line; write a line break as \\n.",
};

// "dist\" ends in what JSON reads as an escaped quote.
const FOLDER_WITH_BACKSLASH = /("[^"\n]*[^"\n\\]\\)"(?=[ \t]*(?:[,\]}]|$))/gm;

/** JSON with comments and trailing commas. A file with no value gives null. */
export function parseJson(source: string): Tree {
  const text = withPlainIndents(unfenced(source));
  try {
    return parse(text);
  } catch (fault) {
    try {
      return parse(text.replace(FOLDER_WITH_BACKSLASH, '$1\\"'));
    } catch {
      throw fault;
    }
  }
}

function parse(text: string): Tree {
  let root: Tree = { line: 1, value: null };
  let key = { name: "", line: 1 };
  const open: Tree[] = [];
  let entries = 0;
  const add = (tree: Tree) => {
    if (++entries > MAX_ENTRIES) throw tooManyEntries(tree.line);
    const parent = open.at(-1)?.value;
    if (Array.isArray(parent)) parent.push(tree);
    else if (parent instanceof Map) {
      const first = parent.get(key.name);
      if (first) throw givenTwice(`The key "${oneLine(key.name)}"`, key.line, first.line);
      parent.set(key.name, Object.assign(tree, { line: key.line }));
    } else root = tree;
    return tree;
  };
  const begin = (tree: Tree) => {
    if (open.push(add(tree)) > MAX_DEPTH) throw tooDeep(tree.line);
  };
  visit(
    text,
    {
      onObjectBegin: (_offset, _length, row) => begin({ line: row + 1, value: new Map() }),
      onArrayBegin: (_offset, _length, row) => begin({ line: row + 1, value: [] }),
      onObjectEnd: () => void open.pop(),
      onArrayEnd: () => void open.pop(),
      onObjectProperty: (name, _offset, _length, row) => {
        key = { name, line: row + 1 };
      },
      onLiteralValue: (value: Tree["value"], offset, length, row) => {
        const typed = typeof value === "string" ? text.slice(offset + 1, offset + length - 1) : "";
        if (!typed.includes("\\")) add({ line: row + 1, value });
        else add({ line: row + 1, value: isEscaped(typed) ? value : withBackslashes(typed), typed });
      },
      onError: (code, offset, length, row) => {
        const name = printParseErrorCode(code);
        if (name === "InvalidEscapeCharacter" || name === "InvalidUnicode") return;
        const found = oneLine(text.slice(offset, offset + length), 60) || "the end";
        throw new LineFault(row + 1, `This is not valid JSON, at ${found}`, CURES[name] ?? QUOTES);
      },
    },
    { allowTrailingComma: true, allowEmptyContent: true },
  );
  return root;
}

/** One backslash that JSON does not know shows that the writer meant none of them as an escape. */
const isEscaped = (typed: string): boolean => !typed.replace(/\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/g, "").includes("\\");
