/** Fills `{{name}}` in one pass, so that nothing in a value is ever read as a placeholder. */
export function fill(template: string, values: Record<string, string>): string {
  return template
    .replace(/\{\{(\w+)\}\}(\n*)/g, (_, name: string, gap: string) => {
      const value = values[name];
      if (value === undefined) throw new Error(`the prompt needs a value for "${name}"`);
      return value === "" ? "" : value + gap;
    })
    .trim();
}

/** A Markdown section, or nothing where it would be empty. */
export const section = (title: string, body: string): string => (body.trim() === "" ? "" : `## ${title}\n${body}`);

export const paragraphs = (...parts: readonly (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join("\n\n");

export function fenced(text: string, info = ""): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${info}\n${text}\n${fence}`;
}
