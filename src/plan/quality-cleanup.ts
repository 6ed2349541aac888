import { oneLine } from "../system/text.js";
import type { Plan } from "./schema.js";
import { anyOf, plainWords } from "./wording.js";

const SMELLS: Record<string, RegExp> = {
  "dead code": anyOf("dead code|unused|unreachable|commented.out"),
  duplication: anyOf("duplicat\\w+|de.?dup\\w*|copy.past\\w+"),
  naming: anyOf("renam\\w+|naming"),
  "needless abstraction": anyOf("(needless|unnecessary|pointless) (abstraction|wrapper|layer)s?|over.engineer\\w+"),
  "long code": anyOf("(long|huge|god) (function|method|file|class|object)(e?s)?|deep(ly)? nest\\w+"),
  "error handling": anyOf("error handling|swallowed (error|exception)s?|empty catch(es)?"),
  "magic values": anyOf("magic (number|string|value)s?"),
};

const CLEAN_UP = anyOf(
  "refactor\\w*|tidy|de.?slop|code smells?|tech(nical)? debt|dead code|de.?duplicate (the )?(code|logic|helpers)",
  "clean.?up|clean \\S+ up|simplify|remove (the )?(unused|duplicat\\w+)|don dep|tai cau truc|aufraumen|nettoyer|limpiar",
);
const NEW_BEHAVIOUR = /^\W*(add|create|implement|build|write|support|fix|make)\b/;
const RUNS_TESTS = /test|spec\b|jest|mocha|\btox\b|phpunit|\bava\b|\b(?:make|gradlew?) check|mvnw? verify/;
const QUALITY_GATE =
  /lint|\btsc\b|type.?check|build|compile|\bvet\b|clippy|mypy|pyright|ruff|flake8|biome|rubocop|fmt|format|prettier|knip|phpstan|\bcheck\b|\bverify\b/;
const STATED_GAP = anyOf(
  "(test|testing|coverage) gap|untested|not (covered|tested)|(no|without|lacks?|missing) (\\w+ ){0,2}(tests?|coverage)",
);

/** What a plan that only tidies code must also have. Other plans have no findings here. */
export function measureCleanUp(plan: Plan): string[] {
  const goal = plainWords(plan.goal.slice(0, 500));
  if (!CLEAN_UP.test(goal) || NEW_BEHAVIOUR.test(goal)) return [];
  const commands = [...plan.tasks.flatMap(({ checks = [] }) => checks), ...(plan.criteria ?? []).map((c) => c.check)];
  const runs = (pattern: RegExp) => commands.some((command) => pattern.test(command?.toLowerCase() ?? ""));
  const remarks = [
    plan.background,
    plan.constraints,
    plan.assumptions,
    plan.risks?.flatMap(({ risk, mitigation }) => [risk, mitigation]),
    plan.tasks.map(({ background }) => background),
  ];
  const findings: string[] = [];
  const tested = runs(RUNS_TESTS) || plan.tasks.some(({ tests }) => tests?.length);
  if (!tested && !STATED_GAP.test(plainWords(remarks.flat().join(". ")))) {
    findings.push("A clean-up needs regression tests: add a check that runs them, or state the test gap as a risk.");
  }
  for (const task of plan.tasks) {
    // "Remove the unused renaming helper" is one job, so each clause gives at most one smell.
    const clauses = plainWords(task.goal).split(/[,;.] | and | then | also /);
    const smells = new Set(clauses.flatMap((clause) => Object.keys(SMELLS).find((s) => SMELLS[s]?.test(clause)) ?? []));
    if (smells.size > 1) {
      findings.push(
        `Split the task "${oneLine(task.id)}" into one pass per smell: it mixes ${[...smells].join(", ")}.`,
      );
    }
  }
  if (!runs(QUALITY_GATE)) findings.push("A clean-up needs quality gates: add a lint, type or build check.");
  return findings;
}
