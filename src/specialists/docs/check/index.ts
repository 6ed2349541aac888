import { posix } from "node:path";
import { unescape as decodeLink } from "node:querystring";
import { leavesRepo, normalisePath } from "../../../system/paths.js";
import { oneLine } from "../../../system/text.js";
import { type Claim, claimsIn } from "./claims.js";
import { type Codebase, isSource } from "./codebase.js";
import { hasRoute } from "./routes.js";

export interface PageCheck {
  page: string;
  /** How many things it names. */
  claims: number;
  /** One line for each that the code lacks. */
  faults: string[];
}

const ENDINGS = ["", ".md", ".mdx", ".ts", ".tsx", ".js", ".py"];

interface Facts {
  code: Codebase;
  paths: ReadonlySet<string>;
  holders: ReadonlyMap<string, string[]>;
  ignored: ReadonlySet<string>;
}

const bare = (path: string) => normalisePath(path).replace(/^\//, "");

function hasLink(page: string, text: string, { paths }: Facts): boolean {
  const link = decodeLink(text);
  const target = link.startsWith("/") ? bare(link) : normalisePath(posix.join(posix.dirname(page), link));
  // `../../issues` and `/guide/intro` are pages of the site that shows the docs.
  if (leavesRepo(target) || (link.startsWith("/") && !paths.has(target.split("/", 1).join()))) return true;
  // MkDocs serves `a.md` as the folder `a/`, so its links to other pages go up one more.
  if (link.startsWith("../") && paths.has(`${bare(posix.join(page, link))}.md`)) return true;
  return ENDINGS.some(
    (ending) => paths.has((target || ".").replace(/\.html$/, ending || "$&")) || paths.has(target + ending),
  );
}

/** A path may be given from any folder, or be one that the build or the program itself makes. */
function hasPath(page: string, text: string, facts: Facts): boolean {
  const path = bare(text);
  if (hasLink(page, text, facts) || facts.holders.has(path)) return true;
  if (path.split("/").some((part) => facts.ignored.has(part))) return true;
  return [...facts.paths].some((known) => ENDINGS.some((ending) => `/${known}`.endsWith(`/${path}${ending}`)));
}

async function nameFault({ text, isExport, from }: Extract<Claim, { kind: "name" }>, facts: Facts) {
  const { code, paths, holders } = facts;
  const stem = from?.replace(/^(\.\.?\/)+|\.[cm]?js$/g, "");
  // An example may import from a file of the reader's own.
  if (stem !== undefined && !["", ".js", ".mjs", ".ts", ".tsx"].some((ending) => paths.has(stem + ending))) return null;
  const files = holders.get(text) ?? [];
  const isModule = [...paths].some((path) => posix.parse(path).name === text);
  if (!isExport) return files.length > 0 || isModule ? null : "is nowhere in the code";
  if (isModule && !files.some(isSource)) return null;
  if (!files.some(isSource)) return "is nowhere in the code";
  return (await code.visibility(text, files.filter(isSource))) === "private" ? "is not exported" : null;
}

async function faultOf(page: string, claim: Claim, facts: Facts): Promise<string | null> {
  if (claim.kind === "name") return nameFault(claim, facts);
  if (claim.kind === "route")
    return hasRoute(await facts.code.routeParts(), claim.method, claim.path) ? null : "is no route in the code";
  const exists = claim.kind === "link" ? hasLink : hasPath;
  return exists(page, claim.text, facts) ? null : "is no file or folder of the repo";
}

/** Checks every path, export and route that these pages name. `pages` maps a path to its Markdown. */
export async function checkPages(pages: ReadonlyMap<string, string>, code: Codebase): Promise<PageCheck[]> {
  const own = await code.ownNames();
  const claimed = [...pages].map(([page, text]) => {
    const claims = claimsIn(text, { own, isApiPage: /(^|\/)(api|reference)[./]/i.test(page) });
    return { page, claims: [...new Map(claims.map((claim) => [JSON.stringify(claim), claim])).values()] };
  });
  const wanted = claimed
    .flatMap(({ claims }) => claims)
    .flatMap(({ kind, text }) => (kind === "name" ? text : kind === "path" ? bare(text) : []));
  const facts: Facts = {
    code,
    paths: await code.paths(),
    holders: await code.holders(wanted),
    ignored: new Set([
      "node_modules",
      ...(((await code.snapshot.read(".gitignore")) ?? "").match(/(?<=^\/?)[\w.-]+(?=\/?\*?$)/gm) ?? []),
    ]),
  };
  const checks: PageCheck[] = [];
  for (const { page, claims } of claimed) {
    const faults = new Set<string>();
    for (const claim of claims) {
      const fault = await faultOf(page, claim, facts);
      if (fault) faults.add(`${page}: \`${oneLine(claim.text)}\` ${fault}`);
    }
    checks.push({ page, claims: claims.length, faults: [...faults] });
  }
  return checks;
}
