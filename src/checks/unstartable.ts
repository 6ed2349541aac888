const NOT_FOUND = /(not found|No such file or directory|Permission denied|Command not found|is not recognized as)/;
const SHELL_CODES = [126, 127, 9009];
/** What a launcher says when it has nothing to launch. */
const LAUNCHER_MESSAGES = [
  /^\S*python[\w.]*: No module named /i,
  /^npm (error|ERR!) (Missing script|missing script|could not determine executable|npx canceled due to missing|enoent Could not read package\.json)/,
  /ERR_PNPM_(NO_SCRIPT|NO_IMPORTER_MANIFEST_FOUND)|ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL.* not found/,
  /^error Command ".*" not found|^Usage Error: Couldn't find a script named|^error: Script not found/,
  /^g?make: \*\*\* (No rule to make target [`'][^']*'\. +Stop|No targets specified and no makefile)/,
  /^error: (no such (sub)?command|could not find `Cargo\.toml`|Failed to spawn: |'cargo-\w+' is not installed)/,
  /^go: (go\.mod file not found|cannot find main module)|directory prefix \. does not contain main module/,
  /there is no POM in this directory|JAVA_HOME environment variable is not defined correctly/,
  /^'.*' is not recognized as an internal or external command/,
];

/** The line that says that a check's program is not there, as against its having run and failed. */
export function whyUnstartable(code: number | null, lastLines: readonly string[]): string | undefined {
  const lines = lastLines.slice(-20);
  const passedOn = lines.some((line) => /^g?make(\[\d+\])?: \*\*\* .*Error 12[67]$|exit code 12[67]\b/.test(line));
  if (passedOn || SHELL_CODES.includes(code ?? 0)) {
    const said = lines.findLast((line) => NOT_FOUND.test(line));
    if (said) return said;
  }
  return lines.find((line) => LAUNCHER_MESSAGES.some((pattern) => pattern.test(line.slice(0, 500))));
}
