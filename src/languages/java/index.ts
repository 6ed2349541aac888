// Java, and Kotlin as far as it needs no parser.

import type { Language } from "../language.js";
import { namedNodes } from "../symbols/syntax.js";
import { caches } from "./caches.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { javaProjects } from "./project.js";
import { runners } from "./runners.js";
import { symbols } from "./symbols.js";

export const java: Language = {
  extensions: /\.(java|kt)$/,
  testFiles: {
    names: /(^|\/)(Test[A-Z]\w*|\w+(Tests?|IT))\.(java|kt)$(?<!(^|\/)src\/main\/.*)/s,
    folders: /(^|\/)src\/test\/java\//,
  },
  projects: {
    find: javaProjects,
    manifests: { "pom.xml": [] },
    dependencyFiles: /(^|\/)(build|settings)\.gradle(\.kts)?$/,
    recipes: [[/mvn|gradle/, /mvn|gradle/i]],
    leavesWorktree: /\bmvnw?\b.* install\b/,
  },
  commands: { takeGoals: /^(mvnw?|gradlew?)$/, skipsTests: /^-D(skipTests|maven\.test\.skip)/ },
  droppings: {
    caches: /(^|\/)\.gradle$/,
    builds: [
      [/^target$/, ["../pom.xml"]],
      [/^build$/, ["../build.gradle", "../build.gradle.kts"]],
    ],
  },
  installs: { caches },
  runners,
  harness,
  symbols,
  tests: {
    cases: namedNodes("method_declaration"),
    // JUnit makes an instance of the class first, and blames each test where it cannot.
    switchedOff: /^(\s*@[\w.]+(\([^)]*\))?)*?\s*@(Disabled|Ignore)\b/,
    calls: ["method_invocation", "assert_statement", "throw_statement"],
    assertion: /^(assert|throw)\b|^(org\.[\w.]+\.|\w+\.)?(assert\w*|fail|verify\w*|check\w*|expect\w*)\(|\.andExpect\(/,
  },
  evidence,
  libraries: {
    manifests: ["pom.xml"],
    // The library that opens jars is slow to load.
    find: async (folders) => (await import("./libraries.js")).mavenLibraries(folders),
    nameInPath: (path) => /src\/main\/java\/(.+)\/\w+\.java$/.exec(path)?.[1]?.replaceAll("/", "."),
    version: ["gradle.properties", (text) => /^version\s*=\s*(\S+)/m.exec(text)?.[1]],
    imports: /^\s*import (?<from>[a-z][\w.]*)\.(?<name>[A-Z]\w*);/gm,
  },
};
