// The SDK drops a line that it cannot read without a reply, and closes at one that is too long. Either leaves the
// client waiting, so such lines are answered here and never reach it.
import { Transform } from "node:stream";
import {
  type JSONRPCErrorResponse,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { isRecord } from "../system/json.js";
import { MEGABYTE } from "../system/user-files/text.js";

/** Less than the SDK's buffer. */
const MOST_BYTES = 8 * MEGABYTE;
/** What is kept of each end of a longer line, to find its id. */
const END_BYTES = 1024;
const NEWLINE = 0x0a;

const ID = String.raw`"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")`;
const ID_BEFORE_PARAMS = new RegExp(String.raw`^\s*\{[^{[]*?${ID}`);
const ID_AFTER_PARAMS = new RegExp(String.raw`${ID}[^}\]]*\}\s*$`);
const idSchema = z.union([z.string(), z.int()]);

const refusal = (code: ProtocolErrorCode, message: string, id?: RequestId): JSONRPCErrorResponse => ({
  jsonrpc: "2.0",
  id,
  error: { code, message },
});

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function tooLong(head: Buffer, tail: Buffer): JSONRPCErrorResponse {
  const [, id = ""] = ID_BEFORE_PARAMS.exec(String(head)) ?? ID_AFTER_PARAMS.exec(String(tail)) ?? [];
  const message = `The message is larger than the limit of ${MOST_BYTES / MEGABYTE} MB. Put the text in a file, and name the file.`;
  return refusal(ProtocolErrorCode.InvalidRequest, message, idSchema.safeParse(parsed(id)).data);
}

/** Null for a line that is sound, and for one whose sender expects no reply: a notification or a response. */
function malformed(line: string): JSONRPCErrorResponse | null {
  const message = parsed(line);
  if (message === undefined) return line.trim() ? refusal(ProtocolErrorCode.ParseError, "This is not JSON.") : null;
  try {
    parseJSONRPCMessage(message);
    return null;
  } catch {
    const fields = isRecord(message) ? message : {};
    if ("result" in fields || "error" in fields || ("method" in fields && !("id" in fields))) return null;
    const form =
      'A request is one object with "jsonrpc": "2.0", an "id", a "method" and, if any, "params" as an object.';
    return refusal(ProtocolErrorCode.InvalidRequest, form, idSchema.safeParse(fields.id).data);
  }
}

/** Passes on a client's lines, except those that it gives to `refuse` a reply for. */
export function screenRequests(refuse: (reply: JSONRPCErrorResponse) => void): Transform {
  let parts: Buffer[] = [];
  let bytes = 0;
  let head: Buffer | null = null;

  function gather(part: Buffer): void {
    parts.push(part);
    bytes += part.length;
    if (bytes <= MOST_BYTES) return;
    const gathered = Buffer.concat(parts);
    head ??= Buffer.from(gathered.subarray(0, END_BYTES));
    parts = [gathered.subarray(-END_BYTES)];
  }

  function endLine(stream: Transform): void {
    const line = Buffer.concat(parts);
    const reply = head ? tooLong(head, line) : malformed(String(line));
    if (reply) refuse(reply);
    else stream.push(line);
    [parts, bytes, head] = [[], 0, null];
  }

  return new Transform({
    // A line at a time, or two long ones could reach the SDK's buffer together.
    readableObjectMode: true,
    transform(chunk: Buffer, _encoding, done) {
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; start = end + 1, end = chunk.indexOf(NEWLINE, start)) {
        gather(chunk.subarray(start, end + 1));
        endLine(this);
      }
      gather(chunk.subarray(start));
      done();
    },
  });
}
