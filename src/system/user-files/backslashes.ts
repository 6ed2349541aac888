const PATH_KEYS = new Set(["protected", "carry", "packPaths", "files", "tests", "changesTests", "cite"]);
export const COMMAND_KEYS = new Set(["command", "checks", "check", "setup", "notify", "rollback"]);

// Escapes that programs write into paths. Any other backslash in a path separates folders.
const ESCAPE = /\\(?:([\\/"])|u([0-9a-fA-F]{4})|x([89A-F][0-9A-F])|U(000[01][0-9A-F]{4}))/g;

const WINDOWS_PATHS = [/(?:^|[\s=])(?:[A-Za-z]:|\.\.?)\\\w/, /\w\\[^\Wn][\w-]+[.\\]\w/, /^[\w.-]+\\[\w\\.-]+\.\w+$/];

/** The text with its single backslashes taken as typed. */
export const withBackslashes = (typed: string): string =>
  typed.replace(ESCAPE, (_, plain?: string, unit?: string, byte?: string, point?: string) => {
    return plain ?? String.fromCodePoint(Number.parseInt(unit ?? byte ?? point ?? "", 16));
  });

/** Whether the single backslashes in a quoted value of this key belong to a Windows path: `"src\new\a.js"`. */
export function holdsWindowsPath(key: string, typed: string): boolean {
  if (PATH_KEYS.has(key)) return true;
  const singles = typed.replace(ESCAPE, "/");
  return COMMAND_KEYS.has(key) && WINDOWS_PATHS.some((path) => path.test(singles));
}
