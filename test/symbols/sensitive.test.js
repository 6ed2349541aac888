import { expect, test } from "vitest";
import { apiChanges } from "../../src/languages/symbols/index.js";
import { isSchemaPath, isSensitivePath } from "../../src/languages/symbols/sensitivity.js";
import { diffOf } from "../support/snapshot.js";

const CHECK =
  "export function allowed(user) {\n  const role = user.role;\n  if (role === 'admin') return true;\n  throw new Error('not an admin');\n}";
const DJANGO = "class User(models.Model):\n    name = models.CharField(max_length=9)\n";
const PRISMA = "model User {\n  id Int @id\n}";
const ENTITY = "@Entity class User { @Id Long id; }";

test.each(
  [
    ["migrations/001_users.sql", null, "CREATE TABLE users (id int);", "schema"],
    ["app/migrations/0002_name.py", null, "operations = [1]", "schema"],
    ["src/db.js", "run('CREATE TABLE a (id int)');", "run('CREATE TABLE a (id int, b text)');", "schema"],
    ["schema.prisma", PRISMA, PRISMA.replace("}", "  name String\n}"), "schema"],
    ["app/models.py", DJANGO, DJANGO.replace("9", "8"), "schema"],
    [
      "models.py",
      "class A(Base):\n    id = mapped_column(Integer)",
      "class A(Base):\n    id = mapped_column(String)",
      "schema",
    ],
    ["src/tables.ts", "const a = pgTable('a', { id: int() });", "const a = pgTable('a', {});", "schema"],
    ["User.java", ENTITY, ENTITY.replace("}", "String name; }"), "schema"],
    ["src/auth/roles.js", CHECK, CHECK.replace("===", "!=="), "auth"],
    ["src/auth/roles.js", CHECK, null, "auth"],
    ["src/routes.js", "app.get('/a', requireAuth, show);", "app.get('/a', show);", "auth"],
    ["views.py", "@login_required\ndef a(r): pass", "def a(r): pass", "auth"],
    [
      "a.go",
      "package a\nfunc f() { if !u.IsAdmin() { return } }",
      "package a\nfunc f() { if !u.IsAdmin() && x { return } }",
      "auth",
    ],
    ["src/auth.js", "const TOKEN_TTL = 60;", "const TOKEN_TTL = 6000;", "auth"],
    ["schema.prisma", PRISMA, `// Why.\n${PRISMA.replace("id Int", "id   Int")}`],
    ["app/models.py", DJANGO, `${DJANGO.replace("9)", "9, help_text='x')")}    def __str__(self): return ''`],
    ["User.java", ENTITY, ENTITY.replace("}", "Long id() { return id; } }")],
    ["queries/a.sql", "select 1;", "select 2;"],
    ["test/db.test.js", null, "run('CREATE TABLE a (id int)');"],
    ["src/ui.js", "say('a');", "say('Create table of contents');"],
    ["src/auth/roles.js", null, CHECK],
    ["src/auth/roles.js", CHECK, `// Why.\n${CHECK.replaceAll("'", '"').replace("not an admin", "admins only here")}`],
    ["src/auth/roles.js", CHECK, CHECK.replace("const role", "console.log(1);\n  let kind").replace("(role", "(kind")],
    [
      "src/routes.js",
      "app.get('/a', requireAuth, show);",
      "app.get('/a', requireAuth, show);\napp.get('/b', requireAuth, show);",
    ],
    ["src/author.js", CHECK, CHECK.replace("===", "!==")],
    ["src/token.js", "function checkToken(t) { return t === 1; }", "function checkToken(t) { return t === 2; }"],
    ["test/auth.test.js", CHECK, ""],
  ].map(([path, before, after, kind]) => [path, before, after, kind]),
)("%s: %s → %s", async (path, before, after, kind) => {
  const { sensitive } = await apiChanges(diffOf(before === null ? {} : { [path]: before }, { [path]: after }));
  expect(sensitive.map((change) => change.kind)).toEqual(kind ? [kind] : []);
});

test("code that only moves is no change", async () => {
  const diff = diffOf(
    { "auth/a.js": CHECK, "a/models.py": DJANGO },
    { "auth/a.js": null, "auth/b.js": CHECK, "a/models.py": null, "a/models/user.py": DJANGO },
  );
  expect((await apiChanges(diff)).sensitive).toEqual([]);
});

test("paths", () => {
  const sensitive = [
    "src/auth/a.ts",
    "OAuth2Client.java",
    "lib/crypto.go",
    "billing/stripe.py",
    "src/resetPassword.js",
  ];
  expect(
    [...sensitive, "src/author.js", "lexer/token.go", "docs/auth.md", "src/catalog/index.js"].filter(isSensitivePath),
  ).toEqual(sensitive);
  const schema = [
    "db/migrate/20200101_a.rb",
    "prisma/schema.prisma",
    "db/V2__add.sql",
    "alembic/versions/ab.py",
    "schema.sql",
  ];
  expect(
    [...schema, "src/plan/schema.ts", "app/migrations/__init__.py", "migrations/README.md"].filter(isSchemaPath),
  ).toEqual(schema);
});
