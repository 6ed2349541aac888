import { oneLine } from "../../system/text.js";
import { languageOf } from "../table.js";
import { changedFacts, type Fact, type FileVersions, unformatted } from "./facts.js";
import { withSyntax } from "./parse.js";
import { isSchemaPath } from "./sensitivity.js";
import { childOf, childrenOf, codeOf, descendants, field, type Node, nameOf, textWithout } from "./syntax.js";

const DDL =
  /^\s*(create\s+(or\s+replace\s+)?(unique\s+|materialized\s+|virtual\s+)?(table|index|view|type|trigger|sequence)\s+(if\s+not\s+exists\s+)?[\w"`.[\]]+\s*(\(|as\b|on\b|using\b|before\b|after\b|$)|alter\s+(table|type)\s+\S+\s+(\S+\s+){0,3}(add|drop|alter|rename|modify|change)\b|drop\s+(table|index|view|type)\s+(if\s+exists\s+)?[\w"`.]+\s*(cascade\s*)?$)/i;
const WORTH_PARSING =
  /\b(create|alter|drop)\s+(\w+\s+){0,3}(table|index|view|type|trigger)\b|(pg|mysql|sqlite)Table\(|pgEnum\(|models\.|Column\(|mapped_column|@(Entity|Embeddable|MappedSuperclass)\b|gorm:"|\.define\(|table!|table=True/i;
const STRINGS = ["string", "template_string", "string_literal", "raw_string_literal", "interpreted_string_literal"];
const NOT_STORED =
  /^(help_text|verbose_name|validators|error_messages|choices|blank|editable|related_name|related_query_name|doc|description)$/;

const fact = (text: string, owner = ""): Fact => ({ key: unformatted(`${owner}:${text}`), label: oneLine(text, 120) });

const statements = (sql: string): string[] =>
  sql
    .replace(/--[^\n]*|\/\*[\s\S]*?\*\//g, " ")
    .split(";")
    .filter((statement) => statement.trim() !== "");

const sqlFact = (statement: string): Fact => ({ ...fact(statement), key: unformatted(statement.toLowerCase()) });

function prismaFacts(text: string): Fact[] {
  const blocks = text
    .replace(/\/\/[^\n]*/g, "")
    .matchAll(/^\s*((?:model|enum|view|type)\s+\w+)\s*\{([\s\S]*?)^\s*\}/gm);
  return [...blocks].flatMap(([, head = "", body = ""]) =>
    [head, ...body.split("\n").filter((line) => line.trim())].map((line) => fact(line, head)),
  );
}

function pythonModels(root: Node): Fact[] {
  return descendants(root, "class_definition").flatMap((model) => {
    const isTable = /\btable\s*=\s*True/.test(field(model, "superclasses")?.text ?? "");
    return childrenOf(field(model, "body")).flatMap((statement) => {
      const assignment = childOf(statement, "assignment");
      const callee = field(field(assignment, "right"), "function")?.text ?? "";
      const isColumn =
        /^models\.(\w+Field|ForeignKey)$|(^|\.)mapped_column$|^((db|sa|sqlalchemy)\.)?Column$/.test(callee) ||
        /^(__table(name|_args)__\b|\w+\s*:\s*Mapped\[(?!.*relationship\())/s.test(assignment?.text ?? "");
      if (!assignment || !(isColumn || isTable)) return [];
      if (callee === "Column" && !/sqlalchemy|sqlmodel/.test(root.text)) return [];
      const cosmetic = descendants(assignment, "keyword_argument").filter((item) => NOT_STORED.test(nameOf(item)));
      const text = textWithout(assignment, [...cosmetic, ...descendants(assignment, "comment")]);
      return [{ ...fact(text), key: unformatted(`${nameOf(model)}:${text}`).replaceAll(",", "") }];
    });
  });
}

function entityFields(root: Node): Fact[] {
  return descendants(root, "class_declaration", "class").flatMap((entity) => {
    const body = field(entity, "body");
    const holder = entity.parent?.type === "export_statement" ? entity.parent : entity;
    const head = holder.text.slice(0, (body?.startIndex ?? 0) - holder.startIndex);
    if (!/@(Entity|Embeddable|MappedSuperclass)\b/.test(head)) return [];
    const columns = childrenOf(body).flatMap((member) => {
      const text = codeOf(member);
      if (member.type === "public_field_definition") return /@\w*Column\(|@\w+To(One|Many)\(/.test(text) ? [text] : [];
      if (member.type !== "field_declaration" || /\b(static|transient|Transient)\b/.test(text)) return [];
      const mapping = text.match(/@(\w*Column|Id|\w+To(One|Many)|Enumerated|Lob|JoinTable)\b(\([^)]*\))?/g) ?? [];
      return [[...mapping, field(member, "type")?.text, nameOf(field(member, "declarator"))].join(" ")];
    });
    return [/@Table\([^)]*\)/.exec(head)?.[0] ?? "@Entity", ...columns].map((text) => fact(text, nameOf(entity)));
  });
}

function codeFacts(root: Node): Fact[] {
  const embedded = descendants(root, ...STRINGS)
    .filter((node) => node.parent?.type !== "expression_statement")
    .flatMap((node) => statements(node.text.replace(/^\w*#*["'`]+|["'`]+#*$/g, "")).filter((sql) => DDL.test(sql)));
  const tables = descendants(root, "call_expression").filter((call) =>
    /^((pg|mysql|sqlite)Table|pgEnum|sequelize\.define)$/.test(field(call, "function")?.text ?? ""),
  );
  const diesel = descendants(root, "macro_invocation").filter((call) => /^(diesel::)?table!/.test(call.text));
  const gorm = descendants(root, "struct_type").filter((struct) => /gorm:"|gorm\.Model/.test(struct.text));
  const declared = [...tables, ...diesel, ...gorm].map((node) => fact(codeOf(node).replace(/json:"[^"]*"/g, "")));
  return [...embedded.map(sqlFact), ...declared, ...pythonModels(root), ...entityFields(root)];
}

async function schemaFacts(path: string, text: string): Promise<Fact[] | null> {
  if (path.endsWith(".prisma")) return prismaFacts(text);
  if (/\.(sql|ddl)$/i.test(path)) {
    return statements(text)
      .filter((sql) => isSchemaPath(path) || DDL.test(sql))
      .map(sqlFact);
  }
  if (isSchemaPath(path) && !/\/schema(\.[jt]s$|\/)/.test(path)) {
    const code = languageOf(path) ? await withSyntax(path, text, codeOf) : text.replace(/^\s*#.*$/gm, "");
    return [{ key: unformatted(code ?? text), label: "a migration" }];
  }
  return WORTH_PARSING.test(text) ? withSyntax(path, text, codeFacts) : [];
}

/** For each file that alters a database's schema, how. */
export async function schemaChange(
  versions: readonly FileVersions[],
  makeWay: () => Promise<void>,
): Promise<[file: string, what: string][]> {
  return (await changedFacts(versions, schemaFacts, makeWay)).flatMap(({ path, lost: [lost], gained: [gained] }) => {
    if (gained) return [[path, `${lost ? "changes" : "adds"} ${gained.label}`]];
    return lost ? [[path, `removes ${lost.label}`]] : [];
  });
}
