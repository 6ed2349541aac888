import { homedir } from "node:os";
import { join } from "node:path";
import { namesIn } from "../../system/files.js";
import { type Finder, filesUnder, inFolder, isPartOf, type Library, textAt } from "../library.js";

const fieldOf = (table: string, key: string) => new RegExp(`^${key} = "(.*)"`, "m").exec(table)?.[1] ?? "";
const needsOf = (table: string) => [...table.matchAll(/^ +"([^"(]+?)(?: \(.*)?",/gm)].map(([, entry]) => entry);

export const cargoLibraries: Finder = (folders) => {
  const home = folders.find((folder) => textAt(join(folder, "Cargo.lock")) !== null);
  if (home === undefined) return [];
  const tables = (textAt(join(home, "Cargo.lock")) ?? "").split("[[package]]").slice(1);
  const registries = join(process.env.CARGO_HOME || join(homedir(), ".cargo"), "registry", "src");
  const stores = [join(home, "vendor"), ...namesIn(registries).map((registry) => join(registries, registry))];
  // The workspace's own crates have no source. Where a crate is locked twice, they name it with its version.
  const direct = new Set(tables.filter((table) => !fieldOf(table, "source")).flatMap(needsOf));
  const crates = tables
    .filter((table) => fieldOf(table, "source"))
    .map((table) => {
      const [name, version] = [fieldOf(table, "name"), fieldOf(table, "version")];
      const vendored = join(home, "vendor", name);
      const isVendored = fieldOf(textAt(join(vendored, "Cargo.toml")) ?? "", "version") === version;
      const own = inFolder(version, isVendored ? [vendored] : stores.map((at) => join(at, `${name}-${version}`)));
      return { name, own, needs: needsOf(table), entries: [name, `${name} ${version}`] };
    });
  return crates.map(({ name, own, needs, entries }): Library => {
    const parts = () =>
      crates.flatMap((other) =>
        other.own && isPartOf(name, other.name) && other.entries.some((entry) => needs.includes(entry))
          ? [...filesUnder(other.own.location, `${other.name}/`)]
          : [],
      );
    return {
      ecosystem: "Cargo",
      name,
      aliases: [],
      isDirect: entries.some((entry) => direct.has(entry)),
      installed: own && { ...own, files: () => new Map([...own.files(), ...parts()]) },
      cure: "cargo fetch && cargo check",
    };
  });
};
