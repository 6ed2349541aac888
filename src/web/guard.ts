import { createHash, timingSafeEqual } from "node:crypto";
import type { MiddlewareHandler } from "hono";
import type { Problem } from "./api.js";

/** With any port, since a forwarded one has another number. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

const HEADERS = {
  "Content-Security-Policy": [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    // No string can then become markup, even by a mistake of ours.
    "require-trusted-types-for 'script'",
  ].join("; "),
  "Cache-Control": "no-store",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

const OPEN_THE_LINK = "Open the link that `gaffer ui` printed.";

/** Keeps out other sites' pages, also those whose name has been pointed at this machine. */
export const ownPageOnly: MiddlewareHandler = async (context, next) => {
  for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
  const { host = "", origin } = context.req.header();
  if (LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`)) return next();
  return context.json<Problem>({ problem: "The dashboard answers only its own page.", cure: OPEN_THE_LINK }, 403);
};

const digest = (text: string) => createHash("sha256").update(text).digest();

export const needsToken =
  (token: string): MiddlewareHandler =>
  async (context, next) => {
    const given = /^Bearer +(\S+)$/i.exec(context.req.header("authorization") ?? "")?.[1] ?? "";
    if (timingSafeEqual(digest(given), digest(token))) return next();
    context.header("WWW-Authenticate", "Bearer");
    return context.json<Problem>({ problem: "The dashboard's token is missing or old.", cure: OPEN_THE_LINK }, 401);
  };
