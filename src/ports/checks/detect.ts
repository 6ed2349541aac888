import type { Snapshot } from "../../core/snapshot.js";
import { WINDOWS } from "../process/table.js";
import { nodeChecks } from "./detect-node.js";
import { pythonChecks } from "./detect-python.js";
import { readMakefile } from "./manifests.js";

/** For a detected check, what a Makefile's recipe says when it runs the same. */
const SAME_IN_MAKE: [check: RegExp, recipe: RegExp][] = [
  [/^(npm|pnpm|yarn|bun) (run )?test/, /\b(npm|pnpm|yarn|bun) (run )?test|\b(jest|vitest|mocha)\b|node .*--test/],
  [/ (pytest|unittest|manage\.py test)/, /\b(pytest|unittest|manage\.py test|tox|nox)\b/i],
  [/^go test/, /\bgo[)}]? ?test/i],
  [/^cargo test/, /\bcargo[)}]? (test|nextest)/i],
  [/mvn|gradle/, /mvn|gradle/i],
  [/^mypy/, /\bmypy\b/i],
  [/^ruff/, /\bruff\b/i],
  [/^go vet/, /\bgo[)}]? vet/i],
  [/ run lint/, /\b(npm|pnpm|yarn|bun) (run )?lint/],
];
const CHANGES_FILES =
  /--(fix|write|watch)(?![\w-])|\b(gofmt|goimports)\b.* -w\b|\b(black|isort|ruff format|cargo fmt|go fmt)\b(?!.*--(check|diff))/;

async function compiledChecks(files: Snapshot, has: (path: string) => boolean): Promise<string[]> {
  const wrapper = (name: string, ending: string) => (WINDOWS ? `.\\${name}.${ending}` : `./${name}`);
  const checks: string[] = [];
  if (has("go.mod")) checks.push("go test ./...", "go vet ./...");
  if (has("Cargo.toml")) {
    checks.push(
      /^\[workspace\]/m.test((await files.read("Cargo.toml")) ?? "") ? "cargo test --workspace" : "cargo test",
    );
  }
  if (has("pom.xml")) checks.push(`${has("mvnw") ? wrapper("mvnw", "cmd") : "mvn"} -B test`);
  else if (has("gradlew")) checks.push(`${wrapper("gradlew", "bat")} test`);
  return checks;
}

/** A Makefile's target knows the project's flags and variables, so it stands in for the command that it runs. */
async function withMake(files: Snapshot, detected: string[]): Promise<string[]> {
  const { targets } = (await readMakefile(files)) ?? {};
  if (!targets) return detected;
  const reached = (name: string, seen = new Set<string>()): Set<string> => {
    if (seen.has(name) || !targets.has(name)) return seen;
    seen.add(name);
    for (const need of targets.get(name)?.needs ?? []) reached(need, seen);
    return seen;
  };
  const recipeOf = (name: string) => [...reached(name)].map((each) => targets.get(each)?.recipe).join("\n");
  const done = new Set<string>();
  const kinds = [["test", "tests", "check"], ["typecheck"], ["lint"], detected.length === 0 ? ["build"] : []];
  const chosen = kinds.flatMap((names) => {
    const name = names.find((each) => targets.has(each) && !CHANGES_FILES.test(recipeOf(each)));
    if (!name || done.has(name)) return [];
    reached(name, done);
    return [name];
  });
  const recipes = chosen.map(recipeOf).join("\n");
  const isCovered = (check: string) => SAME_IN_MAKE.some(([is, runs]) => is.test(check) && runs.test(recipes));
  return [...chosen.map((name) => `make ${name}`), ...detected.filter((check) => !isCovered(check))];
}

/** The commands for a project's tests, types, lint and build. `root` is the checkout, where ignored tools lie. */
export async function detectChecks(files: Snapshot, root: string): Promise<string[]> {
  const paths = new Set(await files.files());
  const has = (path: string) => paths.has(path);
  const found = await Promise.all([nodeChecks(files, has), pythonChecks(files, has, root), compiledChecks(files, has)]);
  return withMake(files, found.flat());
}
