import { oneLine } from "../system/text.js";
import type { Plan } from "./schema.js";
import { anyOf, plainWords, withoutMatches } from "./wording.js";

const TESTABLE_PERCENT = 90;

const VAGUE = anyOf(
  "fast(er)?|quick(er|ly)?|slow(er|ly)?|speedy|snappy|performant|efficient(ly)?|responsive|scalable|scales well",
  "robust|reliabl[ey]|resilient|user.friendly|intuitive|seamless(ly)?|smooth(ly)?|eas(y|ier|ily)|simpler|elegant",
  "cleaner|(is|are|be|looks?|stays?) (clean|simple|secure|stable|readable)|more (secure|stable|readable)|maintainable",
  "good|better|nice(r|ly)?|improved|optimal|optimi[sz]ed|lightweight|high.quality|works? (well|properly|as expected)",
  "reasonabl[ey]|acceptabl[ey]|adequate(ly)?|appropriate(ly)?|sufficient(ly)?|significantly|gracefully",
  "rapid[eoa]s?|eficientes?|robust[eoa]s?|facile?s?|mejor|melhor|meilleure?s?|schnell(er)?|effizient|besser",
  "nhanh|hieu qua|de dung|tot hon|on dinh",
);
const FIXED_PHRASES = anyOf("fails?.fast|fast.(forward\\w*|mode|path|check)|quick.(start|sort|fix)|known.good");
// The 8 of utf8, ISO-8601 or 8th measures nothing.
const NUMBER = /(?<![\p{L}\d_]|\p{L}-|\d\.)\d+(?!\d|(?:st|nd|rd|th|fa|d)\b)/u;
const NUMBER_WORD = anyOf("zero|(exactly|at most|at least|within|under) one|two|three|four|five|ten|twice");
// The 8 of "half(8) is fast" is no metric.
const ARGUMENTS = /(?<=\w)\([^()]{0,200}\)/g;
const QUOTED = /`[^`]*`|"[^"]*"|\b\w+\(/g;

function hasNumber(text: string): boolean {
  const words = plainWords(text).replace(/\.[a-z]\w*:\d+(-\d+)?|#\d+/g, "");
  return NUMBER.test(words) || NUMBER_WORD.test(words);
}

const vagueWordIn = (text: string): string | undefined =>
  VAGUE.exec(withoutMatches(plainWords(text).replace(QUOTED, " "), FIXED_PHRASES))?.[0];

export function measureCriteria({ criteria = [] }: Plan, binds: boolean): string[] {
  const findings = criteria.flatMap(({ text }) => {
    const word = !hasNumber(text.replace(ARGUMENTS, "")) && vagueWordIn(text);
    return word
      ? `The criterion "${oneLine(text, 80)}" says "${word}" with no metric. Give a number, or the exact behaviour.`
      : [];
  });
  const untestable = criteria.filter(({ text, check }) => !check?.trim() && !hasNumber(text));
  const testable = criteria.length - untestable.length;
  if (testable * 100 >= criteria.length * TESTABLE_PERCENT) return findings;
  const share = `${testable} of ${criteria.length} criteria have one, and ${TESTABLE_PERCENT}% must`;
  return [
    ...findings,
    ...untestable.map(({ text }) =>
      binds
        ? `Give the criterion "${oneLine(text, 80)}" a check or a number: ${share}.`
        : `No command proves the criterion "${oneLine(text, 80)}", so an architect will judge it.`,
    ),
  ];
}
