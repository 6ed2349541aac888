import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { codeOf, messageOf } from "../../system/errors.js";
import { oneLine, plural } from "../../system/text.js";

/** `unknown`: nothing shows either way, as behind a login. That is no reason to roll back, and no proof. */
export const healthSchema = z.object({ state: z.enum(["healthy", "unhealthy", "unknown"]), detail: z.string() });
export type Health = z.infer<typeof healthSchema>;

export interface Check {
  address: string;
  /** Text that the answer must hold. */
  expect?: string;
  signal: AbortSignal;
}

const REQUEST_MS = 10_000;
const MOST_REDIRECTS = 5;
const MOST_BODY = 1024 * 1024;
const FAILURES_IN_A_ROW = 3;

const unhealthy = (detail: string): Health => ({ state: "unhealthy", detail });
const siteOf = ({ hostname }: URL) => hostname.replace(/^www\./, "");

async function holds(response: Response, text: string): Promise<boolean> {
  let body = "";
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    body += chunk;
    if (body.includes(text) || body.length > MOST_BODY) break;
  }
  return body.includes(text);
}

async function request({ address, expect }: Check, signal: AbortSignal): Promise<Health> {
  let url = new URL(address);
  const headers: Record<string, string> = { "cache-control": "no-cache", connection: "close" };
  if (url.username)
    headers.authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64")}`;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    url.username = url.password = "";
    const response = await fetch(url, { redirect: "manual", headers, signal });
    const detail = `HTTP ${response.status}`;
    if (response.ok) {
      const isExpected = expect === undefined || (await holds(response, expect));
      return isExpected ? { state: "healthy", detail } : unhealthy(`${detail}, without "${oneLine(expect)}"`);
    }
    if (response.status === 401 || response.status === 403)
      return { state: "unknown", detail: `${detail}: it wants a login` };
    if (response.status === 429) return { state: "unknown", detail: `${detail}: it limits requests` };
    const location = response.status < 400 ? response.headers.get("location") : null;
    if (location === null) return unhealthy(detail);
    const next = new URL(location, url);
    if (siteOf(next) !== siteOf(url))
      return { state: "unknown", detail: `${detail} to another site, ${oneLine(next.hostname)}` };
    url = next;
  }
  return unhealthy("it redirects in a circle");
}

export async function probe(check: Check): Promise<Health> {
  const own = new AbortController();
  const stop = () => own.abort();
  const timer = setTimeout(stop, REQUEST_MS);
  check.signal.addEventListener("abort", stop);
  try {
    return await request(check, own.signal);
  } catch (error) {
    check.signal.throwIfAborted();
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return unhealthy(
      own.signal.aborted ? `no answer in ${REQUEST_MS / 1000} seconds` : (codeOf(cause) ?? oneLine(messageOf(cause))),
    );
  } finally {
    clearTimeout(timer);
    check.signal.removeEventListener("abort", stop);
    stop();
  }
}

const pause = (seconds: number, signal: AbortSignal) =>
  sleep(Math.min(Math.max(seconds * 100, 100), 5000), null, { signal });

/** Gives a site this long to come up. One failed request alone never condemns it. */
export async function awaitHealth(check: Check, seconds: number): Promise<Health> {
  const deadline = Date.now() + seconds * 1000;
  for (let tries = 1; ; tries++) {
    const health = await probe(check);
    if (health.state !== "unhealthy" || (tries >= FAILURES_IN_A_ROW && Date.now() >= deadline)) return health;
    await pause(Math.min(seconds, 20), check.signal);
  }
}

/** Watches a healthy site. It fails with three bad answers in a row, or with three or more that are a third of all. */
export async function watchHealth(check: Check, seconds: number): Promise<Health & { failures: number }> {
  const deadline = Date.now() + seconds * 1000;
  let [requests, failures, inARow, last] = [0, 0, 0, ""];
  let latest: Health;
  do {
    await pause(seconds, check.signal);
    latest = await probe(check);
    requests++;
    inARow = latest.state === "unhealthy" ? inARow + 1 : 0;
    if (inARow > 0) [failures, last] = [failures + 1, latest.detail];
  } while (inARow < FAILURES_IN_A_ROW && (inARow > 0 || Date.now() < deadline));
  const count = `${failures} of ${plural(requests, "request")} failed while it was watched`;
  const hasFailed = inARow > 0 || (failures >= FAILURES_IN_A_ROW && failures * 3 >= requests);
  // A firewall may well turn away a client that asks this often.
  if (!hasFailed && latest.state === "unknown")
    return { state: "unknown", detail: `it was healthy, and then gave ${latest.detail}`, failures };
  if (failures > 0) return { state: hasFailed ? "unhealthy" : "healthy", detail: `${count} (${last})`, failures };
  return {
    state: "healthy",
    detail: `${plural(requests, "answer")} and no failure in ${plural(seconds, "second")}`,
    failures,
  };
}
