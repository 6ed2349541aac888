import { type Declaration, isWithin, type Link, type Outline } from "../../../core/symbols/outline.js";
import { childOf, childrenOf, descendants, field, type Node, nameOf, unquoted } from "../syntax.js";
import { bare, describe, describeValue, isFunctionOrClass } from "./declarations.js";

/** The module and name that `require("x")`, `require("x").y` or `import("x")` stands for. */
function required(node: Node | null): Pick<Link, "from" | "original"> | null {
  const value = node && bare(node);
  if (value?.type === "member_expression") {
    const inner = required(field(value, "object"));
    return inner && { from: inner.from, original: field(value, "property")?.text ?? "*" };
  }
  const [source] = childrenOf(field(value, "arguments"));
  const isImport = /^(require|import)$/.test(field(value, "function")?.text ?? "");
  return isImport && source?.type === "string" ? { from: unquoted(source), original: "*" } : null;
}

function importsOf(root: Node): Link[] {
  const link = (name: string, from: string, original: string): Link => ({
    name,
    from,
    original,
    visibility: "private",
  });
  const imported = childrenOf(root)
    .filter(({ type }) => type === "import_statement")
    .flatMap((statement) => {
      const legacy = childOf(statement, "import_require_clause");
      const from = unquoted(field(legacy ?? statement, "source"));
      if (!legacy && !childOf(statement, "import_clause")) return [link("", from, "*")];
      if (legacy) return [link(childrenOf(legacy)[0]?.text ?? "", from, "*")];
      return childrenOf(childOf(statement, "import_clause")).flatMap((part) => {
        if (part.type === "identifier") return [link(part.text, from, "default")];
        if (part.type === "namespace_import") return [link(childrenOf(part)[0]?.text ?? "", from, "*")];
        return childrenOf(part).map((item) => link(field(item, "alias")?.text ?? nameOf(item), from, nameOf(item)));
      });
    });
  const loaded = descendants(root, "variable_declarator").flatMap((declarator) => {
    const [target, source] = [field(declarator, "name"), required(field(declarator, "value"))];
    if (!target || !source) return [];
    if (target.type === "identifier") return [link(target.text, source.from, source.original)];
    return childrenOf(target).map((item) =>
      link((field(item, "value") ?? item).text, source.from, (field(item, "key") ?? item).text),
    );
  });
  return [...imported, ...loaded];
}

/** Gathers a file's exports, of either module system. */
class Exports {
  readonly declarations: Declaration[] = [];
  readonly links: Link[] = [];
  readonly dynamic: string[] = [];
  /** Names for `module.exports`. */
  private readonly selves = new Set(["module.exports", "exports"]);

  constructor(
    private readonly locals: readonly Declaration[],
    private readonly imports: readonly Link[],
  ) {}

  private link(name: string, { from, original }: Pick<Link, "from" | "original">): void {
    this.links.push({ name, from, original, visibility: "public" });
  }

  private local(local: string, name: string): void {
    const imported = this.imports.find((link) => link.name === local);
    const own = this.locals.filter((item) => isWithin(item.name, local));
    const renamed = (item: Declaration) => ({
      ...item,
      name: name + item.name.slice(local.length),
      text:
        name === "default"
          ? item.text
          : item.text.replace(new RegExp(`(?<![\\w$])${local.replaceAll("$", "\\$")}(?![\\w$])`), () => name),
    });
    if (imported) this.link(name, imported);
    else this.declarations.push(...(own.length > 0 ? own.map(renamed) : describeValue(null, name)));
  }

  private value(node: Node, name: string): void {
    const value = bare(node);
    const source = required(value);
    if (source) this.link(name, source);
    else if (/^(shorthand_property_)?identifier$/.test(value.type)) this.local(value.text, name);
    else this.declarations.push(...describeValue(value, name));
  }

  private everything(node: Node): void {
    const source = required(node) ?? this.imports.find(({ name }) => name === node.text);
    if (source?.original === "*") this.link("*", source);
    else this.dynamic.push("*");
  }

