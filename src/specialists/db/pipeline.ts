import { existsSync, realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { blocked } from "../../engine/halt.js";
import { completed, type Stage } from "../../engine/pipeline.js";
import { UsageError } from "../../system/errors.js";
import { leavesRepo, normalisePath } from "../../system/paths.js";
import { oneLine, plural } from "../../system/text.js";
import type { Specialist } from "../specialist.js";
import { DIALECTS, type Dialect } from "./dialect.js";
import { type Judgement, verdictOf } from "./findings.js";
import { migrationsIn, newestIn } from "./migrations.js";
import { type Input, inputOf, judge, judgeTip, raiseWarnings, resultOf } from "./verdict.js";
import { writeStage } from "./write.js";

const checkStage = (path: string): Stage => ({
  name: "db-check",
  async run(run) {
    const findings = await judgeTip(run, async () => {
      const files = run.services.repo.at(run.state.tip);
      const named = migrationsIn(await files.files()).find((each) => [each.path, each.up, each.down].includes(path));
      const judgements: Judgement[] = [];
      for (const migration of named ? [named] : await newestIn(path, files))
        judgements.push(await judge(run, migration));
      if (judgements.length > 0) return judgements;
      throw new UsageError(
        `There is no migration in ${oneLine(path)}, or git ignores it.`,
        "Give a folder with up.sql and down.sql, or a migration of Prisma, Drizzle, Knex, Alembic or Django.",
      );
    });
    const blocks = findings.filter(({ level }) => level === "BLOCK");
    if (blocks.length > 0) {
      const approval = blocks.some(({ loss }) => loss) ? " If the loss of data is meant, pass --allow-data-loss." : "";
      throw blocked(
        "review",
        `The migration has ${plural(blocks.length, "fault")}. Mend it, and check it again.${approval}`,
      );
    }
    raiseWarnings(run, findings);
    return completed({ verdict: verdictOf(findings) });
  },
});

function pathInRepo(typed: unknown, cwd: string, root: string): string | undefined {
  if (typeof typed !== "string") return undefined;
  const full = resolve(cwd, typed.replaceAll("\\", "/"));
  const path = normalisePath(relative(root, existsSync(full) ? realpathSync(full) : full)) || ".";
  if (leavesRepo(path)) throw new UsageError(`${oneLine(typed)} is outside the repository.`, "Give a path inside it.");
  return path;
}

function dialectOf(typed: unknown): Dialect | undefined {
  if (typeof typed !== "string") return undefined;
  const name = typed
    .toLowerCase()
    .replace(/^(postgresql|pg)$/, "postgres")
    .replace(/^sqlite3$/, "sqlite");
  const dialect = DIALECTS.find((each) => each === name);
  if (!dialect)
    throw new UsageError(
      `"${oneLine(typed)}" is no dialect that gaffer knows.`,
      `Give one of: ${DIALECTS.join(", ")}.`,
    );
  return dialect;
}

export const specialist: Specialist = {
  request({ words, flags, cwd, root }) {
    const input: Input = {
      check: pathInRepo(flags.check, cwd, root),
      dir: pathInRepo(flags.dir, cwd, root),
      dialect: dialectOf(flags.dialect),
      allowDataLoss: flags.allowDataLoss === true,
    };
    const goal = words.join(" ").trim();
    if ((input.check === undefined) === (goal === ""))
      throw new UsageError(
        "Give either a request or --check PATH.",
        'For example: gaffer db "add a nickname to users"',
      );
    if (input.check === undefined) return { goal, input };
    if (!existsSync(resolve(root, input.check)))
      throw new UsageError(
        `${oneLine(input.check)} does not exist.`,
        "Give the folder that holds up.sql and down.sql.",
      );
    return { goal: `Check ${input.check}`, input, readOnly: true, agentOptional: true };
  },
  stages(state) {
    const { check } = inputOf(state);
    return [check === undefined ? writeStage : checkStage(check)];
  },
  result: resultOf,
};
