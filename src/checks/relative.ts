/** Turns the paths and file URLs under any of these folders, wherever they occur in a text, into relative paths. */
export function relativiser(roots: readonly string[]): (text: string) => string {
  const slashed = roots.map((root) => root.replaceAll("\\", "/"));
  const urls = slashed.map((root) => `file://${root.startsWith("/") ? "" : "/"}${root}`);
  const spellings = [...urls.map(encodeURI), ...urls, ...roots, ...slashed].filter((root) => root.length > 1);
  const escaped = spellings.map((root) => root.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
  const pattern = new RegExp(`(?<![\\w.-])(?:${escaped.join("|")})(?:([\\\\/])|(?![\\w.-]))`, "g");
  return (text) => text.replace(pattern, (_, separator) => (separator ? "" : "."));
}
