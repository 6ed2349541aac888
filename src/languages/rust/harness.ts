import { posix } from "node:path";
import { folderOf } from "../../system/folders.js";
import { withOriginalTables } from "../harness/tables.js";
import { type Harness, type Manifest, PATCHES } from "../harness/types.js";
import { inlineTests } from "./inline-tests.js";

const CARGO =
  /^((workspace\.)?lints|profile\.(test|dev))(\.|$)|^(lib|bin)\.(test|doctest|harness)$|^package\.autotests$|^test:|^workspace\.default-members$/;

const restored: Manifest["restored"] = (before, after, { isOld }) =>
  withOriginalTables(before, after, {
    wanted: CARGO,
    isToml: true,
    nameOf(table, rest) {
      const target = table === "test" && /^\s*name\s*=\s*["']([^"']+)/m.exec(rest)?.[1];
      return target ? `test:${target}` : table;
    },
    isHarmless: (key) =>
      key.startsWith("test:") && !isOld(`tests/${key.slice(5)}.rs`) && !isOld(`tests/${key.slice(5)}/main.rs`),
  });

function canHold(path: string, text: string, id: string): boolean {
  const module = posix.parse(/(^|\/)(mod|tests?)\.rs$/.test(path) ? folderOf(path) : path).name;
  const titles = id.split(" > ");
  const inner = (titles.at(-1) ?? "").split("::").slice(0, -1);
  const isRoot = path.endsWith(/\((.+)\)$/.exec(titles[0] ?? "")?.[1] ?? "\0");
  return isRoot
    ? inner.every((name) => new RegExp(`\\bmod ${name.replace(/\W/g, ".")}\\s*\\{`).test(text))
    : [...inner, "src"].includes(module);
}

export const harness: Harness = {
  settings: [
    [
      "cargo",
      "\\.cargo/config(\\.toml)?|\\.?(clippy|rustfmt)\\.toml|\\.config/nextest\\.toml|rust-toolchain(\\.toml)?",
    ],
  ],
  manifests: [{ files: /(^|\/)Cargo\.toml$/, restored }],
  manifestReaders: /^cargo$/,
  selectors: /^--test$/,
  // Each of Cargo's test files is a program of its own, and the others do nothing until a `mod` names them.
  isolatesTests: true,
  canHold: async (path, text) => (id) => canHold(path, text, id),
  inlineTests,
  tricks: () => [{ files: /\.rs$/, pattern: /\bmacro_rules!\s*assert(?:_eq|_ne)?\s*\{/g, what: PATCHES }],
  twins: {
    declaration: /#\[cfg\(not\(test\)\)\]\s*pub(?:\(\w+\))? fn (\w+)/g,
    assertionOn: (name) => new RegExp(`assert\\w*!\\(\\s*(\\w+::)*${name}\\(`),
  },
  suppressions: {
    silencers: [[/^\s*#!?\[(?:cfg_attr\(.*)?(allow|expect)\(/, "#[$1]"]],
    sniffing: [/(cfg!\(\s*(?:not\(\s*)?test\)+|cfg\(\s*not\(\s*test\)+)/],
  },
};
