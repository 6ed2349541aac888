const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Paint = (style: keyof typeof CODES, text: string) => string;

type Stream = { isTTY?: boolean };

export const isTerminal = (stream: Stream): boolean => stream.isTTY === true && process.env.TERM !== "dumb";

/** Colours for a terminal, and for a pipe only if `isWanted`. None under `NO_COLOR`. */
export const painterFor = (stream: Stream, isWanted = false): Paint =>
  (isWanted || isTerminal(stream)) && !process.env.NO_COLOR
    ? (style, text) => `\u001b[${CODES[style]}m${text}\u001b[0m`
    : (_, text) => text;
