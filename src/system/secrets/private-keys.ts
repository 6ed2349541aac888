import { matches } from "./matches.js";
import type { Span } from "./types.js";
import { looksRandom } from "./values.js";

const kind = "private key";
const HEADER = "-----BEGIN [A-Z\\d ]{0,24}PRIVATE KEY(?: BLOCK)?-----";
// How the body begins in base64, for RSA and PKCS #8, elliptic curves, Ed25519 and OpenSSH.
const BODY_START =
  "(?:MII[A-Za-z\\d+/]{2}[AQgw]IBA(?:AK[BC]|AJB|DAN)|M[HI][A-Za-z\\d]CAQEE|MIG[A-Za-z]AgE[AB](?:MB|BD)|MC4CAQAwBQYDK2V|b3BlbnNzaC1rZXktdjE)";
const OPENING = new RegExp(String.raw`(${HEADER})|(?:(?<![A-Za-z\d/])|(?<=\\n))(?=${BODY_START}[A-Za-z\d+/]{32})`, "g");
const PIECE = /(-----END )|-----BEGIN |\\+(?:u[\da-fA-F]{4}|[nrtbf])?|([A-Za-z\d+/]{1,4096}={0,2})/g;
const LINE_END = /[ \t]{0,8}(?:\r?\n|\r?$)/y;
/** The most text between two lines of one key: room for a cipher's name or a log's prefix. */
const GAP = 200;

const isBodyLine = (run: string): boolean =>
  run.length >= 32 && /[A-Z]/.test(run) && (run.length >= 60 || run.startsWith("MI") || looksRandom(run));

// No JSON number or keyword looks like this.
const isBodyScrap = (run: string): boolean => run.length >= 3 && /[A-DF-Z=/]|[a-df-z][\d+]|[\d+][a-df-z]/.test(run);

interface Body {
  spans: Span[];
  /** The key's last line has not come yet. */
  open: boolean;
}

/** The base64 that follows `from`, piece by piece, so that line breaks, quotes and escapes stay as they are. */
export function keyBody(text: string, from: number, begun = false): Body {
  const spans: Span[] = [];
  let scraps: Span[] = [];
  const reach = () => (spans.at(-1)?.end ?? from) + GAP;
  // The search is given a window, since it would otherwise run on through any length of text without a letter.
  for (let at = from; at <= reach(); ) {
    PIECE.lastIndex = 0;
    const piece = PIECE.exec(text.slice(at, reach() + 4100));
    if (!piece || at + piece.index > reach()) break;
    const [whole, footer, run] = piece;
    const span = { start: at + piece.index, end: at + piece.index + whole.length, kind };
    at = span.end;
    if (footer) return { spans: begun || spans.length > 0 ? spans.concat(scraps) : [], open: false };
    if (whole === "-----BEGIN ") return { spans, open: false };
    if (run && isBodyLine(run)) {
      spans.push(...scraps, span);
      scraps = [];
    } else if (run && isBodyScrap(run)) scraps.push(span);
  }
  // In a stream the short last line comes before its footer is known.
  const lastLine = begun && spans.length === 0 && scraps.filter(({ start, end }) => (end - start) % 4 === 0);
  return { spans: lastLine || spans, open: text.length <= reach() };
}

/** Private keys: a header with a body, a body that is known by its first bytes, or a header that ends its line. */
export function privateKeys(text: string): Body {
  const found: Body = { spans: [], open: false };
  for (const match of matches(text, OPENING)) {
    if (match.index < (found.spans.at(-1)?.end ?? 0)) continue;
    const end = match.index + match[0].length;
    const body = keyBody(text, end);
    LINE_END.lastIndex = end;
    if (match[1] && (body.spans.length > 0 || LINE_END.test(text))) {
      found.spans.push({ start: match.index, end, kind, doubtful: body.spans.length === 0 });
    }
    for (const span of body.spans) found.spans.push(span);
    found.open = body.open;
  }
  return found;
}
