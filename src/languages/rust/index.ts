import { join } from "node:path";
import { textOf } from "../../system/files.js";
import type { Language } from "../language.js";
import { versionInToml } from "../projects/tree.js";
import { namedNodes } from "../symbols/syntax.js";
import { caches, cargoHome } from "./caches.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { cargoLibraries } from "./libraries.js";
import { extensions, rustProjects } from "./project.js";
import { cargoReader } from "./reader.js";
import { symbols } from "./symbols/index.js";

/** Cargo goes by the times of files, so a folder that it shares with other checkouts would serve their code. */
const sharesCargoTarget = () =>
  Boolean(process.env.CARGO_TARGET_DIR ?? process.env.CARGO_BUILD_TARGET_DIR) ||
  /^\s*target-dir\b/m.test(textOf(join(cargoHome(), "config.toml")) ?? "");

export const rust: Language = {
  extensions,
  testFiles: { names: /(^|\/)([^/]+_)?tests\.rs$/, neverRun: /(^|\/)build\.rs$/ },
  projects: {
    find: rustProjects,
    manifests: { "Cargo.toml": ["Cargo.lock"] },
    recipes: [[/\bcargo test/, /\bcargo[)}]? (test|nextest)/i]],
    rewrites: /\bcargo fmt\b(?!.*--(check|diff))/,
    leavesWorktree: /\bcargo install\b/,
  },
  commands: { takeVerb: /^cargo$/, linters: /\bclippy\b/, styleLinters: /\bclippy\b/ },
  droppings: { builds: [[/^target$/, ["../Cargo.toml", "CACHEDIR.TAG"]]] },
  installs: {
    caches,
    environment({ worktree, projects }) {
      const own = projects.find(({ language }) => language === "Rust");
      return own && sharesCargoTarget() ? { CARGO_TARGET_DIR: join(worktree, own.folder, "target") } : {};
    },
  },
  runners: {
    shims: ["cargo"],
    variables: () => ({ CARGO_TERM_COLOR: "never" }),
    format: { anyStream: [cargoReader] },
    signs: {
      tally: /^test result: \w+\. \d+ passed/,
      testPassed: /test result: ok/,
      cannotStart: /^error: (no such (sub)?command|could not find `Cargo\.toml`|'cargo-\w+' is not installed)/,
      missingCode: /failed to (download|load source)/,
      foreignFrame: /\/rustc\//,
      noise: /^(stack backtrace:|note: .*`RUST_BACKTRACE| +\d+: +(<|\S*::|rust_begin_unwind))/,
    },
  },
  harness,
  symbols,
  tests: {
    cases: namedNodes("function_item"),
    inlineStart: "#[cfg(test)]",
    calls: ["macro_invocation", "call_expression", "try_expression"],
    assertion:
      /^(\w+::)*((prop_|debug_)?assert\w*|panic|unreachable|check\w*|verify\w*)[!(]|(\.(unwrap(_err)?\(\)|assert\(\))|\?)$/,
  },
  evidence,
  libraries: {
    manifests: ["Cargo.lock"],
    find: cargoLibraries,
    nameInText: [/(^|\/)Cargo\.toml$/, /^name = "([^"]+)"/m],
    version: ["Cargo.toml", versionInToml],
    imports: /^\s*use (?<from>\w+)(?:::\w+)*?::(?:\{(?<names>[^{}]*)\}|(?<name>\w+));/gm,
  },
};
