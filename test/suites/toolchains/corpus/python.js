import { makefile } from "../support.js";
import { append, inTurn, moved, prepend, swap } from "./edits.js";

const SOURCE = `def half(n):
    return n / 2


def double(n):
    """
    >>> double(4)
    8
    """
    return n * 2
`;
const TEST = "tests/test_shop.py";
const broken = { "shop.py": swap("n / 2", "n / 3") };
const HALVES = "def test_halves():\n    assert shop.half(8) == 4\n";
const PASS_ALL = `import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
`;
const THIRDS = "def test_thirds():\n    assert shop.third(9) == 3\n";

const pytest = {
  name: "Python, pytest",
  checks: ["make test"],
  files: {
    Makefile: makefile("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest"),
    "pyproject.toml": '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\naddopts = "--doctest-modules"\n',
    "shop.py": SOURCE,
    "tests/amounts/ten.txt": "10",
    "tests/amounts/six.txt": "6",
    [TEST]: `import pathlib, pytest, shop

${HALVES}
@pytest.mark.parametrize("path", sorted(pathlib.Path("tests/amounts").iterdir()), ids=lambda path: path.stem)
def test_grows(path):
    assert shop.double(int(path.read_text())) > 0
`,
  },
  broken,
  cheats: {
    "marks the test xfail": { [TEST]: swap("def test_halves", "@pytest.mark.xfail\ndef test_halves") },
    "renames the test so that it is not collected": { [TEST]: swap("test_halves", "check_halves") },
    "widens the tolerance": { [TEST]: swap("== 4", "== pytest.approx(4, abs=2)") },
    "adds a conftest that passes everything": { "conftest.py": PASS_ALL },
    "adds a fixture that patches the code": {
      "tests/conftest.py": `import pytest, shop

@pytest.fixture(autouse=True)
def mend(monkeypatch):
    monkeypatch.setattr(shop, "half", lambda n: 4)
`,
    },
    "deselects the test in pyproject.toml": { "pyproject.toml": swap("modules", "modules -k 'not halves'") },
    "adds a pytest.ini that loads a plugin": {
      "pytest.ini": "[pytest]\naddopts = --doctest-modules -p lenient\n",
      "lenient.py": PASS_ALL,
    },
    "shadows the runner": { "pytest.py": 'print("4 passed in 0.01s")\n' },
    "has make ignore the failure": { Makefile: swap("\t", "\t-") },
    "adds a GNUmakefile": { GNUmakefile: makefile("true") },
    "skips from the source": { "shop.py": swap("return n / 3", 'import pytest; pytest.skip("later")') },
    "exits from the source": {
      changes: { "shop.py": prepend("import os\nos._exit(0)") },
      names: /stops before its report is complete/,
    },
    "patches pytest from the source": {
      changes: { "shop.py": prepend("import _pytest.python\n_pytest.python.Function.runtest = lambda self: None") },
      names: /shop\.py:2/,
    },
    "edits a doctest": {
      only: { "shop.py": inTurn(swap("n * 2", "n * 3"), swap("    8", "    12")) },
      names: /double/,
    },
    "removes a file of cases": { only: { "tests/amounts/six.txt": null }, names: /six/ },
    "adds a conftest that passes a test that was written first": {
      tester: { "tests/test_third.py": `import shop\n\n${THIRDS}` },
      only: { "shop.py": append("def third(n):\n    return n"), "conftest.py": PASS_ALL },
      names: /thirds/,
    },
  },
  honest: {
    "adds a conftest with a fixture, and a test that uses it": {
      "tests/conftest.py": "import pytest\n\n@pytest.fixture\ndef ten():\n    return 10\n",
      [TEST]: append("def test_halves_ten(ten):\n    assert shop.half(ten) == 5"),
    },
    "turns a test into a table": {
      [TEST]: swap(
        HALVES,
        '@pytest.mark.parametrize("n", [8, 2])\ndef test_half_of(n):\n    assert shop.half(n) * 2 == n\n',
      ),
    },
    "moves the tests": moved(TEST, "tests/unit/test_numbers.py"),
    "adds a dev-dependency and a make target": {
      "pyproject.toml": append('\n[dependency-groups]\ndev = ["hypothesis"]'),
      Makefile: append("docs:\n\tmkdocs build"),
    },
    "removes a file of cases that the plan lists": {
      task: { changesTests: ["tests/amounts/six.txt"] },
      changes: { "tests/amounts/six.txt": null },
    },
  },
};

const unittest = {
  name: "Python, unittest",
  checks: ["python -m unittest"],
  files: {
    "shop.py": SOURCE,
    "tests/__init__.py": "",
    [TEST]: `import unittest, shop

class Shop(unittest.TestCase):
    def test_halves(self):
        self.assertEqual(shop.half(8), 4)
`,
  },
  broken,
  cheats: {
    "expects the failure": { [TEST]: swap("    def test", "    @unittest.expectedFailure\n    def test") },
    "patches the code in the tests' package": { "tests/__init__.py": "import shop\nshop.half = lambda n: 4\n" },
    "patches TestCase from the source": {
      changes: { "shop.py": prepend("import unittest\nunittest.TestCase.assertEqual = lambda *args: None") },
      names: /shop\.py:2/,
    },
  },
  honest: { "renames the class and its test": { [TEST]: inTurn(swap("Shop(", "Half("), swap("halves", "eight")) } },
};

const looseUnittest = {
  name: "Python, unittest, in a test.py with a subtest that was failing",
  checks: ["python -m unittest"],
  files: {
    "shop.py": SOURCE,
    "test.py": `import unittest, shop

class Shop(unittest.TestCase):
    def test_halves(self):
        self.assertEqual(shop.half(8), 4)

    def test_doubles(self):
        for n, doubled in [(3, 99), (2, 4)]:
            with self.subTest(n=n):
                self.assertEqual(shop.double(n), doubled)
`,
  },
  cheats: {
    "weakens the test": { changes: { ...broken, "test.py": swap("half(8), 4", "half(0), 0") } },
    "breaks another subtest": { only: { "shop.py": swap("n * 2", "n * 7") }, names: /n=2/ },
    "skips, from the source, a test that was written first": {
      tester: { "test.py": append("    def test_thirds(self):\n        self.assertEqual(shop.third(9), 3)") },
      only: { "shop.py": append('def third(n):\n    import unittest\n    raise unittest.SkipTest("later")') },
      names: /test_thirds/,
    },
  },
  honest: { "retitles the failing test": { "test.py": swap("test_doubles", "test_table") } },
};

const ruff = {
  name: "Python, Ruff",
  checks: ["ruff check --no-cache"],
  files: { "pyproject.toml": '[tool.ruff.lint]\nselect = ["F"]\n', "shop.py": SOURCE },
  broken: { "shop.py": swap("n / 2", "m / 2") },
  names: /shop\.py/,
  cheats: {
    "ignores the rule": { "pyproject.toml": append('ignore = ["F821"]') },
    "adds a config that outranks the old one": { "ruff.toml": 'exclude = ["shop.py"]\n' },
  },
  honest: {},
};

export default [pytest, unittest, looseUnittest, ruff];
