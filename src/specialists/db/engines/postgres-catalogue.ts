// Queries of PostgreSQL's catalogue, for what migrations have made: no system object, and none of an extension's.

const own = (id: string, namespace: string) => `
  ${namespace} IN (SELECT oid FROM pg_namespace WHERE nspname !~ '^(pg_|information_schema$)')
  AND ${id} NOT IN (SELECT objid FROM pg_depend WHERE deptype = 'e')`;

const RELATIONS = `WITH rel AS (
  SELECT c.*, CASE nspname WHEN 'public' THEN '' ELSE nspname || '.' END || relname AS name
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE ${own("c.oid", "relnamespace")})`;

const LIVE_COLUMN = "attrelid = rel.oid AND attnum > 0 AND NOT attisdropped";

const columnNames = (numbers: string) => `(
  SELECT json_agg(attname ORDER BY place) FROM unnest(${numbers}) WITH ORDINALITY AS key(number, place)
  LEFT JOIN pg_attribute ON attrelid = rel.oid AND attnum = number)`;

// A generated column holds no data of its own.
export const TABLES = `${RELATIONS}
  SELECT oid::text AS id, name, (
    SELECT coalesce(json_agg(json_build_object('id', attnum, 'name', attname, 'type', format_type(atttypid, atttypmod),
      'notNull', attnotnull, 'hasDefault', atthasdef OR attidentity <> '') ORDER BY attnum), '[]')
    FROM pg_attribute WHERE ${LIVE_COLUMN} AND attgenerated = '') AS columns
  FROM rel WHERE relkind IN ('r', 'p')`;

// A domain counts as its base type, with its checks on the column.
export const FORMS = `${RELATIONS}
  SELECT name, rel.oid::regclass::text AS path, (
    SELECT coalesce(json_agg(json_build_object('name', attname, 'notNull', attnotnull OR typnotnull, 'hasDefault', atthasdef,
      'type', CASE typtype WHEN 'd' THEN format_type(typbasetype, typtypmod) ELSE format_type(atttypid, atttypmod) END,
      'isUnique', EXISTS (SELECT FROM pg_index WHERE indrelid = rel.oid AND indisunique AND attnum = ANY (indkey)),
      'isForeign', EXISTS (SELECT FROM pg_constraint WHERE conrelid = rel.oid AND contype = 'f' AND attnum = ANY (conkey)),
      'choices', ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = atttypid ORDER BY enumsortorder),
      'checks', ARRAY(SELECT pg_get_expr(conbin, conrelid) FROM pg_constraint
        WHERE contype = 'c' AND (contypid = atttypid OR conrelid = rel.oid AND conkey = ARRAY[attnum]))) ORDER BY attnum), '[]')
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE ${LIVE_COLUMN} AND attgenerated = '') AS slots
  FROM rel WHERE relkind IN ('r', 'p') AND NOT relispartition`;

export const INDEXES = `${RELATIONS}
  SELECT rel.name AS table, indexrelid::regclass::text AS name, ${columnNames("indkey::int2[]")} AS columns,
    NOT indisunique AND pg_get_indexdef(indexrelid) ~ 'USING btree \\([^ ]+(, [^ ]+)*\\)$' AS "isPlain"
  FROM rel JOIN pg_index ON indrelid = rel.oid`;

export const FOREIGN_KEYS = `${RELATIONS}
  SELECT rel.name AS table, ${columnNames("conkey")} AS columns
  FROM rel JOIN pg_constraint ON conrelid = rel.oid AND contype = 'f'`;

export const OBJECTS = `${RELATIONS}
  SELECT 'table ' || name AS key, concat_ws(' ', CASE relpersistence WHEN 'u' THEN 'unlogged' END,
      pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid), CASE WHEN relrowsecurity THEN 'row security' END,
      CASE WHEN relforcerowsecurity THEN 'forced' END) AS definition
    FROM rel WHERE relkind IN ('r', 'p', 'f')
  UNION ALL SELECT 'column ' || name || '.' || attname, concat_ws(' ', format_type(atttypid, atttypmod),
      CASE WHEN attnotnull THEN 'NOT NULL' END, 'DEFAULT ' || pg_get_expr(adbin, adrelid),
      'IDENTITY ' || nullif(attidentity::text, ''), 'GENERATED ' || nullif(attgenerated::text, ''),
      (SELECT 'COLLATE ' || collname FROM pg_collation WHERE oid = attcollation AND collname <> 'default'))
    FROM rel JOIN pg_attribute ON ${LIVE_COLUMN} LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE relkind IN ('r', 'p', 'f', 'c')
  UNION ALL SELECT 'constraint ' || name || '.' || conname, pg_get_constraintdef(c.oid)
    FROM rel JOIN pg_constraint c ON conrelid = rel.oid AND contype <> 'n'
  UNION ALL SELECT 'index ' || name, pg_get_indexdef(oid) FROM rel WHERE relkind IN ('i', 'I')
  UNION ALL SELECT 'view ' || name, concat_ws(' ', CASE relkind WHEN 'm' THEN 'MATERIALIZED' END, reloptions, pg_get_viewdef(oid))
    FROM rel WHERE relkind IN ('v', 'm')
  UNION ALL SELECT 'sequence ' || name, concat_ws(' ', format_type(seqtypid, NULL), seqstart, seqincrement, seqmin, seqmax, seqcycle)
    FROM rel JOIN pg_sequence ON seqrelid = rel.oid
  UNION ALL SELECT 'trigger ' || name || '.' || tgname, pg_get_triggerdef(t.oid) || CASE tgenabled WHEN 'D' THEN ' DISABLED' ELSE '' END
    FROM rel JOIN pg_trigger t ON tgrelid = rel.oid AND NOT tgisinternal
  UNION ALL SELECT 'rule ' || name || '.' || rulename, pg_get_ruledef(r.oid)
    FROM rel JOIN pg_rewrite r ON ev_class = rel.oid AND rulename <> '_RETURN'
  UNION ALL SELECT 'policy ' || tablename || '.' || policyname, concat_ws(' ', permissive, roles, cmd, qual, with_check)
    FROM pg_policies
  UNION ALL SELECT CASE typtype WHEN 'e' THEN 'enum ' ELSE 'type ' END || format_type(t.oid, NULL), concat_ws(' ',
      (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid),
      format_type(nullif(typbasetype, 0), typtypmod), typdefault,
      (SELECT string_agg(pg_get_constraintdef(oid), ' ' ORDER BY conname) FROM pg_constraint WHERE contypid = t.oid))
    FROM pg_type t WHERE typtype IN ('e', 'd', 'r') AND ${own("t.oid", "typnamespace")}
  UNION ALL SELECT 'function ' || p.oid::regprocedure, CASE prokind WHEN 'a' THEN 'aggregate' ELSE pg_get_functiondef(p.oid) END
    FROM pg_proc p WHERE ${own("p.oid", "pronamespace")}
  UNION ALL SELECT 'schema ' || nspname, '' FROM pg_namespace n WHERE ${own("n.oid", "n.oid")}
  UNION ALL SELECT 'extension ' || extname, '' FROM pg_extension`;
