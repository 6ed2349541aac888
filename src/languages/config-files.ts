const CODE = "[cm]?[jt]s";

/** Each tool's settings, by file name, with the word that starts the tool. */
const SETTINGS: readonly [tool: string, files: string][] = [
  ["jest", `jest\\.(.+\\.)?(config|preset)(\\..+)?\\.(${CODE}|json)`],
  ["vitest", `vitest\\.(.+\\.)?(config|workspace|projects)(\\..+)?\\.(${CODE}|json)`],
  ["mocha", "\\.mocharc(\\..+)?|mocha\\.opts"],
  ["ava|playwright|cypress|karma", `(ava|playwright|cypress|karma)\\.conf(ig)?\\.${CODE}`],
  ["jasmine|tap|borp", "jasmine\\.json|\\.taprc|\\.borp\\.ya?ml"],
  ["nyc|c8", `\\.(nyc|c8)rc(\\..+)?|nyc\\.config\\.${CODE}`],
  ["babel|swc", `\\.babelrc(\\..+)?|babel\\.config\\.(${CODE}|json)|\\.swcrc`],
  ["tsc", "[jt]sconfig(\\..+)?\\.json"],
  ["eslint", `\\.eslintrc(\\..+)?|eslint\\.config\\.${CODE}|\\.eslintignore|eslint-suppressions\\.json`],
  ["xo|oxlint", `\\.xo-config(\\..+)?|xo\\.config\\.${CODE}|\\.oxlintrc\\.json`],
  ["biome", "\\.?biome\\.jsonc?"],
  ["prettier|stylelint", `\\.(prettier|stylelint)(rc(\\..+)?|ignore)|(prettier|stylelint)\\.config\\.${CODE}`],
  ["knip|depcruise", `\\.?knip(\\.config)?\\.(jsonc?|${CODE})|\\.dependency-cruiser\\.\\w+`],
  ["npm|yarn|pnpm|bun|node", "\\.npmrc|\\.yarnrc(\\.yml)?|\\.pnpmfile\\.cjs|bunfig\\.toml|node\\.config\\.json"],
  ["turbo|nx", "turbo\\.json|nx\\.json"],
  ["pytest", "\\.?pytest\\.(ini|toml)"],
  ["tox|nox", "tox\\.(ini|toml)|noxfile\\.py"],
  ["ruff", "\\.?ruff\\.toml"],
  ["mypy|pyright", "\\.?mypy\\.ini|pyrightconfig\\.json"],
  ["flake8|pylint|isort|coverage", "\\.flake8|\\.?pylintrc|\\.isort\\.cfg|\\.coveragerc"],
  ["golangci-lint|staticcheck", "\\.golangci\\.\\w+|staticcheck\\.conf"],
  ["cargo", "\\.cargo/config(\\.toml)?|\\.?(clippy|rustfmt)\\.toml|\\.config/nextest\\.toml|rust-toolchain(\\.toml)?"],
  ["mvnw?|gradlew?", "\\.mvn/.+|(mvnw|gradlew)(\\.cmd|\\.bat)?|junit-platform\\.properties|testng\\.xml"],
  ["mvnw?|gradlew?", "(checkstyle|pmd|spotbugs)[\\w-]*\\.xml|META-INF/services/org\\.(junit|testng)\\..+"],
  ["rspec|rubocop|phpunit", "\\.rspec|\\.rubocop\\.yml|phpunit\\.xml(\\.dist)?"],
  ["make|just|task", "(GNUm|M|m)akefile|\\.?[jJ]ustfile|Taskfile\\.ya?ml"],
  ["pre-commit|lefthook|lint-staged", "\\.(husky|githooks)/.+|\\.pre-commit-config\\.yaml|\\.?lefthook\\.ya?ml"],
  ["lint-staged", `\\.lintstagedrc(\\..+)?|lint-staged\\.config\\.${CODE}`],
];
const PATTERNS = SETTINGS.map(([tool, files]) => ({
  tool: new RegExp(`(?<![\\w-])(${tool})(?![\\w-])`),
  files: new RegExp(`(^|/)(${files.replaceAll("\\..+", "\\.[^/]+").replaceAll("(.+\\.)", "([^/]+\\.)")})$`),
}));

/** If a file is a runner's, linter's or compiler's settings, what a command that starts the tool looks like. */
export const toolConfiguredBy = (path: string): RegExp | undefined =>
  PATTERNS.find(({ files }) => files.test(path))?.tool;

const RUNNERS = "_?pytest|unittest|doctest|pluggy|mypy|ruff|flake8|coverage|tox";
const INTRUDERS = [
  /(^|\/)((site|user)customize(\.py|\/__init__\.py)|conftest\.py|[^/]+\.pth)$/,
  new RegExp(`^((src|tests?)/)?(${RUNNERS})(\\.py|/__(init|main)__\\.py)$`),
  /(^|\/)[^/]+\.(dist|egg)-info\/entry_points\.txt$/,
  /(^|\/)(__mocks__|node_modules)\//,
  /(^|\/)src\/\w+\/java\/(org\/(junit|testng|assertj|hamcrest|opentest4j)|junit)\//,
];

/** Whether a file changes what a test run does just by being there. */
export function actsByPresence(path: string, text: string): boolean {
  if (path.endsWith("_test.go")) return /^func\s+(TestMain|init)\s*\(/m.test(text);
  return INTRUDERS.some((pattern) => pattern.test(path));
}

const SETUP_KEY =
  /\b(setupFiles\w*|global(Setup|Teardown)|test(Environment|Runner|Sequencer|ResultsProcessor)|snapshot(Serializers|Resolver)|extends|presets?|plugins|require|import|from|loader|reporters?|runner|resolver|transform|environment|file|include(?=\s+[\w.]))\b["']?[\s:=(]*(\[[^\]]*\]|\{[^}]*\}|["'][^"'\n]+["']|(\n\s*-\s*\S+)+|[\w./-]+)/g;

const SURE_KEY = /^(setupFiles|global|test|snapshot|(require|import)["']?\s*[:=])/;

/**
 * The paths, as written, that settings or a script may load before or around the tests.
 * Those that are not sure may as well be the product's: an import, a plugin's entry point.
 */
export function setUpNamedIn(text: string): { path: string; isSure: boolean }[] {
  return [...text.slice(0, 200_000).matchAll(SETUP_KEY)].flatMap(([setting, key = ""]) => {
    const value = setting.slice(key.length).replaceAll("<rootDir>", ".");
    const paths = value.match(/[\w.@/-]+/g)?.filter((word) => /[./]/.test(word)) ?? [];
    return paths.map((path) => ({ path, isSure: SURE_KEY.test(setting) }));
  });
}
