import { folderOf, inFolder } from "../../../system/folders.js";
import type { EntryPoints, Import, Symbols } from "../../language.js";
import type { Project } from "../../symbols/project.js";
import { childrenOf, descendants, field, type Node, nameOf } from "../../symbols/syntax.js";
import { outline } from "./outline.js";

const moduleId = (path: string): string => path.replace(/\.rs$/, "").replace(/(^|\/)mod$/, "");
/** The folder in which a file's submodules lie. */
const homeOf = (path: string): string => moduleId(path).replace(/(^|\/)(lib|main)$/, "");

async function crateOf(project: Project, path: string) {
  const manifest = await project.nearest(path, "Cargo.toml");
  if (!manifest) return null;
  return project.once(`crate ${manifest}`, async () => {
    const text = (await project.snapshot.read(manifest)) ?? "";
    const library = /^\[lib\][^[]*?^path\s*=\s*"([^"]+)"/m.exec(text)?.[1] ?? "src/lib.rs";
    const name = /^name\s*=\s*"([^"]+)"/m.exec(text)?.[1]?.replaceAll("-", "_");
    return { name, library: inFolder(folderOf(manifest), library), isPublished: !/^publish\s*=\s*false/m.test(text) };
  });
}

async function resolve(project: Project, importer: string, specifier: string): Promise<string | null> {
  const crate = await crateOf(project, importer);
  const [first = "", ...rest] = specifier.split("::");
  const fileIn = (home: string) =>
    project.firstOf([`${home}.rs`, ...["mod.rs", "lib.rs", "main.rs"].map((name) => inFolder(home, name))]);
  const descend = (home: string, segments: string[]) =>
    fileIn(segments.reduce((at, segment) => (segment === "super" ? folderOf(at) : inFolder(at, segment)), home));
  if (!first) return null;
  if (first === "crate" || first === crate?.name) return descend(crate ? folderOf(crate.library) : "src", rest);
  const local = await descend(homeOf(importer), first === "self" ? rest : [first, ...rest]);
  if (local || /^(self|super|std|core|alloc)$/.test(first)) return local;
  const manifests = await project.once("crates", async () =>
    [...(await project.files())].filter((path) => path.endsWith("Cargo.toml")),
  );
  for (const manifest of manifests) {
    const other = await crateOf(project, manifest);
    if (other?.name === first) return descend(folderOf(other.library), rest);
  }
  return null;
}

const hasPath = ({ previousNamedSibling: above }: Node): boolean =>
  above !== null && /attribute_item|comment/.test(above.type) && (/\bpath *=/.test(above.text) || hasPath(above));

/** A crate's root may have any name, and its modules lie beside it. */
const imports = (root: Node, path: string): Import[] =>
  childrenOf(root)
    .filter((node) => node.type === "mod_item" && !field(node, "body") && !hasPath(node))
    .map((node) => {
      const name = nameOf(node).replace(/^r#/, "");
      const places = [homeOf(path), folderOf(path)].flatMap((home) =>
        [`${name}.rs`, `${name}/mod.rs`].map((file) => inFolder(home, file)),
      );
      return { from: `self::${name}`, node, places };
    });

export const symbols: Symbols = {
  files: /\.rs$/,
  grammar: () => "rust",
  hasDetachedMethods: true,
  typing: "exact",
  outline(root) {
    const found = outline(root);
    // A path from the crate's root needs no `use`.
    if (descendants(root, "crate").length > 0) {
      const paths = new Set(root.text.match(/\bcrate(::[a-z_\d]+)*(?=::)/g));
      for (const from of paths)
        found.links.push({
          name: from.replaceAll("::", "."),
          from,
          original: "*",
          visibility: "private",
          isGuess: true,
        });
    }
    return found;
  },
  moduleId,
  folderModule: "mod",
  imports,
  resolve,
  async entryPoints(project, paths) {
    const entryPoints: EntryPoints = new Map();
    for (const path of paths) {
      const crate = await crateOf(project, path);
      if (crate?.isPublished && (await project.firstOf([crate.library])))
        entryPoints.set(crate.library, [crate.library]);
    }
    return entryPoints;
  },
};
