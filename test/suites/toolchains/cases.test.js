import { expect, test } from "vitest";
import { project } from "../../support/project.js";

test("a deleted test is one finding, however many cases it had", async () => {
  const kept = "import pytest\nfrom fee import fee\n\ndef test_is_there():\n    assert True\n";
  const cases = '\n@pytest.mark.parametrize("total", [1, 2, 3])\ndef test_costs(total):\n    assert fee(total) == 5\n';
  const box = project({
    files: { "fee.py": "def fee(total):\n    return 5\n", "test_fee.py": kept + cases },
    config: { checks: ["python -m pytest"], setup: "", evidence: "off" },
  });
  box.write({ "fee.py": "def fee(total):\n    return 50\n", "test_fee.py": kept });
  const { report } = await box.gaffer("check", "--json");
  expect(report.findings).toMatchObject([{ rule: "deleted", message: expect.stringContaining("2 more cases") }]);
});
