import { createHash } from "node:crypto";
import { isRecord } from "../system/json.js";

const NODE_FILES =
  /(^|\/)(package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|yarn\.lock|bun\.lockb?)$/;
const PYTHON_FILES =
  /(^|\/)(pyproject\.toml|uv\.lock|poetry\.lock|[\w.-]*requirements[\w.-]*\.txt|requirements\/[^/]+\.txt)$/;
const OTHER_FILES =
  /(^|\/)(Cargo\.(toml|lock)|go\.(mod|sum|work)|Gemfile(\.lock)?|composer\.(json|lock)|pom\.xml|(build|settings)\.gradle(\.kts)?|Pipfile(\.lock)?|pdm\.lock|setup\.(py|cfg)|environment\.ya?ml|mix\.(exs|lock)|pubspec\.(yaml|lock)|deno\.(jsonc?|lock)|Package\.(swift|resolved)|packages\.lock\.json|[^/]+\.(csproj|gemspec))$/;

const ANY_FILE = new RegExp([NODE_FILES, PYTHON_FILES, OTHER_FILES].map(({ source }) => source).join("|"));
const found = new WeakMap<readonly string[], string[]>();

/** Manifests and lockfiles. A long list is asked about several times, so the answer is kept while the list lives. */
export function manifestsAmong(files: readonly string[]): string[] {
  const manifests = found.get(files) ?? files.filter((path) => ANY_FILE.test(path));
  found.set(files, manifests);
  return manifests;
}

export interface Digest {
  whole: string;
  /** Of only what decides which packages are installed. Empty where nothing in it does. */
  dependencies: string;
}

const hash = (text: string) => text && createHash("sha1").update(text).digest("hex");

export function digestOf(path: string, content: string): Digest {
  const text = content.replaceAll("\r", "").trim();
  return { whole: hash(text), dependencies: hash(dependenciesIn(path.slice(path.lastIndexOf("/") + 1), text)) };
}

function dependenciesIn(name: string, text: string): string {
  if (name === "package.json") return fromJson(text, packageDependencies);
  if (name === "package-lock.json" || name === "npm-shrinkwrap.json") return fromJson(text, lockedPackages);
  if (name === "pyproject.toml") return pyprojectDependencies(text);
  if (name === "uv.lock") return text.replace(/^version = .*\n(?=source = \{ (editable|virtual) )/gm, "");
  return name.endsWith(".txt") ? withoutComments(text) : text;
}

type Json = Record<string, unknown>;
const sorted = (_: string, value: unknown) =>
  isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;

function fromJson(text: string, select: (json: Json) => Json): string {
  try {
    const json: unknown = JSON.parse(text);
    return isRecord(json) ? JSON.stringify(select(json), sorted) : text;
  } catch {
    return text;
  }
}

const DEPENDENCY_KEY = /ependencies|^(overrides|resolutions|workspaces|pnpm|packageManager|catalogs?)$/;

const packageDependencies = (manifest: Json): Json =>
  Object.fromEntries(
    Object.entries(manifest).filter(([key, value]) => DEPENDENCY_KEY.test(key) && JSON.stringify(value) !== "{}"),
  );

/** The project's own packages are left out: their versions change with every release. */
const lockedPackages = ({ packages, dependencies }: Json): Json =>
  isRecord(packages)
    ? Object.fromEntries(Object.entries(packages).filter(([path]) => path.includes("node_modules/")))
    : { dependencies };

const withoutComments = (text: string) =>
  text
    .split("\n")
    .map((line) => line.replace(/(^|\s)#.*/, "").trim())
    .filter(Boolean)
    .join("\n");

const DEPENDENCY_TABLE = /dependenc|scripts$|entry-points|^build-system$|^tool\.uv\b|^tool\.poetry\.(source|extras)/;

function pyprojectDependencies(text: string): string {
  let table = "";
  let key = "";
  const lines = withoutComments(text)
    .split("\n")
    .filter((line) => {
      const header = /^\[\[?([\w."' -]+)\]\]?$/.exec(line)?.[1];
      table = header ?? table;
      key = header ? "" : (/^([\w.-]+)\s*=/.exec(line)?.[1] ?? key);
      return DEPENDENCY_TABLE.test(table) || (table === "project" && /dependencies|^requires-python$/.test(key));
    });
  return lines.join("\n");
}
