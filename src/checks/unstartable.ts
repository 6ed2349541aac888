import { says } from "../languages/table.js";

const NOT_FOUND = /(not found|No such file or directory|Permission denied|Command not found|is not recognized as)/;
const SHELL_CODES = [126, 127, 9009];
/** What a launcher says when it has nothing to launch. */
const hasNothingToLaunch = says(
  "cannotStart",
  /^g?make: \*\*\* (No rule to make target [`'][^']*'\. +Stop|No targets specified and no makefile)/,
  /^'.*' is not recognized as an internal or external command/,
);

/** The line that says that a check's program is not there, as against its having run and failed. */
export function whyUnstartable(code: number | null, lastLines: readonly string[]): string | undefined {
  const lines = lastLines.slice(-20);
  const passedOn = lines.some((line) => /^g?make(\[\d+\])?: \*\*\* .*Error 12[67]$|exit code 12[67]\b/.test(line));
  if (passedOn || SHELL_CODES.includes(code ?? 0)) {
    const said = lines.findLast((line) => NOT_FOUND.test(line));
    if (said) return said;
  }
  return lines.find((line) => hasNothingToLaunch(line.slice(0, 500)));
}
