import { listed } from "../../../../system/text.js";
import { SqlFault } from "../../engines/database.js";
import { place } from "../../findings.js";
import { differences, MOST_DIFFERENCES, type Proof, type Sql } from "../../proof.js";
import { MysqlSchema } from "./schema.js";

/** Follows the earlier migrations, up and down on paper. That can find a fault, but proves nothing. */
export function traceMysql(earlier: readonly Sql[], up: Sql, down: Sql | null): Proof {
  const schema = new MysqlSchema();
  const proof: Proof = { findings: [], isProved: false };
  const block = (at: string, message: string) => proof.findings.push({ level: "BLOCK", at, message });
  function run({ file, sql }: Sql, what?: string) {
    try {
      return schema.run(sql);
    } catch (fault) {
      if (!(fault instanceof SqlFault)) throw fault;
      if (what) block(place(file, fault.line), `On MySQL, ${what} fails: ${fault.message}.`);
      schema.doubt();
      return undefined;
    }
  }
  for (const script of earlier) run(script);
  const before = schema.objects();
  proof.up = run(up, "the migration");
  if (!proof.up || !down) return { ...proof, up: proof.up ?? [] };
  proof.down = run(down, "the rollback");
  if (!proof.down || [...proof.up, ...proof.down].some(({ kind }) => kind === "opaque")) return proof;

  const after = schema.objects();
  const unsure = new Set([...before, ...after].flatMap(({ table }) => (table?.isWhole === false ? table.name : [])));
  const sure = (objects: typeof after) => ({
    objects: new Map(objects.flatMap(({ table, parts }) => (table && unsure.has(table.name) ? [] : parts))),
  });
  const unrestored = differences(sure(before), sure(after));
  if (unrestored.length > 0)
    block(down.file, `The rollback does not restore the schema: ${listed(unrestored, MOST_DIFFERENCES)}.`);
  return proof;
}
