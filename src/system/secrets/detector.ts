import { assignedSecrets, urlPasswords } from "./context.js";
import { literalFinder, type Variable, valueFinder } from "./literals.js";
import { keyBody, privateKeys } from "./private-keys.js";
import { providerTokens } from "./providers.js";
import type { Secrets, Span } from "./types.js";

const MASK = "[secret]";
/** How many other lines may come between two lines of a private key in a stream. */
const KEY_PATIENCE = 4;

const KEY_CONTINUES = /^.{0,40}?(?:[A-Za-z\d+/]{32}|Proc-Type:|Version:)|^\s*$/;
const PROSE = /\.(?:mdx?|rst|adoc)$/i;
const ILLUSTRATION =
  /(?:^|[/._-])(?:tests?|specs?|testdata|fixtures?|mocks?|examples?|samples?|docs?|snap)(?:[/._-]|$)|[a-z]Tests?[./]/;
// Firebase means the keys in these files to ship inside the app.
const FIREBASE_CLIENT = /(?:^|\/)(?:google-services\.json|GoogleService-Info\.plist|firebase_options\.dart)$/;

/** Moves a span's start back over the backslash of an escape that it would cut in two. */
function wholeEscape(text: string, start: number): number {
  const open = /(\\+)(u[\da-fA-F]{0,3})?$/.exec(text.slice(Math.max(0, start - 32), start));
  return open?.[1] && open[1].length % 2 === 1 ? start - 1 - (open[2]?.length ?? 0) : start;
}

function hide(text: string, spans: Span[]): string {
  let masked = "";
  let done = 0;
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) masked += text.slice(done, Math.max(done, wholeEscape(text, start))) + MASK;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/**
 * One detector behind both the masking and the scan, so that whatever is reported is also hidden.
 * The `chosen` values are only hidden.
 */
export function createDetector(variables: readonly Variable[], chosen: readonly string[] = []): Secrets {
  const finders = [providerTokens, literalFinder(variables), urlPasswords, assignedSecrets];
  function find(text: string): Span[] {
    const spans: Span[] = [];
    for (const finder of finders) for (const span of finder(text)) spans.push(span);
    return spans;
  }
  const findChosen = valueFinder(chosen);
  const toHide = (text: string) => find(text).concat([...findChosen(text)]);

  return {
    mask: (text) => hide(text, toHide(text).concat(privateKeys(text).spans)),

    maskLines() {
      let patience = 0;
      let begun = false;
      return (line) => {
        const rest = patience > 0 ? keyBody(line, 0, begun) : { spans: [], open: false };
        const keys = privateKeys(line);
        if (keys.open) begun = keys.spans.some((span) => !span.doubtful);
        else begun ||= rest.spans.length > 0;
        if (keys.open || rest.spans.some(({ start, end }) => end - start >= 32)) patience = KEY_PATIENCE;
        else patience = line.includes("-----END ") ? 0 : patience - 1;
        return hide(line, toHide(line).concat(keys.spans, rest.spans));
      };
    },

    scanLine(path, text, nextLine) {
      const isProse = PROSE.test(path);
      const isIllustration = isProse || ILLUSTRATION.test(path);
      const ships = (span: Span) => span.kind === "Google API key" && FIREBASE_CLIENT.test(path);
      const spans = find(text);
      const shipped = new Set(spans.filter(ships).map(({ start }) => start));
      const token = spans.find((span) => !shipped.has(span.start) && !(span.doubtful && isIllustration));
      // A bare header is a key's first line, unless what follows it says otherwise.
      const bodyFollows = nextLine === undefined ? !isProse : KEY_CONTINUES.test(nextLine);
      const found = token ?? privateKeys(text).spans.find((span) => !span.doubtful || bodyFollows);
      return found ? { kind: found.kind } : null;
    },
  };
}
