/** Where a secret lies in a text. */
export interface Span {
  start: number;
  end: number;
  kind: string;
  /** Of a shape that tests and docs often make up. It is always masked, but reported only in other files. */
  doubtful?: boolean;
}

export interface Secrets {
  /** Hides every secret. Line breaks stay, and valid JSON stays valid. */
  mask(text: string): string;
  /** A masker for the lines of one stream, in order: it remembers being inside a private key. */
  maskLines(): (line: string) => string;
  /** Judges one line that a diff adds. `nextLine` tells a private key's header from a mention of it. */
  scanLine(path: string, text: string, nextLine?: string): { kind: string } | null;
}
