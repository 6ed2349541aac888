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
  /^(npm|pnpm|yarn|bun|deno|go|cargo|dotnet|mix|swift|dart|flutter|bazel|composer|turbo|nx|ng|playwright|uv|poetry|pdm|hatch|pipenv|bundle|coverage)$/;
const TAKES_GOALS = /^(g?make|just|task|rake|mvnw?|gradlew?|sbt)$/;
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

/** The steps of a line that only chains them. A line in which one step bears on the next stays whole. */
export function chainOf(line: string): string[] {
  const cuts = [...line.matchAll(TOKEN)].filter(([, , operator]) => operator === "&&" || operator === ";");
  const isPlain = simpleCommands(line).every(
    ({ program }) => !/^([({]|(cd|export|source|\.|set|if|for|while|)$)/.test(program),
  );
  const starts = isPlain ? [0, ...cuts.map((cut) => cut.index + cut[0].length)] : [0];
  return starts.map((start, at) => line.slice(start, isPlain ? cuts[at]?.index : undefined).trim()).filter(Boolean);
}

const programName = (path: string): string => path.replace(/^.*[\\/]|\.(exe|cmd|bat)$/g, "");

/** A wrapper's own flags, numbers and variables come before the command that it runs. */
const wrapped = (args: readonly string[]): readonly string[] =>
  args.slice(
    Math.max(
      0,
      args.findIndex((arg) => !/^(-|\d|\w+=)/.test(arg)),
    ),
  );

function launchesTests(name: string, args: readonly string[]): boolean {
  const words = args.filter((arg) => !arg.startsWith("-"));
  if (TAKES_GOALS.test(name)) {
    return (
      words.some((goal) => /^test/.test(goal)) && !args.some((arg) => /^-D(skipTests|maven\.test\.skip)/.test(arg))
    );
  }
  const [verb = "", task = ""] = words;
  if (verb === "exec" && task.includes(" ")) return looksLikeTests(task);
  if (/^(run|run-script|exec)$/.test(verb)) return /^test/.test(task) || startsTests(args.slice(args.indexOf(task)));
  return /^(test|nextest)/.test(verb) || RUNNER.test(verb);
}

function startsTests([program = "", ...args]: readonly string[]): boolean {
  const name = programName(program);
  if (RUNNER.test(name)) return true;
  if (WRAPPER.test(name)) return startsTests(wrapped(args));
  if (LAUNCHER.test(name) || TAKES_GOALS.test(name)) return launchesTests(name, args);
  if (!INTERPRETER.test(name)) return /[\\/]/.test(program) && TEST_WORD.test(name);
  if (args.includes("--test")) return true;
  if (args.some((arg) => /^(-c|--check|-e|--eval|-p)$/.test(arg))) return false;
  const script = args.find((arg) => !arg.startsWith("-")) ?? "";
  return RUNNER.test(script) || TEST_WORD.test(programName(script));
}

/** Whether a command line, by its words alone, means to run tests. */
export const looksLikeTests = (line: string): boolean =>
  simpleCommands(line).some(({ program, args }) => startsTests([program, ...args]));

/** Whether a command line does nothing but build, so that tests which import its output must come after it. */
export const looksLikeBuild = (line: string): boolean =>
  /^(cd ('[^']*'|\S+) && )?((npm|pnpm|yarn|bun)( run)? (build|compile|bundle|prepare)(:[\w:-]+)?|make build)$/.test(
    line.trim(),
  );
