// Django migrations, and what each does under Django itself to FIRST with ROWS in it.

export const migration = (operations, follows) => `import uuid
from django.db import migrations, models
from django.db.migrations import *

class Migration(migrations.Migration):
    dependencies = [${follows ? `("shop", "${follows}")` : ""}]
    operations = [${operations}]
`;

const ID = '("id", models.BigAutoField(primary_key=True))';
export const FIRST = migration(`
        CreateModel(name="Item", fields=[
            ${ID},
            ("name", models.CharField(max_length=40)),
            ("note", models.TextField(null=True)),
            ("seen", models.DateTimeField(null=True)),
            ("stock", models.IntegerField()),
        ]),
        CreateModel(name="Bargain", fields=[], options={"proxy": True}, bases=("shop.item",)),
        CreateModel(name="Report", fields=[${ID}], options={"managed": False}),
`);

export const ROWS =
  "INSERT INTO shop_item VALUES (1, 'A long name', 'x', '2020-01-02 03:04:05', 7), (2, 'B', NULL, NULL, 8)";

const alter = (name, field) => `AlterField(model_name="item", name="${name}", field=models.${field})`;
const add = (field) => `AddField("item", "b", models.${field})`;

/** `safe`: up and down keep the rows. Otherwise it `loses` data, `fails`, or `fails back` in the rollback. */
export const CASES = [
  ["safe", add("IntegerField(default=0)")],
  ["safe", add("CharField(max_length=5, blank=True)")],
  ["safe", alter("name", 'CharField(max_length=80, verbose_name="Title")')],
  ["safe", alter("name", "TextField()")],
  ["safe", alter("stock", "BigIntegerField()")],
  ["safe", 'DeleteModel(name="Bargain")'],
  ["safe", 'DeleteModel("Report")'],
  ["safe", 'SeparateDatabaseAndState(state_operations=[RemoveField("item", "note")])'],
  ["safe", 'RunSQL(RunSQL.noop, RunSQL.noop, state_operations=[RemoveField("item", "note")])'],
  ["safe", "RunPython(RunPython.noop, RunPython.noop)"],
  ["renames", 'RenameField("item", "note", "remark")'],
  ["renames", 'DeleteModel("Bargain"), RenameModel(old_name="Item", new_name="Product")'],
  ["renames", 'AlterModelTable("item", "items")'],
  ["loses", 'RemoveField(model_name="item", name="note")'],
  ["loses", 'SeparateDatabaseAndState(database_operations=[RemoveField("item", "note")])'],
  ["loses", 'RunSQL([("DELETE FROM shop_item WHERE name = %s", ["B"])], RunSQL.noop)'],
  ["cuts", alter("name", "CharField(max_length=3)")],
  ["cuts", alter("seen", "DateField(null=True)")],
  ["fails", add("IntegerField()")],
  ["fails", add("IntegerField(default=None)")],
  ["fails", add("DateField(auto_now=False)")],
  ["may fail", add("UUIDField(default=uuid.uuid4, unique=True)")],
  ["may fail", alter("note", "TextField()")],
  ["fails back", 'RemoveField("item", "stock")'],
  ["fails back", 'RunSQL("CREATE INDEX by_name ON shop_item (name)")'],
];
