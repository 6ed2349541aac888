import picomatch from "picomatch/posix.js";

/** A path as people type it, in git's form: forward slashes, no `./`, composed accents. */
export function normalisePath(path: string): string {
  const text = path.trim().replaceAll("\\", "/").normalize("NFC");
  const parts: string[] = [];
  for (const part of text.split("/")) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  if (text.startsWith("/")) return `/${parts.join("/")}`;
  return parts.join("/") || (text && ".");
}

export const leavesRepo = (path: string): boolean => /^(\/|\.\.(\/|$)|[a-z]:|~(\/|$))/i.test(normalisePath(path));

export const isGlob = (pattern: string): boolean => /[*?{]/.test(pattern);

/**
 * Whether a path is covered by a list of files, folders and globs. Brackets and parentheses are plain
 * characters, since web frameworks put them in file names: `app/(shop)/[id]/page.tsx`.
 */
export function matcher(patterns: readonly string[]): (path: string) => boolean {
  const normal = patterns.map(normalisePath).filter(Boolean);
  const literals = new Set(normal);
  const globs = normal.filter(isGlob).map((glob) => picomatch(glob.replace(/[[\]()!+@]/g, "\\$&"), { dot: true }));
  return (path) => {
    for (let rest = path.normalize("NFC"); rest; rest = rest.slice(0, Math.max(0, rest.lastIndexOf("/")))) {
      if (literals.has(rest)) return true;
    }
    return literals.has(".") || globs.some((matches) => matches(path.normalize("NFC")));
  };
}

/** Whether two scopes could name the same file. In doubt, they could. */
export function overlap(left: readonly string[], right: readonly string[]): boolean {
  return left.some((a) => right.some((b) => reaches(a, b) || reaches(b, a)));
}

function reaches(pattern: string, other: string): boolean {
  if (!isGlob(pattern)) return pattern === "." || pattern === other || other.startsWith(`${pattern}/`);
  const namesOneFile = !isGlob(other) && /\.\w+$/.test(other);
  return namesOneFile ? matcher([pattern])(other) : other.startsWith(pattern.replace(/[*?{].*/s, ""));
}
