import type { Release } from "./history.js";

const PLACEHOLDER = /\{(version|commit)\}/g;

/** The text that a site holds while it serves this release. Undefined where `expect` names what the release lacks. */
export function expectedOf(expect: string | undefined, release: Release | undefined): string | undefined {
  const valueFor = (mark: string) => (mark === "{version}" ? release?.version : release?.commit) ?? "";
  if (expect?.match(PLACEHOLDER)?.some((mark) => valueFor(mark) === "")) return undefined;
  return expect?.replace(PLACEHOLDER, valueFor);
}

/** Whether a site that meets `expect` must be serving this release, and not the one before. */
export function tellsApart(expect: string | undefined, release: Release, previous: Release | undefined): boolean {
  const text = expectedOf(expect, release);
  if (text === undefined || text === expect) return false;
  return previous?.commit === release.commit || !expectedOf(expect, previous)?.includes(text);
}
