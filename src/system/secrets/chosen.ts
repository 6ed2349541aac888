// Values of the user's that do not look generated, or have no telling name. They are masked, but never reported in
// a diff: such a value may be written there by chance.
import type { Variable } from "./literals.js";
import { isPublicValue, isSecretName, looksRandom, snakeCase } from "./values.js";

const SHORTEST = 6;
const SHORTEST_UNNAMED = 16;

const SECRET_WORD =
  /_(?:secrets?|passw(?:or)?ds?|pass|pw|passphrase|passcode|tokens?|apikey|salt|pepper|pin|cookie)(?:_|$)/;
const PASSWORD = /pass|_pwd?(?:_|$)|_pin(?:_|$)/;
/** Says something about a secret, or is meant to be seen. */
const OPEN_NAME =
  /_(?:id|name|user(?:name)?|file|path|dir|ur[li]|endpoint|host|domain|header|type|mode|method|provider|backend|store|prefix|field|ttl|timeout|lifetime|expir[a-z]+(?:_in)?|length|limit|count|rounds|algorithm|version|sha|hash|commit|rev|enabled)$|public|publishable|_(?:max|min|vite|react_app)_/;
const ORDINARY =
  /^(?:false|enabled?|disabled?|default|required|optional|(?:un)?defined|localhost|[\d.]*\.\d+|development|production|staging|testing|example|password|secret|postgres(?:ql)?|mariadb|mongodb|bearer|123456\d*)$|^\$[{(]?[A-Z_]+[)}]?$/i;
const PATH =
  /^(?:[\w.-]*\/)+[\w-]+\.[a-z\d]{1,5}$|^(?:~|\.{1,2})?(?:\/[a-z._-][\w.-]*)+\/?$|^(?:~|\.{1,2})\/|^[a-zA-Z]:\\/;
const IN_CONNECTION =
  /:\/\/[^\s:/@]*:([^\s/]+)@|^[\w.-]+:(\S+)@tcp\(|(?:^|[\s;?&])(?:password|pwd|(?:\w+_)?(?:token|secret|key)|sig)=([^\s;&]+)/gi;

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function partsOf([name, value]: Variable, isInFile: boolean): string[] {
  const words = snakeCase(name);
  const inner = [...value.matchAll(IN_CONNECTION)].map((match) => match.slice(1).join(""));
  const parts = [...inner, ...inner.map(decoded)];
  if (/^[a-z][\w+]*:\/\//i.test(value)) {
    // Such an address is all that it takes to get in.
    const isKey = /_(?:webhook|hook|dsn)(?:_|$)/.test(words);
    return isKey
      ? [...parts, ...value.split(/[/@?&=:]/).filter((part) => part.length >= 12 && looksRandom(part))]
      : parts;
  }
  if (OPEN_NAME.test(words)) return parts;
  const lines = value.split("\n").map((line) => line.trim());
  if (!isSecretName(name) && !SECRET_WORD.test(words)) {
    const isGenerated = (line: string) =>
      line.length >= SHORTEST_UNNAMED && looksRandom(line) && !/\s/.test(line) && !isPublicValue(line);
    return isInFile ? [...parts, ...lines.filter(isGenerated)] : parts;
  }
  const shortest = PASSWORD.test(words) ? SHORTEST : SHORTEST + 2;
  const credentials = lines.map((line) => line.replace(/^(?:Bearer|Basic|Token) /, ""));
  return [...parts, ...credentials.filter((line) => line.length >= shortest && !/^-----|^[^\p{L}\p{N}]+$/u.test(line))];
}

/** The values to mask among those of the environment and of the user's `.env` files. */
export const chosenSecrets = (environment: readonly Variable[], inFiles: readonly Variable[]): string[] =>
  [...environment.flatMap((each) => partsOf(each, false)), ...inFiles.flatMap((each) => partsOf(each, true))].filter(
    (value) =>
      value.length >= SHORTEST &&
      !ORDINARY.test(value) &&
      (!PATH.test(value) || (looksRandom(value) && !isPublicValue(value))),
  );
