import { existsSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../system/files.js";
import { leavesRepo } from "../../system/paths.js";
import { runQuick } from "../../system/process/quick.js";
import { unique } from "../../system/text.js";
import { type Finder, type Library, textAt } from "../library.js";
import { venvIn } from "./project/interpreter.js";

const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|Pipfile|requirements[\w.-]*\.(txt|in))$/;
const canonical = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");

const sitesUnder = (prefix: string): string[] => [
  join(prefix, "Lib", "site-packages"),
  ...namesIn(join(prefix, "lib")).map((python) => join(prefix, "lib", python, "site-packages")),
];

/** The project's own environment, else the active one, else wherever `python` imports from. */
async function sitesFor(folders: readonly string[], isPython: boolean): Promise<string[]> {
  const { VIRTUAL_ENV } = process.env;
  const prefix = folders.map(venvIn).find(Boolean) ?? (isPython ? VIRTUAL_ENV : undefined);
  if (prefix) return sitesUnder(prefix);
  for (const python of isPython ? ["python3", "python"] : []) {
    const script = "import sys; print(*sys.path, sep='\\n')";
    const { code, stdout } = await runQuick([python, "-B", "-c", script], { cwd: folders[0] ?? "." });
    if (code === 0) return stdout.toString().split(/\r?\n/).filter(Boolean);
  }
  return [];
}

function distribution(site: string, info: string, declared: ReadonlySet<string>): Library[] {
  const metadata = textAt(join(site, info, "METADATA")) ?? "";
  const [name, version] = ["Name", "Version"].map((key) => new RegExp(`^${key}: *(\\S+)`, "m").exec(metadata)?.[1]);
  if (!name || !version) return [];
  const paths = (textAt(join(site, info, "RECORD")) ?? "")
    .split("\n")
    .map((line) => line.split(",", 1).join())
    .filter((path) => path && !leavesRepo(path) && !path.endsWith(".pyc") && !path.startsWith(info));
  const files = () => new Map([...paths, `${info}/METADATA`].map((path) => [path, () => textAt(join(site, path))]));
  const modules = paths.flatMap((path) => /^(\w+)(?:\/__init__)?\.pyi?$/.exec(path)?.[1] ?? []);
  return [
    {
      ecosystem: "Python",
      name,
      aliases: unique(modules),
      isDirect: declared.has(canonical(name)),
      installed: { version, location: site, files },
      cure: `pip install ${name}`,
    },
  ];
}

export const pythonLibraries: Finder = async (folders) => {
  const manifests = folders.flatMap((folder) =>
    namesIn(folder).flatMap((name) => (MANIFEST.test(name) ? join(folder, name) : [])),
  );
  const declared = new Set(manifests.flatMap((path) => textAt(path)?.match(/[\w.-]+/g) ?? []).map(canonical));
  const isPython = manifests.length > 0 || folders.some((folder) => namesIn(folder).some((n) => n.endsWith(".py")));
  return (await sitesFor(folders, isPython))
    .filter((site) => existsSync(site))
    .flatMap((site) =>
      namesIn(site).flatMap((name) => (name.endsWith(".dist-info") ? distribution(site, name, declared) : [])),
    );
};
