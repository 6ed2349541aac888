import { matches } from "./matches.js";
import type { Span } from "./types.js";
import { hasSequence, isPlaceholder, looksRandom } from "./values.js";

interface Format {
  kind: string;
  /** Every repeat is bounded, which keeps the search linear. */
  pattern: RegExp;
  /** The prefix also turns up in ordinary names, so the rest has to look generated. */
  ambiguous?: true;
  doubtful?: true;
}

const FORMATS: readonly Format[] = [
  { kind: "GitHub token", pattern: /gh[pousr]_[A-Za-z\d]{36,255}|github_pat_\w{60,255}/ },
  { kind: "GitLab token", pattern: /gl(?:pat|dt|rt|ptt|cbt|oas|soat|agent)-[\w-]{20,255}(?:\.\w{2}\.\w{9})?/ },
  { kind: "AWS access key", pattern: /(?:AKIA|ASIA|ABIA|ACCA)[A-Z\d]{16}(?![A-Za-z\d+/]|%2F)/ },
  { kind: "Google API key", pattern: /AIza[\w-]{35}(?![\w+/-])/ },
  { kind: "Google OAuth secret", pattern: /GOCSPX-[\w-]{28}|ya29\.(?:c\.)?[\w-]{50,2048}/ },
  { kind: "Azure key", pattern: /(?<=(?:Account|SharedAccess)Key=)[A-Za-z\d+/]{42,86}={1,2}/ },
  { kind: "Azure client secret", pattern: /[\w~.]{3}\dQ~[\w~.-]{31,34}/ },
  { kind: "Anthropic key", pattern: /sk-ant-[a-z]{2,8}\d\d-[\w-]{32,255}/ },
  { kind: "OpenAI key", pattern: /sk-(?:proj|svcacct|admin)-[\w-]{40,255}|sk-[A-Za-z\d]{48}(?![\w-])/ },
  { kind: "API key", pattern: /sk-[\w-]{32,255}/, ambiguous: true },
  { kind: "Stripe live key", pattern: /[sr]k_live_[A-Za-z\d]{20,255}/ },
  { kind: "Stripe webhook secret", pattern: /whsec_[A-Za-z\d+/]{32,128}/, doubtful: true },
  { kind: "Slack token", pattern: /(?:xox[abeprs]|xapp)-\d[\d-]{0,60}[A-Za-z\d-]{20,255}/ },
  { kind: "Slack webhook", pattern: /(?<=hooks\.slack\.com\/services\/)T\w{6,14}\/B\w{6,14}\/[A-Za-z\d]{20,32}/ },
  { kind: "Discord webhook", pattern: /(?<=discord(?:app)?\.com\/api\/webhooks\/)\d{17,20}\/[\w-]{60,80}/ },
  { kind: "npm token", pattern: /npm_[A-Za-z\d]{36,64}/ },
  { kind: "PyPI token", pattern: /pypi-AgE[\w-]{50,1024}/ },
  { kind: "RubyGems key", pattern: /rubygems_[\da-f]{48}/ },
  { kind: "SendGrid key", pattern: /SG\.[\w-]{22}\.[\w-]{43}/ },
  { kind: "Twilio key", pattern: /SK[\da-f]{32}(?![A-Za-z\d])/ },
  { kind: "Hugging Face token", pattern: /hf_[A-Za-z\d]{34,40}(?!\w)/, ambiguous: true },
  { kind: "Groq key", pattern: /gsk_[A-Za-z\d]{48,64}/ },
  { kind: "xAI key", pattern: /xai-[A-Za-z\d]{70,100}/ },
  { kind: "DigitalOcean token", pattern: /do[opr]_v1_[\da-f]{64}/ },
  { kind: "Docker token", pattern: /dckr_pat_[\w-]{27,64}/ },
  { kind: "Shopify token", pattern: /shp(?:at|ca|pa|ss)_[\da-fA-F]{32}/ },
  { kind: "Supabase key", pattern: /sbp_[\da-f]{40}|sb_secret_[\w-]{30,64}/ },
  { kind: "Vault token", pattern: /hv[sb]\.[\w-]{24,512}/, ambiguous: true },
  { kind: "Telegram bot token", pattern: /\d{8,10}:AA[\w-]{33}(?![\w-])/ },
  { kind: "age key", pattern: /AGE-SECRET-KEY-1[A-Z\d]{58}/ },
  { kind: "signed token", pattern: /eyJ[A-Za-z\d]{8,512}\.eyJ[\w-]{8,8192}\.[\w-]{20,1024}/, doubtful: true },
];

// A token starts a word. In logs the letter before it may belong to an escape, a colour code or a %3D.
const WORD_START = String.raw`(?:(?<![A-Za-z\d])|(?<=\\[nrtbf]|\\u[\da-fA-F]{4}|%[\dA-F]{2}|\[[\d;]{0,20}[mK]))`;
const ANY_FORMAT = new RegExp(`${WORD_START}(?:${FORMATS.map(({ pattern }) => `(${pattern.source})`).join("|")})`, "g");

// Pieces of examples that providers publish: Azure's storage emulator, GitHub's docs, Stripe's docs and jwt.io.
const PUBLISHED =
  /Eby8vdM02xNOcqFlqUwJ|C2y6yDjf5\/R\+ob0N8A7C|16C7e42F292c6912E771|1B4a2e77838347a7E420|4eC39HqLyjWDarjtT1zd|eyJzdWIiOiIxMjM0NTY3ODkw/;

export const isPublishedExample = (value: string): boolean => PUBLISHED.test(value);

/** Credentials in the formats of well-known providers. */
export function* providerTokens(text: string): Generator<Span> {
  for (const match of matches(text, ANY_FORMAT)) {
    const [value, ...groups] = match;
    const format = FORMATS[groups.findIndex((group) => group !== undefined)];
    if (!format || isPlaceholder(value) || isPublishedExample(value)) continue;
    if (format.ambiguous && !looksRandom(value)) continue;
    const doubtful = format.doubtful ?? hasSequence(value);
    yield { start: match.index, end: match.index + value.length, kind: format.kind, doubtful };
  }
}
