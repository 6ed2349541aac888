// Gradle and Maven take no flags from the environment, and their wrappers are not on PATH. All of them start `java`.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { packagePath } from "../../system/locations.js";
import { type Environment, environmentWith } from "../../system/process/environment.js";
import { WINDOWS } from "../../system/process/table.js";
import { findProgram } from "../../system/process/which.js";
import { shellWord } from "../../system/shell/quote.js";

/** What Gradle can be told without the shim: on Windows, or by a script that chooses its own JDK. */
const GRADLE_PROPERTIES = [
  "-Dorg.gradle.daemon=false",
  "-Dorg.gradle.continue=true",
  "-Dorg.gradle.caching=false",
  "-Dorg.gradle.project.kotlin.compiler.execution.strategy=in-process",
];
const GRADLE_REPORT = /[\\/]build[\\/]test-results[\\/][^\\/]+[\\/]TEST-[^\\/]+\.xml$/;

/** Makes `copy` a JDK of links to the one at `home`, except that its `java` is the shim. */
function shimmedHome(home: string, copy: string, shim: string): string {
  mkdirSync(join(copy, "bin"), { recursive: true });
  const entries = [...readdirSync(home), ...readdirSync(join(home, "bin")).map((name) => join("bin", name))];
  for (const entry of entries) {
    if (entry !== "bin" && entry !== "bin/java") symlinkSync(join(home, entry), join(copy, entry));
  }
  const script = `#!/bin/sh\nGAFFER_FROM_HOME=1 exec ${shellWord(shim, process.platform)} "$@"\n`;
  writeFileSync(join(copy, "bin", "java"), script, { mode: 0o755 });
  return copy;
}

/** Adds to a check's variables those that have Gradle and Maven run every test, and leave no daemon. */
export function prepare(given: Environment, cwd: string, scratch: string, xmlFiles: Iterable<string>): Environment {
  // Gradle skips a test task whose reports are as it left them.
  for (const file of xmlFiles) if (GRADLE_REPORT.test(file)) rmSync(file, { force: true });
  const env = environmentWith(given);
  const plain = { ...given, GRADLE_OPTS: [env.GRADLE_OPTS ?? [], GRADLE_PROPERTIES].flat().join(" ") };
  if (WINDOWS) return plain;
  const shims = packagePath("assets", "reporters", "shims", "java");
  const home = env.JAVA_HOME && resolve(cwd, env.JAVA_HOME);
  const hasHome = home && existsSync(join(home, "bin", "java"));
  return {
    ...plain,
    ...(findProgram("java", { cwd, env: { PATH: env.PATH } }) && { PATH: `${shims}${delimiter}${env.PATH}` }),
    ...(hasHome && { GAFFER_JAVA_HOME: home, JAVA_HOME: shimmedHome(home, join(scratch, "jdk"), join(shims, "java")) }),
  };
}
