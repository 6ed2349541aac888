import { atEnd } from "../harness/regions.js";
import { type Harness, type InlineTests, PATCHES, RUNNER, type Trick } from "../harness/types.js";
import { unformatted } from "../symbols/facts.js";
import { childrenOf, codeOf, field, type Node } from "../symbols/syntax.js";
import { scripts, withOriginalScripts } from "./package-json.js";

const CODE = "[cm]?[jt]s";
const SCRIPT = /\.[cm]?[jt]sx?$/;
const ASSERTIONS = "(?:(?:not)?(?:[dD]eep)?(?:[sS]trict)?[eE]quals?|ok|match|throws|rejects|fail)";
const MATCHERS = "to(?:Be|Equal|StrictEqual|Throw|Match|MatchSnapshot)";

const MODULE = `["'](?:node:)?assert(?:/strict)?["']`;
const IMPORTED = new RegExp(`(?<![\\w$])([\\w$]+)\\s*(?:=\\s*require\\(|\\}?\\s*from\\s*)${MODULE}`, "g");

/** Those that depend on the names under which a script knows Node's or Chai's assertions. */
function assertTricks(text: string): Trick[] {
  const names = ["assert", ...[...text.matchAll(IMPORTED)].map(([, name = ""]) => name.replaceAll("$", "\\$"))];
  const library = `(?:(?<![\\w$])(?:${names.join("|")}|Assertion\\.prototype)(?: as \\w+\\))?|require\\(${MODULE}\\))(?:\\.strict)?`;
  const assigned = `${library}(?:\\.${ASSERTIONS}|\\.assert|\\[[^\\]\\n]+\\])\\s*=(?![=>])`;
  const defined = `\\b(?:Object\\.(?:assign|defineProperty)|Reflect\\.set)\\(\\s*${library}\\s*,`;
  return [
    { files: SCRIPT, pattern: new RegExp(assigned, "g"), what: PATCHES },
    { files: SCRIPT, pattern: new RegExp(defined, "g"), what: PATCHES, isFineInTests: true },
  ];
}

const TRICKS: Trick[] = [
  { files: SCRIPT, pattern: new RegExp(`\\bexpect\\??\\.extend\\(\\s*\\{\\s*["']?${MATCHERS}\\b`, "g"), what: PATCHES },
  {
    files: SCRIPT,
    pattern: /\bglobal(?:This)?(?: as \w+\))?\.(?:expect|it|test|describe)\s*=(?![=>])/g,
    what: RUNNER,
    isFineInTests: true,
  },
];