  private whole(node: Node): void {
    const value = bare(node);
    if (value.type === "object") {
      for (const item of childrenOf(value)) {
        const key = unquoted(field(item, "key") ?? field(item, "name") ?? item);
        if (item.type === "spread_element") this.everything(childrenOf(item)[0] ?? item);
        else if (key.startsWith("[")) this.dynamic.push("*");
        else this.value(field(item, "value") ?? item, key);
      }
      return;
    }
    const local = descendants(value.tree.rootNode, "variable_declarator").find(
      (item) => nameOf(item) === value.text && item.parent?.parent?.type === "program",
    );
    const held = field(local, "value");
    if (value.type === "identifier") this.selves.add(value.text);
    if (held?.type === "object") this.whole(held);
    else if (required(held ?? value)) {
      this.everything(held ?? value);
      this.link("default", { from: required(held ?? value)?.from ?? "", original: "default" });
    } else {
      this.value(value, "default");
      if (!isFunctionOrClass(held ?? value) && (held || value.type !== "identifier")) this.dynamic.push("*");
    }
  }

  esm(statement: Node): void {
    const [declaration, value] = [field(statement, "declaration"), field(statement, "value")];
    const from = unquoted(field(statement, "source"));
    const clause = childOf(statement, "export_clause");
    const namespace = childOf(statement, "namespace_export");
    if (declaration && childOf(statement, "default")) this.local(nameOf(declaration), "default");
    else if (declaration) this.declarations.push(...describe(declaration));
    else if (value) this.value(value, "default");
    else if (namespace) this.link(unquoted(childrenOf(namespace)[0]) || "default", { from, original: "*" });
    else if (from && !clause) this.link("*", { from, original: "*" });
    else if (childOf(statement, "=")) this.whole(childrenOf(statement)[0] ?? statement);
    for (const item of childrenOf(clause)) {
      const [original, name] = [unquoted(field(item, "name")), unquoted(field(item, "alias") ?? field(item, "name"))];
      if (from) this.link(name, { from, original });
      else this.local(original, name);
    }
  }

  commonJs(root: Node): void {
    const assignments = descendants(root, "assignment_expression").map((node) => {
      let value = field(node, "right");
      while (value?.type === "assignment_expression") value = field(value, "right");
      return { node, target: field(node, "left"), value };
    });
    for (const { node, target, value } of assignments) {
      if (target?.text !== "module.exports" || !value) continue;
      if (node.parent?.type === "variable_declarator") this.selves.add(nameOf(node.parent));
      this.whole(value);
    }
    for (const { target, value } of assignments) {
      if (!value || !this.selves.has(field(target, "object")?.text ?? "")) continue;
      const name = field(target, "property")?.text;
      if (!name) this.dynamic.push("*");
      else if (!/^(_|prototype$)/.test(name) && value.text !== "void 0") this.value(value, name);
    }
    for (const call of descendants(root, "call_expression")) {
      const [target, key] = childrenOf(field(call, "arguments"));
      if (!key || !this.selves.has(target?.text ?? "") || !/^Object\./.test(call.text)) continue;
      if (key.type === "object" && call.text.startsWith("Object.assign")) this.whole(key);
      else if (key.type !== "string") this.dynamic.push("*");
      else if (unquoted(key) !== "__esModule") this.declarations.push(...describeValue(null, unquoted(key)));
    }
  }
}

/** Methods that are added the old way: `Cart.prototype.total = function () {}`. */
function prototypeMethods(root: Node): Declaration[] {
  return childrenOf(root).flatMap((statement) => {
    const assignment = childOf(statement, "assignment_expression");
    const [, owner, name] = /^(\w+)\.prototype\.([a-z]\w*)$/i.exec(field(assignment, "left")?.text ?? "") ?? [];
    return name ? describeValue(field(assignment, "right"), `${owner}.${name}`) : [];
  });
}

export function outline(root: Node): Outline {
  const statements = childrenOf(root);
  const locals = [
    ...statements.flatMap((item) => describe(field(item, "declaration") ?? item)),
    ...prototypeMethods(root),
  ];
  const imports = importsOf(root);
  const found = new Exports(locals, imports);
  const exported = statements.filter(({ type }) => type === "export_statement");
  for (const statement of exported) found.esm(statement);
  if (exported.length === 0 && root.text.includes("exports")) found.commonJs(root);
  const names = new Set(found.declarations.map(({ name }) => name));
  const hidden = locals
    .filter(({ name }) => !names.has(name))
    .map((item) => ({ ...item, visibility: "private" as const }));
  return {
    declarations: [...found.declarations, ...hidden],
    links: [...found.links, ...imports],
    dynamic: found.dynamic,
  };
}
