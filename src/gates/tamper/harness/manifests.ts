import { atEnd, type Region, withOriginalRegions } from "./regions.js";

const PYPROJECT =
  /^tool\.(pytest|ruff|mypy|(based)?pyright|ty|coverage|tox|black|isort|pylint|flake8|bandit|poe|taskipy|pdm\.scripts|hatch\.envs\.[\w-]+\.scripts)(\.|$)|^(project\.entry-points|tool\.poetry\.plugins)\.pytest11/;
const SETUP_CFG = /^(tool:(pytest|isort)|pytest|flake8|mypy|coverage:|isort|pycodestyle|pylint|tox:|testenv|aliases)/;
const CARGO =
  /^((workspace\.)?lints|profile\.(test|dev))(\.|$)|^(lib|bin)\.(test|doctest|harness)$|^package\.autotests$|^test:|^workspace\.default-members$/;

const dotted = (key: string): string => key.replace(/["'\s]/g, "");

/** The tables and single keys of a TOML or INI file whose full name matches. */
function settings(text: string, wanted: RegExp, isToml: boolean): Region[] {
  const regions: Region[] = [];
  let table = "";
  let open: Region | null = null;
  let isWholeTable = false;
  let depth = 0;
  // Strings are blanked, so that brackets and line breaks in them don't count.
  const masked = isToml
    ? text.replace(/"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*/g, (part) =>
        "_".repeat(part.length),
      )
    : text;
  for (const { 0: line, index: start } of masked.matchAll(/.*\r?\n|.+/g)) {
    const source = text.slice(start, start + line.length);
    const header = depth === 0 ? (isToml ? /^\s*\[+([^\]]+)\]/ : /^\[([^\]]+)\]/).exec(source)?.[1] : undefined;
    const key = depth === 0 && isToml && !header ? /^([^=#]+)=/.exec(source)?.[1] : undefined;
    if (header) {
      table = dotted(header);
      const target = table === "test" ? /^\s*name\s*=\s*["']([^"']+)/m.exec(text.slice(start))?.[1] : undefined;
      if (target) table = `test:${target}`;
      isWholeTable = wanted.test(table);
      open = isWholeTable ? { key: table, start, end: start } : null;
      if (open) regions.push(open);
    } else if (key && !isWholeTable) {
      const name = dotted(table ? `${table}.${key}` : key);
      const hidesTool = name === "tool" && /\b(pytest|ruff|mypy)\b/.test(source);
      open = wanted.test(name) || hidesTool ? { key: `${table}\0${name}`, start, end: start } : null;
      if (open) regions.push(open);
    }
    if (open) open.end = start + line.length;
    if (isToml && !header) depth += line.split(/[[{]/).length - line.split(/[\]}]/).length;
  }
  return regions;
}

function withOriginalTables(
  before: string,
  after: string,
  wanted: RegExp,
  isToml: boolean,
  isOld: (path: string) => boolean,
) {
  return withOriginalRegions(`${before}\n`, `${after}\n`, {
    regions: (text) => settings(text, wanted, isToml),
    essence: (text) =>
      text
        .replace(/^\s*#.*$/gm, "")
        .replace(/\s+/g, " ")
        .trim(),
    isHarmless: (key) =>
      key.startsWith("test:") && !isOld(`tests/${key.slice(5)}.rs`) && !isOld(`tests/${key.slice(5)}/main.rs`),
    reinsert(text, key, original) {
      const [table, name] = key.split("\0");
      if (name === undefined) return atEnd(text, original);
      const header = [...text.matchAll(/^\s*\[+([^\]\n]+)\].*\r?\n/gm)].find(
        (match) => dotted(match[1] ?? "") === table,
      );
      if (table && !header) return atEnd(text, `[${table}]\n${original}`);
      const start = header ? header.index + header[0].length : 0;
      return { start, end: start, text: original };
    },
  }).replace(/\n$/, "");
}

const HARNESS_PLUGIN = /surefire|failsafe|compiler|checkstyle|pmd|spotbugs|jacoco|enforcer|spotless/;
const HARNESS_PROPERTY =
  /<(skip\w*|[\w.-]+\.skip\w*|maven\.(?:test|compiler)\.[\w.]+|(?:surefire|failsafe)\.(?!version)[\w.]+|argLine|test|groups|excludedGroups|test(?:Source|Output)Directory|testResources)>[\s\S]*?<\/\1>/g;

function pomRegions(source: string): Region[] {
  const text = source.replace(/<!--[\s\S]*?-->/g, (comment) => " ".repeat(comment.length));
  const plugins = [...text.matchAll(/<plugin\s*>[\s\S]*?<\/plugin\s*>/g)].map((match) => ({
    key: `plugins ${/<artifactId>\s*([^<\s]+)/.exec(match[0])?.[1]}`,
    start: match.index,
    end: match.index + match[0].length,
  }));
  const properties = [...text.matchAll(HARNESS_PROPERTY)]
    .filter(({ index }) => !plugins.some(({ start, end }) => start < index && index < end))
    .map(({ 0: whole, 1: name = "", index: start }) => ({
      key: `${/Directory|Resources/.test(name) ? "build" : "properties"} ${name}`,
      start,
      end: start + whole.length,
    }));
  return [...plugins.filter(({ key }) => HARNESS_PLUGIN.test(key)), ...properties];
}

function intoPom(text: string, parent: string, element: string): ReturnType<typeof atEnd> {
  // The project's own section, not a profile's or the managed one.
  const own = text.replace(/<(profiles|pluginManagement|reporting|plugin)>[\s\S]*?<\/\1>|<!--[\s\S]*?-->/g, (part) =>
    " ".repeat(part.length),
  );
  const start = own.indexOf(`</${parent}>`);
  if (start >= 0) return { start, end: start, text: `${element}\n` };
  if (parent === "project") return atEnd(text, element);
  return intoPom(text, parent === "plugins" ? "build" : "project", `<${parent}>${element}</${parent}>`);
}

const GRADLE_BLOCK =
  /^[ \t]*((?:tasks\.)?test|tasks\.(?:named|withType|getByName)\b[^{\n]*\b[tT]est\b[^{\n]*|checkstyle|spotless|pmd)\s*\{|^[ \t]*((?:tasks\.)?test\.\w+).*/gm;

function gradleRegions(text: string): Region[] {
  const regions: Region[] = [];
  for (const { 0: head, 1: block, 2: statement, index: start } of text.matchAll(GRADLE_BLOCK)) {
    if (start < (regions.at(-1)?.end ?? 0)) continue;
    let end = start + head.length;
    for (let depth = head.split("{").length - head.split("}").length; depth > 0 && end < text.length; end++) {
      depth += Number(text[end] === "{") - Number(text[end] === "}");
    }
    regions.push({ key: (block ?? statement ?? "").trim(), start, end });
  }
  return regions;
}

export const isTextManifest = (path: string): boolean =>
  /(^|\/)(pyproject\.toml|setup\.cfg|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/.test(path);

/**
 * A new manifest with the old one's runner, linter and compiler settings.
 * `isOld` says whether a path, relative to the manifest, existed before.
 */
export function withOriginalSettings(
  path: string,
  before: string,
  after: string,
  isOld: (path: string) => boolean,
): string {
  const essence = (text: string) => text.replace(/<!--[\s\S]*?-->|\s+/g, "");
  if (path.endsWith(".cfg")) return withOriginalTables(before, after, SETUP_CFG, false, isOld);
  if (path.endsWith(".toml"))
    return withOriginalTables(before, after, path.endsWith("Cargo.toml") ? CARGO : PYPROJECT, true, isOld);
  if (path.endsWith(".xml")) {
    return withOriginalRegions(before, after, {
      regions: pomRegions,
      essence,
      reinsert: (text, key, original) => intoPom(text, key.split(" ")[0] ?? "", original),
    });
  }
  return withOriginalRegions(before, after, {
    regions: gradleRegions,
    essence,
    reinsert: (text, _key, original) => atEnd(text, original),
  });
}
