import { printable } from "./text.js";

// Every repetition is bounded or starts at a boundary, so that no output can make these slow.
const CLOCK = String.raw`(?:[01]?\d|2[0-3]):[0-5]\d:[0-5]\d(?:[.,]\d{1,9})?(?: ?[AP]M\b)?`;
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)";
const DAY = String.raw`\d{4}[-/]\d\d[-/]\d\d[T ]|${MONTH} {1,2}\d\d? |\d\d?[ /]${MONTH}[ /]\d{4}[ :]`;
const NUMBER = String.raw`\d{1,12}(?:[.,]\d{1,15})?`;
const UNIT = "(?:(?:milli|micro|nano)?seconds?|m?secs?|minutes?|mins?|[nuµμm]?s)";

const NOISE: readonly [RegExp, string][] = [
  [/\b\d{4}-\d\d-\d\dT\d\d_\d\d_\d\d_\d{3}Z/g, "<time>"],
  [new RegExp(String.raw`(?<![\w:])(?:${DAY})?${CLOCK}(?:Z| ?[+-]\d\d:?\d\d)?(?!\d)`, "g"), "<time>"],
  [/\b((?:time(?:stamp)?|ts|now)"?[ :=]{1,3})\d{10,19}(?:\.\d{1,9})?\b/gi, "$1<time>"],
  [new RegExp(String.raw`(?<![\w.])(?:\d{1,4} ?(?:h|m|min) ?){0,2}${NUMBER} ?${UNIT}\b`, "g"), "<duration>"],
  [/(?<![a-z])((?:duration|elapsed|wall_?time)\w{0,12}"?[ :=]{1,3}"?)\d[\d.:]{0,30}/gi, "$1<duration>"],
  [/\b(time="|Time: )\d[\d.:]{0,30}/g, "$1<duration>"],
  [/\b((?:p?pid|tid|process(?: id)?|goroutine)"?[ :=#]{1,3})\d{1,10}\b/gi, "$1<pid>"],
  [/\(node:\d{1,10}\)/g, "(node:<pid>)"],
  [/==\d{1,10}==/g, "==<pid>=="],
  [/\b(thread '[^'\n]{1,200}') \(\d{1,10}\)/g, "$1 (<pid>)"],
  [/\b0x[\da-f]{9,16}\b|(?<=\bat )0x[\da-f]{4,8}\b/gi, "<address>"],
  [/(?<=[A-Z][\w$]{1,60}@)[\da-f]{6,8}\b/g, "<address>"],
  [/(localhost|127\.0\.0\.1|::1\]?):[3-6]\d{4}\b/g, "$1:<port>"],
  [/\b(seed"?[ :=]{1,3})\d{1,20}\b/gi, "$1<seed>"],
];

const TEMP_FOLDER = String.raw`(?:/private)?(?:/var/folders/[\w+-]{1,40}/[\w+-]{1,60}/T|(?:/var)?/tmp)`;
const TEMP_PATH = new RegExp(
  String.raw`(?:(?<![\w.-])${TEMP_FOLDER}|\\{1,2}(?:AppData\\{1,2}Local|Windows)\\{1,2}Temp)((?:[\\/]{1,2}[\w.@+~-]{1,255}){1,40})`,
  "g",
);

/** Hides the names that a program made up. The rest stays, since a whole checkout can lie in a temporary folder. */
function stableTempPath(_path: string, inside: string): string {
  const [first = "", ...rest] = inside.split(/[\\/]+/).slice(1);
  const madeUp = rest.length > 0 || /\d|^\.?tmp|[a-z][A-Z]|^[^.]+$/.test(first);
  const stable = rest.map((name) => name.replace(/^(?:pytest-\d+|\.?tmp[\w.]{6,10}|[\da-f-]{32,36})$/, "*"));
  return ["<tmp>", madeUp ? "*" : first, ...stable].join("/");
}

/** Output without what differs between two runs of the same thing. Counts, values and line numbers stay. */
export function normaliseOutput(text: string): string {
  const plain = printable(text).replace(TEMP_PATH, stableTempPath);
  return NOISE.reduce((rest, [noise, mark]) => rest.replace(noise, mark), plain);
}
