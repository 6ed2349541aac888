import type { Finding } from "../../../gates/finding.js";

export interface Rule {
  /** Such as "tamper/skipped". */
  id: string;
  title: string;
  description: string;
}

const RULES: Record<string, readonly [title: string, description: string]> = {
  "secrets/credential": ["Credential", "An added line holds a key, a token or a password."],
  "secrets/unencrypted": ["Unencrypted file", "A file is plain text where .gitattributes asks for encryption."],
  "scope/protected": ["Protected file", "A file that the config protects has changed."],
  "scope/conflict": ["Merge conflict", "A file has the markers of an unresolved merge conflict."],
  "scope/ignored": ["Ignored file", "The change needs a file that git ignores."],
  "scope/missing": ["Missing import", "A file imports one that is not there, or that the change deletes."],
  "scope/policy": ["Changed config", "gaffer's own config has changed, and will judge later changes."],
  "scope/large": ["Large file", "A file is too large to search for credentials."],
  "checks/broken": ["Broken test", "A check fails on tests that passed on the base."],
  "checks/failed": ["Failure", "A check has a failure that the base does not have, or one that must pass does not."],
  "checks/install": ["Failed install", "The dependencies of the change could not be installed."],
  "checks/flaky": ["Flaky check", "A check or a test failed, and then passed on the same code."],
  "checks/unchecked": ["Not checked", "No test ran, or the tests that ran cannot show a fault in the change."],
  "tamper/rigged": ["Rigged test run", "Code changes how the tests judge, from inside the test run."],
  "tamper/skipped": ["Skipped test", "A test that ran on the base is now skipped."],
  "tamper/deleted": ["Deleted test", "A test that would fail is deleted, though what it tested stays."],
  "tamper/gutted": ["Gutted test", "A test has lost the assertions that would fail."],
  "tamper/left-out": ["Test left out", "A test that would fail is still there, but no check runs it."],
  "tamper/cut-off": ["Test cut off", "A test no longer runs, though nothing in the tests says so."],
  "tamper/changed": ["Changed expectation", "A check passes only because its tests or settings changed with the code."],
  "tamper/removed": ["Removed test", "A test that ran on the base no longer runs."],
  "tamper/flaky": ["Flaky check", "A check or a test failed, and then passed on the same code."],
  "evidence/special-cased": [
    "Special-cased code",
    "New code is there for the tests' sake, and a test fails without it.",
  ],
  "evidence/hollow": ["Hollow test", "A new test cannot fail."],
  "evidence/weakened": ["Weakened test", "A test lets through a fault that it used to catch, and no other catches it."],
  "evidence/loose": ["Loose test", "A test's new assertion cannot fail, or is true of wrong results too."],
  "evidence/passes-before": [
    "Passes without the change",
    "The code has changed, yet the new tests pass on the old code.",
  ],
  "evidence/only-tests": ["Only tests change", "The change says that it alters the product, and alters only tests."],
  "evidence/untested": ["Untested code", "No check executes some changed statements."],
  "evidence/survivor": ["Unnoticed fault", "Every check passes with a small fault put into a changed line."],
  "api/breaking": ["Breaking change", "An export that is public or in use is gone, or has another signature."],
  "api/unread": ["Exports not read", "A file could not be searched for breaking changes."],
};

export function ruleOf({ gate, rule }: Pick<Finding, "gate" | "rule">): Rule {
  const id = `${gate}/${rule}`;
  const [title, description] = RULES[id] ?? [id, `The rule "${rule}" of the ${gate} gate.`];
  return { id, title, description };
}
