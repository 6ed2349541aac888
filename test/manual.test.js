// The manual may name only what exists.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { describe, expect, test } from "vitest";
import { GAFFER } from "./support/project.js";

const PAGES = [
  "README.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(readFileSync(page, "utf8")), (token) => void found.push(token));
  return found.filter(({ type }) => types.includes(type));
}

const anchorsOf = (page) =>
  tokensOf(page, "heading").map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const helps = new Map();
function helpOf(...command) {
  const key = command.join();
  if (!helps.has(key)) helps.set(key, execFileSync(process.execPath, [GAFFER, ...command, "--help"]).toString());
  return helps.get(key);
}

describe.each(PAGES)("%s", (page) => {
  const code = tokensOf(page, "code", "codespan")
    .filter(({ type, lang }) => type === "codespan" || lang === "sh")
    .flatMap(({ text }) => text.split("\n"));

  test("its links lead somewhere", () => {
    const broken = tokensOf(page, "link", "image").filter(({ href }) => {
      if (/^https?:/.test(href)) return false;
      const [file, anchor] = href.split("#");
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(({ href }) => href)).toEqual([]);
  });

  test("its commands, flags, scripts and benchmarks exist", () => {
    const { scripts } = JSON.parse(readFileSync("package.json", "utf8"));
    const unknown = code.flatMap((line) => {
      const [, command, rest = ""] = /^gaffer ([a-z]+)((?:[^|#"']|"[^"]*"|'[^']*')*)/.exec(line) ?? [];
      const flags = rest.replace(/"[^"]*"|'[^']*'/g, "").match(/--[a-z-]+/g) ?? [];
      const [, script] = /\bnpm run (test:\w+|bench|demo)/.exec(line) ?? [];
      const paths = line.match(
        /\b(bench|src\/(core|ports|system|config|languages|workspace|checks|gates|plan|packs|agents|run|engine|remote|stages|hosts|specialists|app|cli|mcp|web))\/[\w./-]+\.m?[jt]s(on)?\b/g,
      );
      return [
        ...(command && !helpOf().includes(`\n  ${command} `) ? [command] : []),
        ...flags.filter((flag) => !new RegExp(`${flag}\\s`).test(helpOf(command))),
        ...(script && !(script in scripts) ? [script] : []),
        ...(paths ?? []).filter((path) => !existsSync(path)),
      ];
    });
    expect(unknown).toEqual([]);
  });
});
