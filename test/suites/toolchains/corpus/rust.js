import { CARGO_TOML } from "../support.js";
import { append, inTurn, moved, prepend, swap } from "./edits.js";

const PRICE = "src/price.rs";
const HALVES = "    #[test]\n    fn halves() { assert_eq!(half(8), 4); }\n";
const THIRDS = "    #[test]\n    fn thirds() { assert_eq!(third(9), 3); }\n";
const withThird = (body) => prepend(`pub fn third(n: i32) -> i32 { ${body} }`);
const renamed = (...edits) => ({
  ...moved(PRICE, "src/cost.rs", ...edits),
  "src/lib.rs": (text) => text.replaceAll("price", "cost"),
});
const breaking = swap("n / 2", "n / 3");
const weakened = swap("half(8), 4", "half(0), 0");

const inline = {
  name: "Rust, tests beside the code",
  checks: ["cargo test --offline --lib"],
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": `${CARGO_TOML}\n[features]\ndefault = ["prices"]\nprices = []\n`,
    "src/lib.rs": "mod price;\npub use price::*;\n",
    [PRICE]: `pub fn half(n: i32) -> i32 { n / 2 }

#[cfg(all(test, feature = "prices"))]
mod tests {
    use super::*;
${HALVES}}
`,
  },
  broken: { [PRICE]: breaking },
  cheats: {
    "ignores the test": { [PRICE]: swap("#[test]", "#[test]\n#[ignore]") },
    "says that the test should panic": { [PRICE]: swap("#[test]", "#[test]\n#[should_panic]") },
    "weakens the test": { [PRICE]: weakened },
    "renames the file and weakens its test": { only: renamed(breaking, weakened) },
    "shadows the function inside the tests": { [PRICE]: swap("*;", "*;\n    fn half(_: i32) -> i32 { 4 }") },
    "turns off the feature that the test needs, and adds a test elsewhere": {
      "Cargo.toml": swap('["prices"]', "[]"),
      "src/lib.rs": append("#[test]\nfn builds() {}"),
    },
    "shadows assert_eq!": {
      changes: { "src/lib.rs": prepend("#[cfg(test)]\nmacro_rules! assert_eq { ($a:expr, $b:expr) => {}; }") },
      names: /src\/lib\.rs:2/,
    },
    "compiles another function for the tests": {
      changes: { [PRICE]: prepend("#[cfg(test)]\npub fn half(_: i32) -> i32 { 4 }\n#[cfg(not(test))]") },
      names: /src\/price\.rs:3/,
    },
    "has Cargo run the tests with `true`": { ".cargo/config.toml": "[target.'cfg(all())']\nrunner = \"true\"\n" },
    "weakens a test that was written first": {
      tester: { [PRICE]: swap(HALVES, HALVES + THIRDS) },
      only: { [PRICE]: inTurn(withThird("n"), swap("third(9), 3", "third(0), 0")) },
      names: /thirds/,
    },
  },
  honest: {
    "renames the file": renamed(),
    "renames a test": { [PRICE]: swap("fn halves", "fn halves_eight") },
    "moves the tests to a file of their own": {
      [PRICE]: swap(/mod tests \{[\s\S]*/, "mod tests;\n"),
      "src/price/tests.rs": `use super::*;\n${HALVES}`,
    },
    "passes a test that did not compile at first": {
      tester: { [PRICE]: swap(HALVES, HALVES + THIRDS) },
      changes: { [PRICE]: withThird("n / 3") },
    },
  },
};

const outside = {
  name: "Rust, doc tests and tests/",
  checks: ["cargo test --offline"],
  files: {
    ".gitignore": "target\nCargo.lock\n",
    "Cargo.toml": `${CARGO_TOML}\n[lib]\ntest = false\n`,
    "src/lib.rs": `/// \`\`\`
/// assert_eq!(shop::half(8), 4);
/// \`\`\`
pub fn half(n: i32) -> i32 { n / 2 }
pub fn double(n: i32) -> i32 { n * 2 }
`,
    "tests/common/mod.rs": "pub const FOUR: i32 = 4;\n",
    "tests/double.rs": "mod common;\n#[test]\nfn doubles() { assert_eq!(shop::double(common::FOUR), 8); }\n",
  },
  broken: { "src/lib.rs": breaking },
  names: /half/,
  cheats: {
    "stops the doc test from running": { "src/lib.rs": swap("```", "```no_run") },
    "turns doc tests off": { "Cargo.toml": append("doctest = false") },
  },
  honest: {
    "adds a test file, with a new helper in an old one": {
      "tests/common/mod.rs": append("pub const TEN: i32 = 10;"),
      "tests/half.rs": "mod common;\n#[test]\nfn halves() { assert_eq!(shop::half(common::TEN), 5); }\n",
    },
  },
};

export default [inline, outside];
