const TOKEN =
  /(?:^|(?<=\s))#.*|\\\r?\n|\d?>&\d|\$\((?:dirname|cd|pwd)[^)]*\)+[^\s;&|]*|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s;&|()`"'\\])+|[\n;&|()`]/g;
const PREFIX =
  /^(\w+=.*|if|then|else|elif|do|while|until|!|\{|time|env|exec|command|nice|sudo|cross-env|dotenv|npx|bunx|uvx|nyc|c8|xvfb-run|timeout|\d+[sm]?|-.*|[@+-]+)$/s;

/** Programs whose arguments may name scripts of `package.json`. */
export const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/;

/** The simple commands in a script, each as its words from the program's name on. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of script.slice(0, 200_000).matchAll(TOKEN)) {
    if (/^[\n;&|()`]$/.test(token)) commands.push([]);
    else if (!/^(#|\\\r?\n)/.test(token))
      commands.at(-1)?.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/gs, "$1$2"));
  }
  return commands.flatMap((words) => {
    const options = words
      .filter((word) => word.startsWith("NODE_OPTIONS="))
      .map((word) => ["node", ...word.slice(13).split(/\s+/)]);
    const start = words.findIndex((word) => !PREFIX.test(word));
    const command = start < 0 ? [] : words.slice(start);
    const isWrapped = /^(uv|poetry|pipenv|pdm|hatch) run$|^(npm|pnpm|yarn|bundle) exec$/.test(
      command.slice(0, 2).join(" "),
    );
    const inner = isWrapped ? command.slice(2) : command;
    return [
      ...options,
      inner.slice(
        Math.max(
          0,
          inner.findIndex((word) => !word.startsWith("-")),
        ),
      ),
    ].filter((found) => found.length > 0);
  });
}

export interface Rule {
  targets: string[];
  needs: string[];
  recipe: string;
  text: string;
}

/** A Makefile's rules, with its plain variables filled in. */
export function makeRules(makefile: string): Rule[] {
  const text = makefile.replace(/\r\n/g, "\n").replace(/\\\n\s*/g, " ");
  const variables = new Map(
    [...text.matchAll(/^(\w+)\s*[:?]*=\s*(.*)$/gm)].map(([, name, value = ""]) => [name, value]),
  );
  variables.set("MAKE", "make");
  const fill = (part: string) => part.replace(/\$[({](\w+)[)}]/g, (_whole, name) => variables.get(name) ?? "");
  const words = (part: string) => fill(part).split(/\s+/).filter(Boolean);
  const rules = text.matchAll(/^([^\s#:=][^:=\n]*):(?!:?=)([^;\n]*);?(.*(?:\n+\t.*)*)/gm);
  return [...rules].map(([whole, targets = "", needs = "", recipe = ""]) => ({
    targets: words(targets),
    needs: words(needs.replace(/#.*/, "")),
    recipe: fill(fill(recipe)).replace(/^\s*[@+-]+/gm, ""),
    text: whole,
  }));
}
