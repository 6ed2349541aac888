import { delimiter, join } from "node:path";
import type { Language } from "../language.js";
import { evidence } from "./evidence.js";
import { harness } from "./harness.js";
import { installs } from "./installs.js";
import { extensions, phpProjects } from "./project.js";
import { teamCityReader } from "./reader.js";
import { symbols } from "./symbols.js";
import { tests } from "./tests.js";

export const php: Language = {
  extensions,
  testFiles: {
    names: /(^|\/)[Tt]ests?\/.*Test\.php$|\.phpt$/,
    looseNames: /Test\.php$/,
    found: { names: /Test\.php$/, inline: /$^/ },
  },
  projects: {
    find: phpProjects,
    manifests: { "composer.json": ["composer.lock"] },
    recipes: [[/phpunit|composer test/, /phpunit|composer.* test/i]],
    rewrites: /\b(phpcbf|php-cs-fixer fix|pint)\b(?!.*--(dry-run|test))/,
    leavesWorktree: /\bcomposer (global|self-update)\b/,
  },
  commands: {
    runners: /^(phpunit(\.phar)?|pest|paratest)$/,
    takeVerb: /^composer$/,
    interpreters: /^php$/,
    linters: /\b(phpstan|psalm|phpcs|php-cs-fixer)\b/,
    builds: /^composer dump-?autoload\b/,
  },
  droppings: {
    files: /(^|\/)\.(phpunit\.result|php[-_]cs(-fixer)?)\.cache$/,
    caches: /(^|\/)\.phpunit\.cache$/,
    installs: [[/^vendor$/, ["composer/ClassLoader.php"]]],
  },
  installs,
  runners: {
    variables: ({ PHP_INI_SCAN_DIR: own }, assets) => ({
      // An empty entry stands for PHP's own folder, and an empty list for none.
      PHP_INI_SCAN_DIR: (own === "" ? "" : `${own ?? ""}${delimiter}`) + join(assets, "php"),
      GAFFER_PHP: join(assets, "php", "gaffer.php"),
      GAFFER_PHP_OWN_INI: own,
    }),
    format: { file: { ending: ".teamcity", reader: teamCityReader } },
    signs: {
      total: [/^OK \((\d+) tests?, \d+ assertions?\)/, /^Tests: (\d+), Assertions: /],
      coverage: /^ {2}Lines: +([\d.]+)% \(\d+\/\d+\)/,
      cannotStart: /^Could not open input file: |^PHPUnit requires the ".*" extension/,
      missingCode: /vendor\/autoload\.php|Composer detected issues in your platform/,
      frame: /^#\d+ \S+\(\d+\): /,
      foreignFrame: /[\s\\/]vendor[\\/]|\/usr\/share\/php\/|^phar:/,
    },
  },
  harness,
  symbols,
  tests,
  evidence,
};
