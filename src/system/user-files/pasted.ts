/** The text without the code fence that came with it from a chat. Its lines keep their numbers. */
export function unfenced(text: string): string {
  const start = text.length - text.trimStart().length;
  const [opening, fence] = /^(`{3,})\w*[ \t]*\n/.exec(text.slice(start, start + 100)) ?? [];
  const body = text.trimEnd();
  if (!opening || !fence || !body.endsWith(`\n${fence}`)) return text;
  return `${text.slice(0, start)}\n${body.slice(start + opening.length, -fence.length)}`;
}

/** Web pages put no-break spaces into the indentation and after keys. */
export const withPlainIndents = (text: string): string =>
  text.includes("\u00a0")
    ? text.replace(/^[ \u00a0-]*(?:"?\w+"?:[ \u00a0]*)?/gm, (start) => start.replaceAll("\u00a0", " "))
    : text;

/** Outside quotes, a no-break space in a command was meant to part two words. */
export const withPlainSpaces = (command: string): string =>
  command.replace(/^[^"']+/, (start) => start.replaceAll("\u00a0", " "));
