// What a Python project says that it needs, in any of the places where that is said.
import * as z from "zod";
import { inFolder } from "../../../system/folders.js";
import { isRecord } from "../../../system/json.js";
import { readToml, type Tree } from "../../projects/tree.js";
import { iniValue } from "./tox.js";

const lenient = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).partial().optional().catch(undefined);
const table = <T>(value: z.ZodType<T>) => z.record(z.string(), value).catch({});
const requirements = z.array(z.string()).catch([]);
const versions = table(z.unknown());

const pyprojectSchema = z.object({
  project: lenient({
    name: z.string(),
    "requires-python": z.string(),
    dependencies: requirements,
    "optional-dependencies": table(requirements),
  }),
  "build-system": z.unknown().optional(),
  "dependency-groups": table(z.array(z.union([z.string(), z.object({ "include-group": z.string() })]))),
  tool: lenient({
    uv: lenient({ workspace: lenient({ members: requirements }), "dev-dependencies": requirements }),
    pdm: lenient({ "dev-dependencies": table(requirements) }),
    rye: lenient({ "dev-dependencies": requirements }),
    hatch: lenient({
      envs: table(lenient({ dependencies: requirements, "extra-dependencies": requirements, features: requirements })),
    }),
    poetry: lenient({
      dependencies: versions,
      "dev-dependencies": versions,
      extras: versions,
      group: table(lenient({ dependencies: versions })),
      "package-mode": z.boolean(),
    }),
  }),
});
const pipfileSchema = z.object({ packages: versions, "dev-packages": versions });

export interface PythonManifest {
  name?: string;
  python?: string;
  /** pip can install it, and its dependencies with it. */
  isPackage: boolean;
  isPoetry: boolean;
  /** What it needs to run, where pip cannot install the project itself. */
  dependencies: string[];
  extras: string[];
  /** Groups of requirements for development, by name. */
  groups: Map<string, string[]>;
  /** The groups that uv or Poetry knows by these names. */
  lockedGroups: string[];
  /** Extras that an environment for tests turns on. */
  features: string[];
  members: string[];
}

/** Poetry's and Pipenv's tables as pip's requirements. A range in their own notation is left open. */
function asRequirements(entries: Record<string, unknown> = {}): string[] {
  return Object.entries(entries).flatMap(([name, value]) => {
    const { version = value, extras, optional, path, git } = isRecord(value) ? value : {};
    if (name === "python" || optional || path || git) return [];
    const range = typeof version === "string" && /^[<>=!]=?\d/.test(version) ? version : "";
    return `${name}${Array.isArray(extras) ? `[${extras.join(",")}]` : ""}${range}`;
  });
}

export async function readManifest(tree: Tree, folder: string): Promise<PythonManifest> {
  const path = (name: string) => inFolder(folder, name);
  const pyproject = await readToml(tree, path("pyproject.toml"), pyprojectSchema);
  const pipfile = await readToml(tree, path("Pipfile"), pipfileSchema);
  const [setupPy, setupCfg] = [await tree.read(path("setup.py")), await tree.read(path("setup.cfg"))];
  const { project, tool: { uv, pdm, rye, hatch, poetry } = {}, "dependency-groups": declared = {} } = pyproject ?? {};

  const flattened = (name: string, above: readonly string[] = []): string[] =>
    (above.includes(name) ? [] : (declared[name] ?? [])).flatMap((entry) =>
      typeof entry === "string" ? entry : flattened(entry["include-group"], [...above, name]),
    );
  const testEnvs = ["default", "test", "hatch-test"].flatMap((name) => hatch?.envs?.[name] ?? []);
  const groups = new Map<string, string[]>();
  const add = (name: string, more: readonly string[] = []) =>
    more.length > 0 && groups.set(name, [...(groups.get(name) ?? []), ...more]);
  for (const name of Object.keys(declared)) add(name, flattened(name));
  for (const [name, group] of Object.entries(poetry?.group ?? {})) add(name, asRequirements(group?.dependencies));
  const lockedGroups = [...groups.keys()];
  for (const [name, group] of Object.entries(pdm?.["dev-dependencies"] ?? {})) add(name, group);
  for (const env of testEnvs) add("test", [...(env.dependencies ?? []), ...(env["extra-dependencies"] ?? [])]);
  for (const group of [uv?.["dev-dependencies"], rye?.["dev-dependencies"]]) add("dev", group);
  for (const group of [poetry?.["dev-dependencies"], pipfile?.["dev-packages"]]) add("dev", asRequirements(group));
  add("test", iniValue(setupCfg, "options", "tests_require"));
  const testsRequire = /\btests_require\s*=\s*\[([^\]]*)\]/.exec(setupPy)?.[1] ?? "";
  add(
    "test",
    [...testsRequire.matchAll(/['"]([^'"]+)['"]/g)].flatMap(([, name]) => name ?? []),
  );

  const cfgExtras =
    /^\[options\.extras_require\]([^[]|(?<!\n)\[)*/m.exec(setupCfg)?.[0].match(/^[\w-]+(?= *=)/gm) ?? [];
  const pyExtras = [...setupPy.matchAll(/['"]([\w-]+)['"]\s*(?::|\]\s*=)|\b(\w+)\s*=\s*\[/g)].map(
    ([, a, b]) => a ?? b ?? "",
  );
  const isPackage =
    poetry?.["package-mode"] !== false &&
    (pyproject?.["build-system"] !== undefined || /\bsetup\(/.test(setupPy) || /^\[metadata\]/m.test(setupCfg));
  const poetryPython = poetry?.dependencies?.python;
  return {
    name: project?.name,
    python:
      project?.["requires-python"] ??
      (typeof poetryPython === "string" ? poetryPython : undefined) ??
      /python_requires\s*=\s*['"]?([<>=!~\d., *]+)/.exec(setupPy + setupCfg)?.[1],
    isPackage,
    isPoetry: poetry !== undefined,
    dependencies: isPackage
      ? []
      : [
          ...(project?.dependencies ?? []),
          ...asRequirements(poetry?.dependencies),
          ...asRequirements(pipfile?.packages),
        ],
    extras: [
      ...Object.keys({ ...project?.["optional-dependencies"], ...poetry?.extras }),
      ...cfgExtras,
      ...(/extras_require/.test(setupPy) ? pyExtras.filter((name) => /^(tests?|testing|dev|all)$/.test(name)) : []),
    ],
    groups: isPackage ? groups : new Map([...Object.entries(project?.["optional-dependencies"] ?? {}), ...groups]),
    lockedGroups,
    features: testEnvs.flatMap(({ features = [] }) => features),
    members: uv?.workspace?.members ?? [],
  };
}
