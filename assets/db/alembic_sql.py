"""Runs Alembic revisions without env.py or alembic.ini, and writes down the SQL that they send.

In: {dialect, migrations: [{file, text}]}, with the one to judge last. Out: a transcript, as programs.ts describes it.
For PostgreSQL it uses Alembic's offline mode. SQLite's batches must see their tables, so they get a database in memory.
"""

import ast
import json
import os
import re
import sys

CATALOGUE = re.compile(r"\s*(pragma\b[^=]*$|select\b.*\bsqlite_(temp_)?(master|schema)\b)", re.I | re.S)
READS_ROWS = re.compile(r"\s*select\b.*\bfrom\b", re.I | re.S)


def declared(migration, name):
    for node in ast.parse(migration["text"]).body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", None)]
        if any(getattr(target, "id", None) == name for target in targets):
            value = ast.literal_eval(node.value)
            return [value] if isinstance(value, str) else list(value or [])
    return []


def lineage(migrations):
    """The last revision, after all that it descends from."""
    by_id = {revision: each for each in migrations for revision in declared(each, "revision")}
    ordered, seen = [], set()

    def visit(migration):
        if migration["file"] in seen:
            return
        seen.add(migration["file"])
        for parent in declared(migration, "down_revision") + declared(migration, "depends_on"):
            if parent not in by_id:
                raise LookupError(f"the revision {parent}, which {migration['file']} follows, is not in its folder")
            visit(by_id[parent])
        ordered.append(migration)

    sys.setrecursionlimit(max(1000, 4 * len(migrations)))
    visit(migrations[-1])
    return ordered


def shut_in():
    """From here on: no new package, so no driver and none of the project's code; no file but Python's; no connection."""
    known = {name.partition(".")[0] for name in sys.modules} | set(sys.stdlib_module_names)
    homes = tuple(os.path.join(os.path.realpath(path), "") for path in (sys.prefix, sys.base_prefix))

    class Refusal:
        @staticmethod
        def find_spec(name, path=None, target=None):
            if name.partition(".")[0] not in known:
                raise ImportError(f"it imports {name}, which might load the project's own database")

    def audit(event, args):
        if event.startswith(("socket.", "sqlite3.connect", "subprocess.", "os.system", "os.exec", "os.posix_spawn")):
            raise PermissionError("it opens a connection or starts a program of its own")
        if event == "open" and not isinstance(args[0], int):
            if args[2] & (os.O_WRONLY | os.O_RDWR) or not os.path.realpath(os.fsdecode(args[0])).startswith(homes):
                raise PermissionError(f"it opens {args[0]}")

    sys.meta_path.insert(0, Refusal)
    sys.addaudithook(audit)


def inlined(sql, parameters):
    values = iter(parameters)

    def literal(match):
        if match.group() != "?":
            return match.group()
        value = next(values)
        if isinstance(value, (bytes, memoryview)):
            return f"x'{value.hex()}'"
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "NULL" if value is None else str(value)

    return re.sub(r"""'[^']*'|"[^"]*"|\?""", literal, sql) if parameters else sql


def transcribe(dialect, migrations):
    import sqlalchemy
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    migrations = lineage(migrations)
    if any("sqlmodel" in each["text"] for each in migrations):
        import sqlmodel  # noqa: F401

    scripts = []

    def note(sql):
        if sql.strip() and not CATALOGUE.match(sql):
            scripts[-1]["statements"].append(sql)
            scripts[-1]["readsRows"] |= bool(READS_ROWS.match(sql))

    class Output:
        write = staticmethod(note)
        flush = staticmethod(lambda: None)

    if dialect == "sqlite":
        connection = sqlalchemy.create_engine("sqlite://").connect()

        @sqlalchemy.event.listens_for(connection, "before_cursor_execute")
        def record(_connection, _cursor, sql, parameters, _context, _many):
            for each in parameters if isinstance(parameters, list) else [parameters]:
                note(inlined(sql, each))

        context = MigrationContext.configure(connection)
    else:
        options = {"as_sql": True, "literal_binds": True, "transactional_ddl": False, "output_buffer": Output}
        context = MigrationContext.configure(dialect_name="postgresql", dialect_opts={"paramstyle": "named"}, opts=options)

    shut_in()
    with Operations.context(context):
        for migration, half in [(each, "up") for each in migrations] + [(migrations[-1], "down")]:
            file = migration["file"]
            scripts.append({"file": file, "half": half, "statements": [], "readsRows": False})
            try:
                names = {"__name__": "revision"}
                exec(compile(migration["text"], file, "exec"), names)
                names.get(f"{half}grade", lambda: None)()
            except sqlalchemy.exc.DBAPIError:
                break  # The proof will meet the same statement, and judge it.
            except Exception as error:
                message = str(error) or type(error).__name__
                if dialect != "sqlite" and re.search("NoneType|MockConnection", message):
                    message = "it reads from the database, which Alembic's offline mode cannot do"
                return {"scripts": scripts, "failure": {"file": file, "message": message}}
    return {"scripts": scripts}


print("\n" + json.dumps(transcribe(**json.load(sys.stdin.buffer))))
