import { conversionOf } from "./conversions.js";
import type { Effect } from "./effects.js";
import { type MigrationFinding, place } from "./findings.js";
import type { Harm, RowTrial } from "./rows.js";

type Ruling = Omit<MigrationFinding, "at">;
type Direction = "up" | "down";

const warn = (message: string): Ruling => ({ level: "WARN", message });
const loses = (what: string): Ruling => ({ level: "BLOCK", message: `Data loss: it ${what}.`, loss: what });
const nameOf = (table: string, column?: string) => (column === undefined ? table : `${table}.${column}`);

/** Follows tables and columns through a migration, to tell those that hold the user's data from those that it made. */
class Ledger {
  private readonly made = new Set<string>();
  private readonly filled = new Set<string>();
  private readonly seeded = new Set<string>();
  /** For each present name, the one that it had before the migration. */
  readonly renamed = new Map<string, string>();

  private isOld(table: string, column?: string): boolean {
    return !this.made.has(table) && !this.made.has(nameOf(table, column));
  }

  /** The name that a table or column had before the migration. */
  formerName(table: string, column?: string): string {
    return this.renamed.get(nameOf(table, column)) ?? nameOf(this.renamed.get(table) ?? table, column);
  }

  private rename(from: string, to: string): void {
    this.made.delete(to);
    if (!this.made.has(from)) this.renamed.set(to, this.renamed.get(from) ?? from);
    this.renamed.delete(from);
    for (const names of [this.made, this.filled]) {
      for (const name of [...names].filter((each) => each === from || each.startsWith(`${from}.`))) {
        names.delete(name);
        names.add(to + name.slice(from.length));
      }
    }
  }

  private notNull(name: string, direction: Direction, invents = false): Ruling {
    const outcome = invents ? "gives the rows that exist a zero or an empty value" : "fails on a table that has rows";
    const fault = `${name} is added as NOT NULL with no default, which ${outcome}.`;
    if (direction === "down") return warn(`In the rollback, ${fault}`);
    return {
      level: "BLOCK",
      message: `${fault} Give it a default, or add it as nullable, fill it, and then require it.`,
    };
  }

  take(effect: Effect, direction: Direction): Ruling | null {
    if (effect.kind === "opaque") return warn(`gaffer cannot tell what ${effect.what} does to existing rows.`);
    const { table } = effect;
    const column = "column" in effect ? effect.column : undefined;
    const name = nameOf(table, column);
    const [hasRows, hasData, isUp] = [this.isOld(table), this.isOld(table, column), direction === "up"];
    switch (effect.kind) {
      case "create":
        this.made.add(table);
        return null;
      case "rename":
        this.rename(name, column === undefined ? effect.to : nameOf(table, effect.to));
        return null;
      case "drop":
        this.renamed.delete(name);
        return hasData ? loses(`drops ${column === undefined ? "" : "the column "}${name}`) : null;
      case "add":
        this.made.add(name);
        if (effect.filled) this.filled.add(name);
        return hasRows && effect.notNull && !effect.filled ? this.notNull(name, direction, effect.invents) : null;
      case "require":
        if (!hasRows || this.filled.has(name)) return null;
        if (!hasData) return this.notNull(name, direction);
        return isUp ? warn(`${name} becomes NOT NULL, which fails if any row holds a null. Fill those first.`) : null;
      case "retype": {
        const conversion = hasData && isUp ? (effect.conversion ?? conversionOf(effect.from, effect.to)) : "safe";
        const change = `changes the type of ${name}${effect.from ? ` from ${effect.from}` : ""}${effect.to ? ` to ${effect.to}` : ""}`;
        if (conversion === "safe") return null;
        return conversion === "lossy" ? loses(change) : warn(`It ${change}. Existing values may not convert.`);
      }
      case "insert":
        if (isUp) this.seeded.add(table);
        return null;
      case "delete":
        if (!hasRows) return null;
        if (isUp || effect.all) return loses(`deletes ${effect.all ? "all " : ""}rows of ${table}`);
        // A rollback may well delete the rows that its migration put in.
        if (this.seeded.has(table)) return null;
        return warn(`The rollback deletes rows of ${table}, and gaffer sees none that the migration put there.`);
      case "update":
        this.filled.add(name);
        if (hasData && effect.erases) return loses(`erases ${name} in every row`);
        return hasData && isUp && !effect.fills ? warn(`It overwrites ${name}. A rollback may not restore it.`) : null;
      case "cascade":
        if (!hasRows) return null;
        return warn(
          `Where foreign keys are enforced, dropping ${effect.parent} to rebuild it also deletes or unlinks the rows of ${table}. Run PRAGMA foreign_keys = OFF first, outside a transaction.`,
        );
      case "hazard":
        return hasRows ? warn(effect.advice) : null;
      case "lock":
        return hasRows && isUp ? { level: "ADVICE", message: effect.advice } : null;
    }
  }
}

export interface Half {
  file: string;
  effects: readonly Effect[];
}

function rulingOn({ kind, table, column }: Harm): Ruling {
  const name = nameOf(table, column);
  if (kind === "changed") return warn(`It changes the values of ${name}, as invented rows show.`);
  return loses(`loses ${column === undefined ? "rows" : "values"} of ${name}, as invented rows show`);
}

/** What a migration and its rollback would do to a database that is in use. */
export function judgeEffects(up: Half, down: Half, rows?: RowTrial): MigrationFinding[] {
  const ledger = new Ledger();
  const [lost, doubted] = [new Set<string>(), new Set<string>()];
  const judge = ({ file, effects }: Half, direction: Direction) =>
    effects.flatMap((effect) => {
      const name =
        "table" in effect ? ledger.formerName(effect.table, "column" in effect ? effect.column : undefined) : "";
      const ruling = ledger.take(effect, direction);
      if (ruling && ruling.level !== "ADVICE") (ruling.loss ? lost : doubted).add(name);
      return ruling ? { ...ruling, at: place(file, effect.line) } : [];
    });
  const findings = judge(up, "up");
  const renames = [...ledger.renamed]
    .filter(([to, from]) => to !== from)
    .map(([to, from]) => ({
      ...warn(`${from} is renamed to ${to}, which breaks code that is still running.`),
      at: up.file,
    }));
  const read = [...findings, ...renames, ...judge(down, "down")];
  // The rows add only what the statements have not told.
  const seen = (rows?.harms ?? [])
    .filter(({ table, column }) => !lost.has(table) && !lost.has(nameOf(table, column)))
    .filter(({ kind, table, column }) => kind === "lost" || !doubted.has(nameOf(table, column)))
    .map((harm) => ({ ...rulingOn(harm), at: harm.file }));
  const isFaulty = read.some(({ level, loss }) => level === "BLOCK" && loss === undefined);
  return [...read, ...seen, ...(rows?.doubt && !isFaulty ? [rows.doubt] : [])];
}
