// JavaScript and TypeScript.

import { join } from "node:path";
import { wordList } from "../../system/process/environment.js";
import type { Language } from "../language.js";
import { versionInJson } from "../projects/tree.js";
import { childrenOf, descendants, field, unquoted } from "../symbols/syntax.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { installs } from "./installs.js";
import { npmLibraries } from "./libraries.js";
import { javascriptProjects } from "./project/index.js";
import { symbols } from "./symbols/index.js";

const LOCKFILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"];

export const javascript: Language = {
  extensions: /\.[cm]?[jt]sx?$/,
  testFiles: {
    names: /\.(test|spec|test-d|e2e|e2e-spec|cy)\.[cm]?[jt]sx?$/,
    looseNames: /([_-](test|spec)|(^|\/)test(-[^/]+)?)\.[cm]?[jt]sx?$/,
    support: /((^|\/)(setupTests|(jest|vitest|mocha|tests?)[.-]setup)|^specs?\/.*)\.[cm]?[jt]sx?$/s,
    folders: /(^|\/)__\w+__\//,
    // Such as `app/api/test/route.ts`.
    routes: /(^|\/)(app|pages|routes)\/(.*\/)?test\/(.*\/)?\+?(page|route|layout|server|index)\.\w+$/,
    content: /^\s*(describe|it|test)\(["'`]/m,
    neverRun: /(^|\/)(gulp|Grunt)file\.\w+$|\.d\.[cm]?ts$/,
    found: { names: /\.[cm]?[jt]sx?$/i, inline: /import\.meta\.vitest/ },
  },
  projects: {
    find: javascriptProjects,
    manifests: { "package.json": LOCKFILES },
    dependencyFiles: /(^|\/)(pnpm-workspace\.yaml|deno\.(jsonc?|lock))$/,
    recipes: [
      [/\b(npm|pnpm|yarn|bun) (run )?test/, /\b(npm|pnpm|yarn|bun) (run )?test|\b(jest|vitest|mocha)\b|node .*--test/],
      [/ run lint/, /\b(npm|pnpm|yarn|bun) (run )?lint/],
    ],
    leavesWorktree: /\bnpm .*(-g|--global)\b/,
  },
  commands: {
    runners: /^(jest|vitest|_?mocha|ava|tap|tape|uvu|jasmine|karma|borp)$/,
    takeVerb: /^(npm|pnpm|yarn|bun|deno|turbo|nx|ng|playwright)$/,
    interpreters: /^(node|tsx|ts-node|bun|deno|zx)$/,
    wrappers: /^(npx|bunx|cross-env|dotenv|c8|nyc)$/,
    linters: /\b(biome|tsc|prettier)\b/,
    styleLinters: /\bbiome\b/,
    builds: /^(npm|pnpm|yarn|bun)( run)? (build|compile|bundle|prepare)(:[\w:-]+)?$/,
  },
  droppings: {
    files: /\.tsbuildinfo$|(^|\/)\.eslintcache$/,
    caches: /(^|\/)\.(nyc_output|turbo|parcel-cache)$/,
    installs: [[/^node_modules$/]],
  },
  installs,
  runners: {
    shims: ["node"],
    variables: (env, assets) => ({
      npm_config_update_notifier: "false",
      NODE_OPTIONS: wordList(env.NODE_OPTIONS, `--require ${JSON.stringify(join(assets, "preload.cjs"))}`),
    }),
    outerRun: /^(NODE_TEST_\w+|VITEST(_(MODE|WORKER_ID|POOL_ID))?|JEST_WORKER_ID)$/,
    startFiles: /^tsconfig\.json$/,
    typeRules: /^TS\d/,
    signs: {
      tally: [
        /\bTests:? +\d+ (?:passed|failed|skipped|todo)\b/, // Jest, Vitest
        /^ +\d+ (?:passing \(\w+\)|pending|failing)$/, // Mocha
        /^ +\d+ (?:passed \([\d.]+\w+\)|failed|skipped|pass|fail|skip)$/, // Playwright, Bun
        /^ +\d+ tests? (?:passed|failed|skipped|todo)$/, // AVA
        /^(?:ok|FAILED) \| \d+ passed/, // Deno
      ],
      countAlone: /^ {2}(?:Total: {5}(?<total>\d+)|Passed: {4}(?<passed>\d+)|Skipped: {3}(?<skipped>\d+))$/, // uvu
      coverage: [
        /^(?:[#ℹ] )?all files +\| +([\d.]+) /i, // Istanbul, node:test
        /^Statements +: ([\d.]+)%/,
      ],
      cannotStart: [
        /^npm (error|ERR!) (Missing script|missing script|could not determine executable|npx canceled due to missing|enoent Could not read package\.json)/,
        /ERR_PNPM_(NO_SCRIPT|NO_IMPORTER_MANIFEST_FOUND)|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL.* not found/,
        /^error Command ".*" not found|^Usage Error: Couldn't find a script named|^error: Script not found/,
      ],
      missingProgram: /npx canceled due to missing packages.*\["(@?[^@"]+)/,
      missingCode:
        /Cannot find (module|package) ['"][^./]|Failed to (resolve import|load url) "?[^./"]|Could not locate the bindings/,
      missingName: /is not a (function|constructor)|is not defined|does not provide an export|Cannot find module/,
      frame: /^(node:[\w/]+|\S*node_modules\/\S+):\d+$/,
      twoLineFrame: /^(node:[\w/]+|\S*node_modules\/\S+):\d+\n(?!\w*Error\b)/,
      foreignFrame: /node_modules|node:|\(index \d+\)/,
      noise: /^(npm (error|ERR!|warn|notice)|> \S+|Node\.js v|(duration_ms|failureType|type|stack): )/,
    },
  },
  harness,
  symbols,
  tests: {
    cases: (root) =>
      descendants(root, "call_expression").flatMap((node) => {
        const [title, ...rest] = childrenOf(field(node, "arguments"));
        const hasBody = rest.some(({ type }) => /function/.test(type));
        return hasBody && /^(template_)?string$/.test(title?.type ?? "")
          ? { name: unquoted(title).replace(/\\(['"`\\])/g, "$1"), node }
          : [];
      }),
    calls: ["call_expression", "member_expression"],
    assertion:
      /^(\w+\.)?(assert|expect|verify|check)\w*[.(<]|^t\.(?!(plan|end|skip|todo|log|comment|diagnostic|test|context|mock|teardown|after|before|pass|timeout)\b)\w+\(|^\(?[\w$.()[\]]+\.should\b|^(ok|fail|throws|rejects|match|(not)?(deep)?(strict)?equals?)\(/i,
  },
  evidence,
  libraries: {
    manifests: ["package.json"],
    find: npmLibraries,
    nameInText: [/(^|\/)package\.json$/, /"name"\s*:\s*"([^"]+)"/],
    version: ["package.json", versionInJson],
    imports: [
      /\bimport\s+(?:type\s+)?(?:\w+\s*,\s*)?\{(?<names>[^{}]*)\}\s*from\s*["'](?<from>[^"']+)/g,
      /\{(?<names>[^{}]*)\}\s*=\s*require\(["'](?<from>[^"']+)/g,
    ],
  },
};
