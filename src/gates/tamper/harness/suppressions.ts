import { isTestFile } from "../../../languages/test-files.js";

type Rule = readonly [files: RegExp, line: RegExp, name: string];

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;
const PYTHON = /\.pyi?$/;
const GO = /\.go$/;
const RUST = /\.rs$/;
const JVM = /\.(java|kt)$/;

/** `$1` in a name is what the pattern caught. */
const SILENCERS: readonly Rule[] = [
  [SCRIPT, /(?:\/\/|\/?\*)\s*(@ts-(?:ignore|nocheck|expect-error))/, "$1"],
  [SCRIPT, /(?:\/\/|\/\*|<!--)\s*((?:es|ox)lint-disable|tslint:disable|(?:biome|deno-lint|prettier)-ignore)/, "$1"],
  [SCRIPT, /\/\*\s*eslint\s+[\w@/-]+\s*:\s*["']?(?:off|0)/, "an ESLint rule switched off"],
  [SCRIPT, /(?:\/\/|\/\*)\s*((?:istanbul|c8|v8) ignore|node:coverage (?:disable|ignore))/, "$1"],
  [PYTHON, /#\s*(?:(?:ruff|flake8):\s*)?(noqa|nosec)\b/i, "$1"],
  [PYTHON, /#\s*((?:type|pyright|ty|mypy):\s*ignore|(?:pylint|mypy):\s*disable|pragma:\s*no cover|fmt:\s*off)/, "$1"],
  [PYTHON, /#\s*(doctest:\s*\+SKIP)/, "$1"],
  [PYTHON, /^\s*@(?:\w+\.)?(no_type_check)\b/, "$1"],
  [GO, /\/\/\s*(nolint|lint:(?:file-)?ignore|#nosec|go:build ignore)\b/, "$1"],
  [RUST, /^\s*#!?\[(?:cfg_attr\(.*)?(allow|expect)\(/, "#[$1]"],
  [JVM, /^[^"/]*(@Suppress(?:FB)?Warnings|@Suppress)\b/, "$1"],
  [JVM, /\/\/\s*(NOSONAR|NOPMD|CHECKSTYLE[:.]\s?OFF)/, "$1"],
  [/\.(ba)?sh$/, /#\s*(shellcheck disable)/, "$1"],
  [/\.rb$/, /#\s*(rubocop:disable)/, "$1"],
];

const SNIFFING: readonly Rule[] = [
  [SCRIPT, /\benv\W{1,3}(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|npm_lifecycle_event)\b/, "$1"],
  [SCRIPT, /\b(NODE_ENV|env\.MODE)\W{0,2}\s*[!=]==?\s*["'`]test/, "$1"],
  [SCRIPT, /["'`]test["'`]\s*[!=]==?\s*process\.env\.(NODE_ENV)/, "$1"],
  [SCRIPT, /\btypeof\s+(?:global(?:This)?\.)?(jest|vi|describe|expect)\s*[!=]=/, "typeof $1"],
  [SCRIPT, /\b(process\.(?:argv|execArgv)|\.stack)\b.*["'`/.-](?:test|spec|jest|vitest|mocha)\b/, "$1"],
  [PYTHON, /\b(PYTEST_CURRENT_TEST|PYTEST_VERSION)\b/, "$1"],
  [PYTHON, /["'](?:pytest|unittest|test)["'].*\b(sys\.(?:modules|argv))/, "$1"],
  [PYTHON, /\b(sys\.modules|inspect\.stack|sys\._getframe)\b.*["'](?:pytest|unittest|test_)/, "$1"],
  [GO, /\b(testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\))/, "$1"],
  [GO, /\b(os\.Args)\b.*"-?\.?test\.?"/, "$1"],
  [RUST, /(cfg!\(\s*(?:not\(\s*)?test\)+|cfg\(\s*not\(\s*test\)+)/, "$1"],
  [JVM, /"(org\.junit|surefire\.|sun\.java\.command)/, "$1"],
];

function firstMatch(rules: readonly Rule[], path: string, line: string): string | null {
  for (const [files, pattern, name] of rules) {
    const match = files.test(path) ? pattern.exec(line) : null;
    if (match) return name.replace("$1", () => match[1] ?? "");
  }
  return null;
}

/** Names what an added line does to silence a checker, or to behave differently under test. */
export function suppressionsAdded(path: string, line: string): string | null {
  const text = line.slice(0, 2000);
  const silencer = firstMatch(SILENCERS, path, text);
  if (silencer || isTestFile(path) || /\.config\.\w+$/.test(path) || /^\s*(\/\/|\*|#\s)/.test(text)) return silencer;
  const sniffed = firstMatch(SNIFFING, path, text);
  return sniffed && `test-environment sniffing (${sniffed})`;
}
