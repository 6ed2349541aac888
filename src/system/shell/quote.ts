/** One argument of a command that the user will paste into a shell. */
export function shellWord(text: string, platform: string): string {
  if (/^[\w./:-]+$/.test(text)) return text;
  // Of Windows' two shells, only PowerShell has quotes inside which nothing is expanded.
  return `'${platform === "win32" ? text.replace(/['\u2018-\u201b]/g, "$&$&") : text.replaceAll("'", "'\\''")}'`;
}
