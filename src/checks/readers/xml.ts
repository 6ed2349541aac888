import type { Reader } from "./report.js";

const LONGEST_TAG = 4_000_000;
const ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));
const SECTIONS = [
  ["<![CDATA[", "]]>"],
  ["<!--", "-->"],
  ["<?", "?>"],
] as const;

interface XmlHandler {
  open(name: string, attributes: Map<string, string>): void;
  close(name: string): void;
  text(text: string): void;
}

const decoded = (text: string): string =>
  text.replace(
    /&(?:#x([\da-f]{1,5})|#(\d{1,6})|(\w{2,4}));/gi,
    (whole, hex?: string, decimal?: string, name?: string) =>
      name ? (ENTITIES.get(name) ?? whole) : String.fromCodePoint(hex ? Number.parseInt(hex, 16) : Number(decimal)),
  );

/** Where the tag that starts at `from` ends. An attribute may hold a `>`. */
function tagEnd(text: string, from: number): number {
  const stops = /["'>]/g;
  stops.lastIndex = from;
  for (let stop = stops.exec(text); stop; stop = stops.exec(text)) {
    if (stop[0] === ">") return stop.index;
    stops.lastIndex = text.indexOf(stop[0], stop.index + 1) + 1;
    if (stops.lastIndex === 0) break;
  }
  return -1;
}

/** Reads XML in chunks of any size, since runners put everything that tests print into their reports. */
export function xmlReader(handler: XmlHandler): Reader {
  let rest = "";
  let closer: string | undefined;
  let gaveUp = false;

  function tag(body: string): void {
    const name = /^\/?([\w:.-]+)/.exec(body)?.[1];
    if (!name) return;

    const pairs = [...body.matchAll(/\s([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')/g)];
    const attributes = new Map(pairs.map(([, key = "", value = ""]) => [key, decoded(value.slice(1, -1))]));
    if (!body.startsWith("/")) handler.open(name, attributes);
    if (body.startsWith("/") || body.endsWith("/")) handler.close(name);
  }

  /** Consumes one piece of text and says where the next begins: the same place if it needs more. */
  function step(text: string, at: number): number {
    if (closer) {
      const found = text.indexOf(closer, at);
      const stop = found < 0 ? Math.max(at, text.length - 2) : found;
      if (closer === "]]>") handler.text(text.slice(at, stop));
      if (found < 0) return stop;
      const next = found + closer.length;
      closer = undefined;
      return next;
    }
    if (text[at] !== "<") {
      const found = text.indexOf("<", at);
      const halfEntity = found < 0 ? (/&[#\w]*$/.exec(text.slice(Math.max(at, text.length - 9)))?.[0] ?? "") : "";
      const stop = found < 0 ? text.length - halfEntity.length : found;
      handler.text(decoded(text.slice(at, stop)));
      return stop;
    }
    const section = SECTIONS.find(([opener]) => text.startsWith(opener, at));
    if (section) {
      closer = section[1];
      return at + section[0].length;
    }
    const end = tagEnd(text, at);
    if (end < 0) return at;
    tag(text.slice(at + 1, end));
    return end + 1;
  }

  return {
    read(chunk) {
      if (gaveUp) return;
      const text = rest + chunk;
      let at = 0;
      for (let before = -1; at > before && at < text.length; at = step(text, at)) before = at;
      rest = text.slice(at);
      gaveUp = rest.length > LONGEST_TAG;
    },
    end() {},
  };
}
