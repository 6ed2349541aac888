import { join } from "node:path";
import { pathList, wordList } from "../../system/process/environment.js";
import type { Language } from "../language.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { installs } from "./installs.js";
import { extensions, rubyProjects } from "./project.js";
import { symbols } from "./symbols.js";
import { tests } from "./tests.js";

export const ruby: Language = {
  extensions,
  testFiles: {
    names:
      /(^|\/)(tests?|specs?)\/(.*\/)?([^/]+_(spec|test)|(spec|test)_(?!helpers?\.)[^/]+)\.rb$(?<!(^|\/)support\/.*)/,
    looseNames: /(_(spec|test)|(^|\/)test_(?!helpers?\.)[^/]+)\.rb$(?<!(^|\/)support\/.*)/,
    support: /\.rb$(?<=^(?!(.*\/)?(lib|app)\/(.*\/)?specs?\/)(.*\/)?specs?\/.*|^specs?\/.*)/s,
    found: { names: /(test|spec)[^/]*\.rb$/, inline: /__FILE__ *==|== *__FILE__/ },
  },
  projects: {
    find: rubyProjects,
    manifests: { Gemfile: ["Gemfile.lock"] },
    dependencyFiles: /\.gemspec$/,
    recipes: [[/\b(rspec|rake test|rails test|ruby -I)/, /\b(rspec|rake|rails test|ruby)\b/i]],
    rewrites: /\b(rubocop|standardrb)\b.* (-[aA]|--auto-?correct)\b/,
    leavesWorktree: /\bgem install\b/,
  },
  commands: {
    runners: /^(rspec|minitest)$/,
    takeVerb: /^bundle$/,
    takeGoals: /^(rake|rails)$/,
    interpreters: /^ruby$/,
    linters: /\b(rubocop|standardrb)\b/,
  },
  droppings: {
    files: /(^|\/)\.rspec_status$/,
    installs: [
      [/^bundle$/, ["ruby", "jruby"]],
      [/^\.bundle$/, ["gems"]],
    ],
    builds: [[/^coverage$/, [".resultset.json"]]],
  },
  installs,
  runners: {
    variables(env, assets) {
      const folder = join(assets, "ruby");
      // RUBYOPT has no quoting. The other way is second best, since a script may replace RUBYLIB.
      return /\s/.test(folder)
        ? { RUBYOPT: wordList("-rgaffer_preload", env.RUBYOPT), RUBYLIB: pathList([env.RUBYLIB, folder]) }
        : { RUBYOPT: wordList(`-r${join(folder, "gaffer_preload.rb")}`, env.RUBYOPT) };
    },
    startFiles: /^Rakefile$/,
    signs: {
      total: /^\s*(\d+) (?:examples?|runs?), (?:\d+ assertions?, )?\d+ failures?/,
      coverage: /\bLOC \(([\d.]+)%\) covered\.$|^Line Coverage: ([\d.]+)%/,
      cannotStart: [
        /^(bundler: command not found|Could not locate Gemfile|Don't know how to build task|No Rakefile found)/,
        /^Could not find .* in (locally installed|any of the|rubygems repository)|^Could not find gem '/,
      ],
      missingCode:
        /cannot load such file -- (?![./])|Bundler::(GemNotFound|GitError)|Gem::MissingSpec|^Could not find gem /,
      frame: /^\s*(from |# )?\S+:\d+:in [`'][^']*'$/,
      foreignFrame: /[\\/]gems[\\/]|[\\/]lib[\\/]ruby[\\/]|<internal:|gaffer_\w+\.rb/,
      noise: /^(rake aborted!|Tasks: TOP|\(See full trace by|Run options: |# Running:)/,
    },
  },
  harness,
  symbols,
  tests,
  evidence,
};