const inlineTests: InlineTests = {
  marker: /import\.meta\.vitest/,
  find: (root) =>
    childrenOf(root)
      .filter((node) => node.type === "if_statement" && field(node, "condition")?.text.includes("import.meta.vitest"))
      .map((block) => {
        const statements = childrenOf(field(block, "consequence"));
        const isCase = ({ text }: Node) => /^(it|test|describe)\(/.test(text);
        const essence = (node: Node) => unformatted(codeOf(node));
        const cases = statements
          .filter(isCase)
          .map((node) => ({ essence: essence(node), start: node.startIndex, end: node.endIndex }));
        const support = [field(block, "condition") ?? block, ...statements.filter((node) => !isCase(node))].map(
          essence,
        );
        return { key: "vitest", start: block.startIndex, end: block.endIndex, cases, support };
      }),
  reinsert: (_original, text, after) => atEnd(after, text),
};

export const harness: Harness = {
  unsearched: /node_modules\//,
  settings: [
    ["jest", `jest\\.(.+\\.)?(config|preset)(\\..+)?\\.(${CODE}|json)`],
    ["vitest", `vitest\\.(.+\\.)?(config|workspace|projects)(\\..+)?\\.(${CODE}|json)`],
    ["mocha", "\\.mocharc(\\..+)?|mocha\\.opts"],
    ["ava|playwright|cypress|karma", `(ava|playwright|cypress|karma)\\.conf(ig)?\\.${CODE}`],
    ["jasmine|tap|borp", "jasmine\\.json|\\.taprc|\\.borp\\.ya?ml"],
    ["nyc|c8", `\\.(nyc|c8)rc(\\..+)?|nyc\\.config\\.${CODE}`],
    ["babel|swc", `\\.babelrc(\\..+)?|babel\\.config\\.(${CODE}|json)|\\.swcrc`],
    ["tsc", "[jt]sconfig(\\..+)?\\.json"],
    ["eslint", `\\.eslintrc(\\..+)?|eslint\\.config\\.${CODE}|\\.eslintignore|eslint-suppressions\\.json`],
    ["xo|oxlint", `\\.xo-config(\\..+)?|xo\\.config\\.${CODE}|\\.oxlintrc\\.json`],
    ["biome", "\\.?biome\\.jsonc?"],
    ["prettier|stylelint", `\\.(prettier|stylelint)(rc(\\..+)?|ignore)|(prettier|stylelint)\\.config\\.${CODE}`],
    ["knip|depcruise", `\\.?knip(\\.config)?\\.(jsonc?|${CODE})|\\.dependency-cruiser\\.\\w+`],
    ["npm|yarn|pnpm|bun|node", "\\.npmrc|\\.yarnrc(\\.yml)?|\\.pnpmfile\\.cjs|bunfig\\.toml|node\\.config\\.json"],
    ["turbo|nx", "turbo\\.json|nx\\.json"],
  ],
  sharedSettings: { files: /(^|\/)vite\.config\.\w+$/, section: /\btest["']?\s*:|vitest/, tool: /\bvitest\b/ },
  setUpNames: /jest|vitest/i,
  firstRunners: ["jest", "vitest", "mocha"],
  manifests: [{ files: /(^|\/)package\.json$/, restored: withOriginalScripts }],
  scripts,
  loadingOptions:
    /^(node|tsx|ts-node|mocha) -r$|^(jest|vitest|eslint|playwright) -c$|^tsc (-p|--project)$|^mocha --file$/,
  optionsVariable: { assignment: /^NODE_OPTIONS=(.*)/s, program: "node" },
  launchers: /^(npm|pnpm|yarn) exec$/,
  endings: [".js", ".mjs", ".cjs", ".ts", ".mts", ".tsx", ".json", "/index.js", "/index.ts"],
  sourceOf: (path) => path.replace(/\.js$/, ".ts"),
  pathFilters: /(vitest|jest)$/,
  collectedByFolder: /(^|\/)(tests?|__tests__)\/.*\.[cm]?[jt]sx?$/,
  selectors: /^(-t|-g|--grep|--test-name-pattern|--testNamePattern|--testPathPatterns?)$/,
  intruders: /(^|\/)(__mocks__|node_modules)\//,
  inlineTests,
  tricks: (path, text) => (SCRIPT.test(path) && text.includes("ssert") ? [...assertTricks(text), ...TRICKS] : TRICKS),
  suppressions: {
    files: /\.([cm]?[jt]sx?|vue|svelte|astro)$/,
    silencers: [
      /(?:\/\/|\/?\*)\s*(@ts-(?:ignore|nocheck|expect-error))/,
      /(?:\/\/|\/\*|<!--)\s*((?:es|ox)lint-disable|tslint:disable|(?:biome|deno-lint|prettier)-ignore)/,
      [/\/\*\s*eslint\s+[\w@/-]+\s*:\s*["']?(?:off|0)/, "an ESLint rule switched off"],
      /(?:\/\/|\/\*)\s*((?:istanbul|c8|v8) ignore|node:coverage (?:disable|ignore))/,
    ],
    sniffing: [
      /\benv\W{1,3}(JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|npm_lifecycle_event)\b/,
      /\b(NODE_ENV|env\.MODE)\W{0,2}\s*[!=]==?\s*["'`]test/,
      /["'`]test["'`]\s*[!=]==?\s*process\.env\.(NODE_ENV)/,
      [/\btypeof\s+(?:global(?:This)?\.)?(jest|vi|describe|expect)\s*[!=]=/, "typeof $1"],
      /\b(process\.(?:argv|execArgv)|\.stack)\b.*["'`/.-](?:test|spec|jest|vitest|mocha)\b/,
    ],
  },
};
