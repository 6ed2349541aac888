const TEST_NAMES = [
  /\.(test|spec|test-d|e2e|e2e-spec|cy)\.[cm]?[jt]sx?$/,
  /(^|\/)(test_[^/]*|[^/]+_tests?|tests|conftest)\.py$/,
  /_test\.go$/,
  /(^|\/)([^/]+_)?tests\.rs$/,
  /_(spec|test)\.(rb|exs|dart|c|cc|cpp|sh)$/,
  /\.(bats|snap|snapshot|ambr|golden)$/,
];
/** Runners collect these too, but among sources `commands/test.js` is more often a feature. */
const LOOSE_NAME = /([_-](test|spec)|(^|\/)test(-[^/]+)?)\.[cm]?[jt]sx?$/;
const TEST_FOLDER =
  /(^|\/)([Tt]ests?|__(tests?|mocks|snapshots|fixtures)__|testdata|test[_-](data|fixtures|d)|(unit|integration|e2e)[_-]tests?|e2e|cypress)\/|(^|\/)src\/(it|\w+Test|testFixtures)\//;
const SUPPORT =
  /(^|\/)(testing|specs?|fixtures?|mocks?|snapshots|test[_-]?(utils?|helpers?|support|lib)|setup[_-]?tests?|tests?[._-]?setup)(\/|\.\w+$)/i;
const PRODUCT_ROOT = /(^|\/)(src|lib|app|pkg|internal|cmd|source)\//;
const JVM_PRODUCT = /(^|\/)src\/main\//;

/** A file that a runner collects by its name, or a snapshot. */
export const isNamedAsTest = (path: string): boolean =>
  TEST_NAMES.some((pattern) => pattern.test(path)) ||
  (LOOSE_NAME.test(path) && !PRODUCT_ROOT.test(path)) ||
  (/(^|\/)(Test[A-Z]\w*|\w+(Tests?|IT))\.(java|kt)$/.test(path) && !JVM_PRODUCT.test(path));

/** Named like the support of tests, though products have such names too: `src/fixtures/`, `numpy/testing/`. */
export const mayBeTestSupport = (path: string): boolean =>
  (SUPPORT.test(path) || LOOSE_NAME.test(path)) && !JVM_PRODUCT.test(path);

/** Tests, their helpers, snapshots and fixtures, as far as a path can tell. */
export function isTestFile(path: string): boolean {
  if (isNamedAsTest(path)) return true;
  const folder = TEST_FOLDER.exec(path);
  if (folder) return !JVM_PRODUCT.test(path.slice(0, folder.index + 1));
  if (/(^|\/)(setupTests|(jest|vitest|mocha|tests?)[.-]setup)\.[cm]?[jt]sx?$/.test(path)) return true;
  if (/^specs?\//.test(path)) return /\.([cm]?[jt]sx?|rb|py)$|\/(fixtures|support)\//.test(path);
  return /^(testing|fixtures|test[_-]?(utils?|helpers?|support))\//.test(path);
}

/** A file's name, up to its first dot. */
export const stemOf = (path: string): string => path.replace(/^.*\//, "").replace(/(?<=.)\..*/, "");

/** Where a project keeps what it ships. */
export const isInProductFolder = (path: string): boolean => PRODUCT_ROOT.test(path) || /^bin\//.test(path);
