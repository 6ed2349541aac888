import { homedir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { runQuick } from "../../system/process/quick.js";
import { type Finder, inFolder, type Library, textAt } from "../library.js";

/** The module cache writes a capital as `!` and the small letter. */
const escaped = (path: string) => path.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);

/** The lines of one of go.mod's directives, whether single or in a block. */
const directives = (manifest: string, word: string): string[] =>
  [...manifest.matchAll(new RegExp(`^${word}\\s*(?:\\(([\\s\\S]*?)^\\)|(.+))`, "gm"))]
    .flatMap(([, block, line]) => (block ?? line ?? "").split("\n"))
    .map((line) => line.replaceAll('"', "").trim())
    .filter((line) => line && !line.startsWith("//"));

async function moduleCache(cwd: string): Promise<string> {
  // Without GOTOOLCHAIN=local, go may download the toolchain that go.mod asks for.
  const { code, stdout } = await runQuick(["go", "env", "GOMODCACHE"], { cwd, env: { GOTOOLCHAIN: "local" } });
  const { GOMODCACHE, GOPATH } = process.env;
  const usual = GOMODCACHE || join(GOPATH?.split(delimiter)[0] || join(homedir(), "go"), "pkg", "mod");
  return (code === 0 && stdout.toString().trim()) || usual;
}

export const goLibraries: Finder = async (folders) => {
  const home = folders.find((folder) => textAt(join(folder, "go.mod")) !== null);
  if (home === undefined) return [];
  const manifest = textAt(join(home, "go.mod")) ?? "";
  const cache = await moduleCache(home);
  const replacements = directives(manifest, "replace").map((line) =>
    line.split("=>").map((side) =>
      side
        .replace(/\/\/.*/, "")
        .trim()
        .split(/\s+/),
    ),
  );
  return directives(manifest, "require").map((line): Library => {
    const [name = "", required = ""] = line.split(/\s+/);
    const replacement = replacements.find(([old]) => old?.[0] === name && (old[1] ?? required) === required)?.[1];
    const [path = name, version] = replacement ?? [name, required];
    const place = version ? join(cache, escaped(`${path}@${version}`)) : resolve(home, path);
    const last = name.replace(/[/.]v\d+$/, "").replace(/.*\//, "");
    return {
      ecosystem: "Go",
      name,
      aliases: [last, last.replace(/^go-|[-.]go$/, "")],
      isDirect: !line.includes("// indirect"),
      installed: inFolder(version ?? `${required} (replaced by ${path})`, [join(home, "vendor", name), place]),
      cure: "go mod download",
    };
  });
};
