/** Like `matchAll`, without its copy of the pattern, which costs more than the search of a short line. */
export function* matches(text: string, pattern: RegExp): Generator<RegExpExecArray> {
  for (let from = 0; from < text.length; ) {
    pattern.lastIndex = from;
    const match = pattern.exec(text);
    if (!match) return;
    from = match.index + Math.max(1, match[0].length);
    yield match;
  }
}
