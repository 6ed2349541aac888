const PLACEHOLDER_WORD =
  /example|sample|placeholder|redacted|change.?(?:me|this)|replace|dummy|insert|not.?a?.?real|(?<![a-z\d])(?:your|fake|mock|here|todo|xxx+)(?![a-z\d])|x{6}/i;
const UNMIXED_PLACEHOLDER_WORD = /(?:your|fake|mock|test)(?:api|key|token|secret|pass|access)/i;
const TEMPLATE = /\$[{(]|\{\{|\{\w*\}|%\(|#\{|<[\w -]+>|\*{3}|\.{3}|…|^\$[A-Za-z_]+\d*$|^%\w+%$|^\[/;
const WORDS = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;
const JUDGED_LENGTH = 256;

export const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

/** Stands in for a secret: `your-key-here`, `xxxxxxxx`, `${TOKEN}`, or a provider's documented example. */
export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, 128);
  return (
    PLACEHOLDER_WORD.test(head) ||
    UNMIXED_PLACEHOLDER_WORD.test(head) ||
    TEMPLATE.test(head) ||
    /(.{1,2})\1{9}/.test(head.slice(-40))
  );
}

/** Has a stretch such as `abcdef` or `123456`, which people type and generators do not. */
export function hasSequence(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH).toLowerCase();
  let run = 1;
  for (let index = 1; index < head.length && run < 6; index++) {
    run = head.charCodeAt(index) === head.charCodeAt(index - 1) + 1 ? run + 1 : 1;
  }
  return run >= 6;
}

function isWord(letters: string): boolean {
  if (letters.length < 3 || /[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouyspct]/i.test(letters)) return false;
  return letters.replace(/[^aeiouy]/gi, "").length / letters.length >= 0.16;
}

/** Looks generated, as opposed to a name, a path, a number or a phrase. */
export function looksRandom(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  const symbols = head.replace(/[^A-Za-z\d]/g, "");
  if (new Set(symbols).size < 8 || !/[A-Za-z]/.test(symbols)) return false;
  if (/^[\da-f]+$/i.test(symbols)) return /\d/.test(symbols);
  const words = head.match(WORDS) ?? [];
  const letters = words.join("").length;
  const hasDigits = letters < symbols.length;
  const digitRuns = head.match(/\d+/g)?.length ?? 0;
  // Generated text changes between upper case, lower case and digits all the time.
  const changes = head.match(/[a-z](?=[A-Z\d])|\d(?=[A-Za-z])|[A-Z](?=\d)/g)?.length ?? 0;
  if (changes < Math.max(3, symbols.length / 12)) return false;
  const inWords = words.filter(isWord).join("").length;
  return inWords / letters < (digitRuns >= 4 ? 0.85 : hasDigits ? 0.65 : 0.5);
}

const SECRET_NAME =
  /(?:secret|passw(?:or)?d|passphrase|_pass|_pwd|token|credentials?|_pat|_auth|authorization|key_?base|(?:api|access|secret|private|auth|signing|encryption|master|account|app|service|admin|license|subscription|role)_?key)(?:_?\d+|_value|_prod|_production|_live)?$/;
const HARMLESS_NAME =
  /public|publishable|amz_credential|_anon_|_(?:vite|react_app)_|example|sample|dummy|fake|mock|(?:page|next|forward|backward|continuation|pagination|cursor|sync|csrf|xsrf|idempotency|cancel|request|change|resume|client)_?token/;

export const snakeCase = (name: string): string =>
  `_${name.replace(/([a-z\d])([A-Z])/g, "$1_$2")}`.replace(/[.-]/g, "_").toLowerCase();

/** Whether a variable or key of this name is meant to hold a secret. */
export function isSecretName(name: string): boolean {
  const words = snakeCase(name);
  if (HARMLESS_NAME.test(words) || words === "_pwd") return false;
  // In code a `cacheKey` is no secret, but among environment variables a STRIPE_KEY is.
  const isEnvironmentKey = /^[A-Z\d_]+_KEY$/.test(name) && !/_(?:cache|storage|gpg|site|pub|sort|primary)_/.test(words);
  return isEnvironmentKey || SECRET_NAME.test(words);
}

/** Keys that their providers mean to be seen, digests of passwords, and references to a secret kept elsewhere. */
export const isPublicValue = (value: string): boolean =>
  /^(?:pk_|[sr]k_test_|pk\.|phc_|sb_publishable_|sha\d+[-:$]|\$(?:2[abxy]?|argon2\w*|[156y]|apr1|scrypt|pbkdf2[\w-]*)\$|pbkdf2|arn:|ENC[[(]|encrypted:|0x[\da-f]{40}$|[a-z]+:\/\/|(?:~|\.{1,2})\/|\/[a-z.]+\/|[a-z]:\\)/i.test(
    value,
  );
