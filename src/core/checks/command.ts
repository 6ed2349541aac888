export interface SimpleCommand {
  program: string;
  args: string[];
  /** The variables that are set in front of it. */
  assigns: string[];
  /** The operator before it, if any. */
  after?: string;
}

const TOKEN = /(\d?[<>]+&?\s*[^\s;&|]*)|(&&|\|\||[;|&\n])|((?:"[^"]*"|'[^']*'|\\.|[^\s;&|<>"'\\])+)/g;
const WRAPPER = /^(npx|bunx|env|cross-env|time|nice|timeout|c8|nyc|xvfb-run|exec)$/;
const RUNNER =
  /^(jest|vitest|_?mocha|ava|tap|tape|uvu|jasmine|karma|borp|pytest|py\.test|nose2|tox|nox|rspec|phpunit|pest|ctest|bats|prove|gotestsum|ginkgo)$/;
const LAUNCHER =
  /^(npm|pnpm|yarn|bun|deno|g?make|just|task|rake|go|cargo|mvnw?|gradlew?|dotnet|mix|swift|dart|flutter|sbt|bazel|composer|turbo|nx|ng|playwright|uv|poetry|pdm|hatch|pipenv|bundle|coverage)$/;
const INTERPRETER = /^(node|tsx|python[\d.]*|py|sh|bash|ruby|perl|php)$/;
const TEST_WORD = /(^|[^a-z])(tests?|specs?|unittest|nextest|runtests)($|[^a-z])/i;

/** The commands of a shell line, as far as splitting at its operators can tell. */
export function simpleCommands(line: string): SimpleCommand[] {
  const parts: { words: string[]; after?: string }[] = [{ words: [] }];
  for (const [, , operator, word] of line.matchAll(TOKEN)) {
    if (operator) parts.push({ words: [], after: operator });
    else if (word) parts.at(-1)?.words.push(word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
  }
  return parts.flatMap(({ words, after }) => {
    const start = words.findIndex((word) => !/^\w+=/.test(word));
    const assigns = start < 0 ? words : words.slice(0, start);
    const [program = "", ...args] = words.slice(assigns.length);
    return words.length > 0 ? [{ program, args, assigns, after }] : [];
  });
}

const programName = (path: string): string => path.replace(/^.*[\\/]|\.(exe|cmd|bat)$/g, "");

function startsTests([program = "", ...args]: readonly string[]): boolean {
  const name = programName(program);
  if (RUNNER.test(name)) return true;
  if (WRAPPER.test(name))
    return startsTests(
      args.filter((arg, at) => arg === "--test" || (at > 0 && arg === "-m") || !/^(-|\d|\w+=)/.test(arg)),
    );
  if (/^mvnw?$/.test(name) && args.some((arg) => /^-D(skipTests|maven\.test\.skip)/.test(arg))) return false;
  if (LAUNCHER.test(name)) {
    const words = args.filter((arg) => !arg.startsWith("-"));
    const task = /^(run|run-script|exec)$/.test(words[0] ?? "") ? words[1] : words[0];
    return (
      RUNNER.test(task ?? "") ||
      /^(test|nextest)/.test(task ?? "") ||
      startsTests(words.slice(1)) ||
      words.at(-1) === "test"
    );
  }
  if (!INTERPRETER.test(name)) return /[\\/]/.test(program) && TEST_WORD.test(name);
  if (args.includes("--test")) return true;
  if (args.some((arg) => /^(-c|--check|-e|--eval|-p)$/.test(arg))) return false;
  const script = args.find((arg) => !arg.startsWith("-")) ?? "";
  return RUNNER.test(script) || TEST_WORD.test(programName(script));
}

/** Whether a command line, by its words alone, means to run tests. */
export const looksLikeTests = (line: string): boolean =>
  simpleCommands(line).some(({ program, args }) => startsTests([program, ...args]));
