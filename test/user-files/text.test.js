import { truncateSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readTextLoosely, readUserText } from "../../src/system/user-files/text.js";
import { scratch } from "../support/repo.js";
import { refusal, saved } from "../support/user-files.js";

const TEXT = "café – “€5”\nnext\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const read = (content) => readUserText(saved("file", content), "plan file");

test.each(
  Object.entries({
    "a byte-order mark": `\ufeff${TEXT}`,
    CRLF: TEXT.replaceAll("\n", "\r\n"),
    CR: TEXT.replaceAll("\n", "\r"),
    "UTF-16": utf16(`\ufeff${TEXT}`),
    "big-endian UTF-16": utf16(`\ufeff${TEXT}`).swap16(),
    "Windows-1252": Buffer.from("caf\xe9 \x96 \x93\x805\x94\r\nnext\r\n", "latin1"),
    "a closing Ctrl-Z": `${TEXT}\x1a`,
  }),
)("a file with %s reads the same", (_, content) => expect(read(content)).toBe(TEXT));

test.each([
  [
    "one line in Windows-1252",
    Buffer.concat([Buffer.from("dừng\r\n"), Buffer.from("caf\xe9", "latin1")]),
    /partly UTF-8/,
  ],
  ["unmarked UTF-16", utf16(TEXT), /UTF-16 with no byte-order mark/],
  ["unmarked big-endian UTF-16", utf16(TEXT).swap16(), /UTF-16 with no byte-order mark/],
])("a file with %s is refused with its cause", (_, content, cause) =>
  expect(refusal(() => read(content))).toMatch(cause),
);

test("a replacement character that was saved as UTF-8 is text", () => expect(read("a\ufffd")).toBe("a\ufffd"));

test("read loosely, a letter in Windows-1252 does not hide the other lines", () => {
  const path = saved(".env", Buffer.from("# caf\xe9\r\nA=1", "latin1"));
  expect(readTextLoosely(path)).toBe("# café\nA=1");
});

test("4 MB is read, and a byte more is refused", () => {
  expect(read("x".repeat(2 ** 22))).toHaveLength(2 ** 22);
  const path = saved("huge", "");
  truncateSync(path, 2 ** 22 + 1);
  expect(refusal(() => readUserText(path, "plan file"))).toMatch(/limit of 4 MB/);
});

test("what is not a text file is refused by name", () => {
  const folder = scratch();
  expect(refusal(() => readUserText(join(folder, "no.md"), "plan file"))).toMatch(/plan file .*no\.md does not exist/);
  expect(refusal(() => readUserText(folder, "plan file"))).toMatch(/is a folder/);
  expect(refusal(() => read(gzipSync(TEXT)))).toMatch(/not a text file/);
});
