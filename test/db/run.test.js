import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { project } from "../support/project.js";
import { scratch } from "../support/repo.js";

const FIRST = "migrations/001_users/up.sql";
const FILES = {
  ".gitignore": ".env*\n",
  [FIRST]: "CREATE TABLE users (id INTEGER PRIMARY KEY AUTOINCREMENT, fax TEXT);\n",
  "migrations/001_users/down.sql": "DROP TABLE users;\n",
};
const SAFE = ["ALTER TABLE users ADD nick TEXT;", "ALTER TABLE users DROP nick;"];
const LOSSY = ["ALTER TABLE users DROP fax;", "ALTER TABLE users ADD fax TEXT;"];

const writes =
  ([up, down], more) =>
  (call) => {
    const [, folder] = /Write (\S+)\/up\.sql/.exec(call.prompt);
    call.write({ [`${folder}/up.sql`]: up, [`${folder}/down.sql`]: down, ...more });
  };

test("a worker's unsafe migration and its edit of history go back to it, and the mended one is proved", async () => {
  const worker = (call) =>
    call.task === "migration"
      ? writes(["ALTER TABLE users ADD nick TEXT NOT NULL;", ""], { [FIRST]: `${FILES[FIRST]}-- edited\n` })(call)
      : writes(SAFE, { [FIRST]: FILES[FIRST] })(call);
  const box = project({ files: FILES, config: { checks: [] }, roles: { worker } });
  const { code, report } = await box.gaffer("db", "add a nick to users", "--json");
  expect(report).toMatchObject({ status: "DONE", verdict: "PASS", migrations: [{ provedOn: "SQLite (sql.js)" }] });
  expect(code).toBe(0);
  const [, fix, ...rest] = box.calls();
  for (const fault of [/NOT NULL with no default/, /no rollback/, /earlier migration is modified/])
    expect(fix.prompt).toMatch(fault);
  expect(rest).toEqual([]);
  expect(box.changed(report)).toEqual(
    ["down", "up"].map((half) => expect.stringMatching(`^migrations/\\d{14}_add_a_nick_to_users/${half}.sql$`)),
  );
  expect(box.read(".gaffer/schema-changelog.md")).toMatch(/PASS: add a nick to users/);
  expect(box.git("status", "--porcelain")).toBe("");
});

test("--yes approves no data loss, and a worker that insists on it is stopped at the cap", async () => {
  const worker = (call) => writes([`${LOSSY[0]} -- ${call.task}`, LOSSY[1]])(call);
  const box = project({ files: FILES, config: { checks: [], limits: { qualityLoops: 1 } }, roles: { worker } });
  const asked = await box.gaffer("db", "tidy users", "--yes", "--json");
  expect([asked.code, asked.report.question.text]).toEqual([3, expect.stringContaining("drops the column users.fax")]);
  const { code, report } = await box.gaffer("answer", "reject", "--json");
  expect([code, report.status, report.verdict, box.calls().length]).toEqual([1, "BLOCKED", "BLOCK", 2]);
  expect(box.exists(".gaffer/schema-changelog.md")).toBe(false);
});

test("approved data loss is a warning, and no agent, check or setup sees the project's database", async () => {
  const log = join(scratch(), "seen");
  const tell = (who) => `echo "${who} $DATABASE_URL $DB_HOST $OTHER $(cat .env .env.plain 2>/dev/null)" >> "${log}"`;
  let hadEnvFile;
  const worker = (call) => {
    hadEnvFile = existsSync(join(call.cwd, ".env"));
    writes(LOSSY)(call);
  };
  const env = { DATABASE_URL: "postgres://127.0.0.1:1/real", OTHER: "kept" };
  const box = project({
    files: FILES,
    config: { checks: [tell("check")], setup: tell("setup") },
    roles: { worker },
    env,
  });
  const config = JSON.parse(box.read(".gaffer/config.json"));
  config.agents.played.command = ["sh", "-c", `${tell("agent")}; exec "$@"`, "sh", ...box.agents.played.command];
  box.write({
    ".env": "DB_HOST=127.0.0.1\n",
    ".env.plain": "COLOUR=blue\n",
    ".gaffer/config.json": JSON.stringify(config),
  });

  expect((await box.gaffer("db", "drop the fax", "--json")).code).toBe(3);
  const { code, report } = await box.gaffer("answer", "approve", "--json");
  expect([code, report.status, report.verdict]).toEqual([0, "DONE_WITH_CONCERNS", "WARN"]);
  expect(hadEnvFile).toBe(false);
  expect(new Set(readFileSync(log, "utf8").trim().split("\n"))).toEqual(
    new Set(
      ["setup", "check", "agent"].map(
        (who) => `${who} postgres://withheld.invalid/withheld withheld.invalid kept COLOUR=blue`,
      ),
    ),
  );
});

test("--check judges uncommitted files with no agent, and refuses what is no migration", async () => {
  const box = project({ files: FILES });
  box.write({ "migrations/002_fax/up.sql": LOSSY[0], "migrations/002_fax/down.sql": LOSSY[1] });
  const check = (...args) => box.start(["db", "--json", "--check", ...args], { cwd: join(box.dir, "migrations") }).done;
  expect(await check("002_fax/", "--yes")).toMatchObject({
    code: 1,
    report: {
      verdict: "BLOCK",
      findings: ["BLOCK migrations/002_fax/up.sql:1: Data loss: it drops the column users.fax."],
    },
  });
  expect(await check(".", "--allow-data-loss")).toMatchObject({ code: 0, report: { verdict: "WARN" } });
  expect(await check("..")).toMatchObject({ code: 2, stderr: expect.stringContaining("There is no migration in") });
  expect(box.calls()).toEqual([]);
});

test("of Alembic's folder, --check judges the revisions that no other follows, whatever their names", async () => {
  const revision = (id, parent, up) => ({
    [`alembic/versions/${id}.py`]: `revision: str = "${id}"\ndown_revision = ${parent}\ndef upgrade():\n    ${up}\ndef downgrade():\n    op.execute("SELECT 1")\n`,
  });
  const files = {
    ...revision("f1", "None", "pass"),
    ...revision("e2", "'f1'", "pass"),
    ...revision("d3", "'f1'", "pass"),
    ...revision("a4", '(\n    "e2",\n    "d3",\n)', 'op.drop_table("users")'),
    ...revision("b5", '"f1"  # not "a4"', "pass"),
  };
  const { report } = await project({ files }).gaffer("db", "--json", "--check", "alembic/versions");
  expect(report.migrations.map(({ path }) => path)).toEqual(["alembic/versions/a4.py", "alembic/versions/b5.py"]);
  expect(report.verdict).toBe("BLOCK");
});
