import { folderOf } from "../../system/folders.js";
import { wordList } from "../../system/process/environment.js";
import { WINDOWS } from "../../system/process/table.js";
import { PATCHES } from "../harness/types.js";
import type { Language } from "../language.js";
import { namedNodes } from "../symbols/syntax.js";
import { caches } from "./caches.js";
import { evidence } from "./evidence.js";
import { frameSigns } from "./frames.js";
import { goLibraries } from "./libraries.js";
import { extensions, goProjects } from "./project.js";
import { goJsonReader, goVerboseReader } from "./readers.js";
import { packageIn, symbols } from "./symbols.js";

export const go: Language = {
  extensions,
  isCompiledByFolder: true,
  testFiles: { names: /_test\.go$/ },
  projects: {
    find: goProjects,
    manifests: { "go.mod": ["go.sum"] },
    dependencyFiles: /(^|\/)go\.work$/,
    recipes: [
      [/\bgo test/, /\bgo[)}]? ?test/i],
      [/\bgo vet/, /\bgo[)}]? vet/i],
    ],
    rewrites: /\b(gofmt|goimports|gofumpt)\b.* -w\b|\bgo fmt\b(?!.*--(check|diff))/,
    leavesWorktree: /\bgo install\b/,
  },
  commands: { runners: /^(gotestsum|ginkgo)$/, takeVerb: /^go$/, interpreters: /^go$/, linters: /\bvet\b/ },
  installs: { caches },
  runners: {
    shims: ["go"],
    variables: (env) => (WINDOWS ? { GOFLAGS: wordList(env.GOFLAGS, "-test.v=true") } : {}),
    format: { stdout: [goJsonReader, goVerboseReader], file: { ending: ".gojson", reader: goJsonReader } },
    // A file is named by its package's import path, of which only the end is folders.
    pathsMeantBy: (file) => file.split("/").map((_, at, parts) => parts.slice(at).join("/")),
    logging: /^\s*\w+\.Logf?\(/,
    eachFailure: /^\w+_test\.go:\d+(?=:)/gm,
    signs: {
      coverage: /^total:\s+\(statements\)\s+([\d.]+)%/,
      packageCoverage: /^ok {2}\t.*\tcoverage: ([\d.]+)% of statements/,
      testsRan: /^(ok {2}|FAIL)\t\S+\t/,
      testPassed: /--- PASS/,
      cannotStart:
        /^go: (go\.mod file not found|cannot find main module)|directory prefix \. does not contain main module/,
      ...frameSigns,
      missingName: /not defined: -/,
    },
  },
  harness: {
    settings: [["golangci-lint|staticcheck", "\\.golangci\\.\\w+|staticcheck\\.conf"]],
    selectors: /^-run$/,
    hooks: { files: /_test\.go$/, definition: /^func\s+(TestMain|init)\s*\(/m },
    isNeeded({ path, actsByPresence, defines }, test) {
      if (!path.endsWith("_test.go")) return undefined;
      return !actsByPresence && folderOf(path) === folderOf(test) && defines(/^(?:func|type|var|const) (\w+)/gm);
    },
    async canHold(path, _text, files) {
      const own = await packageIn(files, folderOf(path));
      return (id) => own === undefined || own === id.split(" > ")[0];
    },
    tricks: () => [
      { files: /(^|\/)go\.mod$/, pattern: /\b(?:testify|gomega|go-cmp|quicktest)(?: v\S+)?\s*=>\s*\./g, what: PATCHES },
    ],
    suppressions: {
      silencers: [/\/\/\s*(nolint|lint:(?:file-)?ignore|#nosec|go:build ignore)\b/],
      sniffing: [/\b(testing\.Testing\(\)|flag\.Lookup\("test\.\w+"\))/, /\b(os\.Args)\b.*"-?\.?test\.?"/],
    },
  },
  symbols,
  tests: {
    cases: namedNodes("function_declaration"),
    calls: ["call_expression"],
    assertion:
      /^\w+\.(Error|Fatal)f?\((?!\))|^\w+\.Fail(Now)?\(|^(assert|require|is|qt|c)\.\w+\(|^(assert|check|verify|expect)\w*\(/i,
  },
  evidence,
  libraries: {
    manifests: ["go.mod"],
    find: goLibraries,
    nameInText: [/(^|\/)go\.mod$/, /^module \S*?([\w-]+)(?:\/v\d+)?\s*$/m],
  },
};
