import { withoutAccents } from "../system/text.js";

/** Text as the patterns of `anyOf` expect it: lower case, no accents, single spaces. */
export const plainWords = (text: string): string =>
  withoutAccents(text).toLowerCase().replaceAll("’", "'").replace(/\s+/g, " ");

/** Matches any of these regular expressions as whole words. */
export const anyOf = (...patterns: string[]): RegExp => new RegExp(`\\b(?:${patterns.join("|")})\\b`);

export const withoutMatches = (text: string, pattern: RegExp): string => text.replace(new RegExp(pattern, "g"), " ");
