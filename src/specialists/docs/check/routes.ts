// A route is often put together from parts in several files, so each part is read alone and a match may chain them.

export interface RoutePart {
  segments: string[];
  /** Null where any method is served, or the code does not say. */
  method: string | null;
  /** `prefix`: more must follow. `loose`: a path in the code that no known call declares. */
  role: "prefix" | "handler" | "loose";
}

const PARAMETER = ":";
const MOST_PARTS = 4;
const CALL =
  /(?<callee>\w+)(?:<[^()]{0,200}>)?(?:\(\s*(?:(?:value|path)\s*=\s*\{?)?r?(?:["'`](?<path>[^"'`\n]{0,200})["'`](?=(?<rest>[^\n]{0,200}))|(?=\)))|(?<=Mapping))/dg;
const LITERAL = /["'`](?:(?<method>GET|POST|PUT|PATCH|DELETE) )?(?<path>\/[^"'`\s]{0,200})["'`]/dg;
const VERB = /^(?:http)?(get|post|put|patch|delete)(?:mapping)?$/i;
const MOUNT = /^(use|mount|group|nest|scope|basePath|pathPrefix|controller|setGlobalPrefix|requestMapping)$/i;
const HANDLER = /^(route|all|any|handle|handleFunc|path|re_path|api_route|resource|requestMapping)$/i;
const FILE_ROUTE =
  /(?:^|\/)(?:app|pages|routes|server)\/(.*?)(?:\/?(?:route|index|\+server))?(?:\.(get|post|put|patch|delete))?\.[jt]sx?$/;

const segmentsOf = (path: string): string[] =>
  path
    .replace(/^\^|\$$/g, "")
    .split("/")
    .filter((segment) => segment && !/^\(\w+\)$/.test(segment))
    .map((segment) => (/^[:{<[($]/.test(segment) ? PARAMETER : segment));

/** The parts of routes that a source file declares, by its calls, its decorators or its own path. */
export function routePartsIn(file: string, code: string): RoutePart[] {
  const parts: RoutePart[] = [];
  const add = (path: string, role: RoutePart["role"], method?: string) =>
    parts.push({ segments: segmentsOf(path), role, method: method?.toUpperCase() ?? null });
  const declared = new Set<number | undefined>();
  let controller = "";
  for (const { groups = {}, indices, index } of code.matchAll(CALL)) {
    const { callee = "", path, rest = "" } = groups;
    const isDecorator = /@[\w.]*$/.test(code.slice(Math.max(0, index - 40), index));
    // `map.get("key")` is no route.
    if (!isDecorator && (path === undefined || (VERB.test(callee) && /^[^/]/.test(path)))) continue;
    const verb = VERB.exec(callee)?.[1];
    const listed = /methods\s*=\s*[[(]([^\])]*)/.exec(rest)?.[1]?.match(/\w+/g);
    const after = code.slice(indices?.groups?.path?.[1] ?? index).slice(0, 500);
    const whole = `${isDecorator ? `${controller}/` : ""}${path ?? ""}`;
    if (isDecorator && MOUNT.test(callee) && /^[^{]*\bclass\b/.test(after)) controller = path ?? "";
    else if (verb) add(whole, "handler", verb);
    else if (HANDLER.test(callee)) for (const method of listed ?? [undefined]) add(whole, "handler", method);
    if (!isDecorator && (MOUNT.test(callee) || /^(route|path)$/i.test(callee))) add(path ?? "", "prefix");
    if (verb || HANDLER.test(callee) || MOUNT.test(callee)) declared.add(indices?.groups?.path?.[0]);
  }
  for (const { groups = {}, indices } of code.matchAll(LITERAL)) {
    const { path = "", method } = groups;
    if (method) add(path, "handler", method);
    else if (!declared.has(indices?.groups?.path?.[0])) add(path, "loose");
  }
  const [, byPath, method] = FILE_ROUTE.exec(file) ?? [];
  if (byPath !== undefined && /(^|\/)api\/|(route|\+server)\.\w+$/.test(file)) {
    const exported = code.match(/(?<=export (?:async )?(?:function|const) )(GET|POST|PUT|PATCH|DELETE)\b/g);
    for (const each of exported ?? [method]) add(byPath, "handler", each);
  }
  return parts;
}

export function hasRoute(parts: readonly RoutePart[], method: string, path: string): boolean {
  const wanted = segmentsOf(path);
  // An example's value may stand for a parameter, but a lone `/:id` must not vouch for every route.
  const fits = ({ segments }: RoutePart, from: number) =>
    segments.every((segment, index) => {
      const given = wanted[from + index];
      return segment === given || (segment === PARAMETER && given !== undefined && (index > 0 || /^\d/.test(given)));
    });
  const ends = (part: RoutePart, from: number) =>
    from + part.segments.length === wanted.length &&
    (part.method ?? method) === method &&
    (part.role === "handler" || (part.role === "loose" && (part.segments.length > 0 || from === 0)));
  let starts = new Set([0]);
  for (let chained = 0; chained < MOST_PARTS; chained++) {
    const next = new Set<number>();
    for (const from of starts) {
      for (const part of parts.filter((each) => fits(each, from))) {
        if (ends(part, from)) return true;
        if (part.role !== "handler" && part.segments.length > 0) next.add(from + part.segments.length);
      }
    }
    starts = next;
  }
  return false;
}
