import {
  type Declaration,
  declaredUnder,
  firstOf,
  type ImportBinding,
  linkedUnder,
  type Outline,
} from "../../symbols/outline.js";
import { childOf, childrenOf, descendants, field, type Node, nameOf, unquoted } from "../../symbols/syntax.js";
import { bare, describe, describeValue, isFunctionOrClass } from "./declarations.js";

/** The module and name that `require("x")`, `require("x").y` or `import("x")` stands for. */
function required(node: Node | null): Pick<ImportBinding, "from" | "original"> | null {
  const value = node && bare(node);
  if (value?.type === "member_expression") {
    const inner = required(field(value, "object"));
    return inner && { from: inner.from, original: field(value, "property")?.text ?? "*" };
  }
  const [source] = childrenOf(field(value, "arguments"));
  const isImport = /^(require|import)$/.test(field(value, "function")?.text ?? "");
  return isImport && source?.type === "string" ? { from: unquoted(source), original: "*" } : null;
}

function importsOf(root: Node): ImportBinding[] {
  const link = (name: string, from: string, original: string): ImportBinding => ({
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

const topVariables = (root: Node): Node[] =>
  childrenOf(root)
    .filter(({ type }) => /^(lexical|variable)_declaration$/.test(type))
    .flatMap(childrenOf);

/** The targets of `a = b = value`, and the value. */
function chainOf(node: Node | null | undefined): { targets: Node[]; value: Node | null } {
  if (node?.type !== "assignment_expression") return { targets: [], value: node ?? null };
  const { targets, value } = chainOf(field(node, "right"));
  return { targets: [field(node, "left") ?? node, ...targets], value };
}

/** Gathers a file's exports, of either module system. */
class Exports {
  readonly declarations: Declaration[] = [];
  readonly links: ImportBinding[] = [];
  readonly dynamic: string[] = [];
  /** Names for `module.exports`. */
  private readonly selves = new Set(["module.exports", "exports"]);

  constructor(
    private readonly locals: readonly Declaration[],
    /** Those of the locals that are assigned to their owner. */
    private readonly attached: ReadonlySet<Declaration>,
    private readonly imports: readonly ImportBinding[],
  ) {}

  private link(name: string, { from, original }: Pick<ImportBinding, "from" | "original">): void {
    this.links.push({ name, from, original, visibility: "public" });
  }

  private local(local: string, name: string): void {
    const imported = linkedUnder(this.imports, local)[0];
    const own = declaredUnder(this.locals, local).filter((item) => !this.selves.has(local) || !this.attached.has(item));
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
    const local = topVariables(value.tree.rootNode).find((item) => nameOf(item) === value.text);
    const held = field(local, "value");
    if (value.type === "identifier") this.selves.add(value.text);
    if (held?.type === "object") this.whole(held);
    else if (field(held, "function")?.text === "Object.create") return;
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
    const assignments = descendants(root, "assignment_expression").map((node) => ({
      target: field(node, "left"),
      value: chainOf(node).value,
    }));
    for (const variable of topVariables(root)) {
      const { targets, value } = chainOf(field(variable, "value"));
      if ([...targets, value].some((part) => part?.text === "module.exports")) this.selves.add(nameOf(variable));
    }
    for (const { target, value } of assignments) if (target?.text === "module.exports" && value) this.whole(value);
    const functions = descendants(
      root,
      "function_declaration",
      "function_expression",
      "arrow_function",
      "method_definition",
    );
    // In a function, `res.sent = true` changes some object of that name, and exports nothing.
    const inFunction = new Set(
      functions.flatMap((node) => descendants(node, "assignment_expression")).map((node) => field(node, "left")?.id),
    );
    for (const { target, value } of assignments) {
      const owner = field(target, "object")?.text ?? "";
      if (!value || !this.selves.has(owner)) continue;
      const name = field(target, "property")?.text;
      const isAlias = !/^(module\.)?exports$/.test(owner);
      if (!name) this.dynamic.push("*");
      else if (isAlias && inFunction.has(target?.id)) this.dynamic.push(name);
      else if (!/^(_|prototype$)/.test(name) && value.text !== "void 0") {
        const first = this.declarations.length;
        this.value(value, name);
        const added = this.declarations[first];
        // It is shown as the file and its readers write it.
        if (isAlias && added) added.text = added.text.replace(/\b(?:function|const) /, () => `${owner}.`);
      }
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

/** Methods that are added by assignment: `Cart.prototype.total = function () {}`, `cart.total = () => {}`. */
function assignedMethods(statements: readonly Node[], owners: ReadonlySet<string>) {
  const [inherited, attached]: [Declaration[], Declaration[]] = [[], []];
  for (const statement of statements) {
    const { targets, value } = chainOf(childOf(statement, "assignment_expression"));
    for (const { text } of targets) {
      const [, owner = "", prototype, name] = /^([\w$]+)(\.prototype)?\.([a-z]\w*)$/i.exec(text) ?? [];
      if (prototype) inherited.push(...describeValue(value, `${owner}.${name}`));
      else if (owners.has(owner) && value && isFunctionOrClass(value)) attached.push(...describeValue(value, text));
    }
  }
  return { inherited, attached };
}

export function outline(root: Node): Outline {
  const statements = childrenOf(root);
  const declared = statements.flatMap((item) => describe(field(item, "declaration") ?? item));
  const { inherited, attached } = assignedMethods(statements, new Set(declared.map(({ name }) => name)));
  const locals = [...declared, ...inherited, ...attached];
  const imports = importsOf(root);
  const found = new Exports(locals, new Set(attached), imports);
  const exported = statements.filter(({ type }) => type === "export_statement");
  for (const statement of exported) found.esm(statement);
  if (exported.length === 0 && root.text.includes("exports")) found.commonJs(root);
  const owners = new Set(
    exported
      .flatMap((item) => (childOf(item, "default") ? [] : (field(item, "declaration") ?? [])))
      .flatMap(describe)
      .map(({ name }) => name),
  );
  found.declarations.push(...attached.filter(({ name }) => owners.has(firstOf(name))));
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
