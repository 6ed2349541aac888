import { describe, expect, test } from "vitest";
import { tellsApart } from "../../src/specialists/deploy/expectation.js";
import { awaitHealth, probe, watchHealth } from "../../src/specialists/deploy/health.js";
import { addressIn } from "../../src/specialists/deploy/platforms.js";
import { findRoute } from "../../src/specialists/deploy/route.js";
import { changelogFor, compareVersions } from "../../src/specialists/deploy/versions.js";
import { snapshotOf } from "../support/snapshot.js";
import { serve } from "./site.js";

describe("the route", () => {
  const route = (target, files, config) =>
    findRoute({ target }, config, { files: snapshotOf(files), has: (path) => path in files });
  const scripts = (entries) => ({ "package.json": JSON.stringify({ scripts: entries }) });

  test.each([
    ["staging", scripts({ deploy: "x", "deploy:staging": "NODE_ENV=production x" }), "npm run deploy:staging", null],
    ["staging", { Makefile: "deploy-staging:\n\tx\n" }, "make deploy-staging", null],
    ["preview", { "vercel.json": "{}" }, "vercel deploy --target=preview", null],
    [undefined, { "vercel.json": "{}" }, "vercel deploy --prod", /no target/],
    ["prod", { ...scripts({ deploy: "x" }), "fly.toml": "", "yarn.lock": "" }, "yarn run deploy", /its name/],
    ["staging", scripts({ deploy: "x" }), "npm run deploy", /nothing shows/],
    ["staging", scripts({ "deploy:staging": "x --prod" }), "npm run deploy:staging", /names production/],
    ["staging", scripts({ "deploy:staging": "x --production" }), "npm run deploy:staging", /names production/],
    ["staging", scripts({ "deploy:staging": "scp a $PROD_HOST:" }), "npm run deploy:staging", /PROD_HOST/],
    ["qa", scripts({ "deploy:qa": "npm run deploy", deploy: "x --prod" }), "npm run deploy:qa", /`x --prod`/],
    ["qa", scripts({ "deploy:qa": "x", "postdeploy:qa": "y --prod" }), "npm run deploy:qa", /`y --prod`/],
    ["qa", { Makefile: "deploy-qa: ship\nship:\n\tx --prod\n" }, "make deploy-qa", /`x --prod`/],
    ["qa", { "deploy-qa.sh": "x --prod" }, "./deploy-qa.sh", /`x --prod`/],
    ["qa", { "deploy-qa.sh": "# Not production\nnpm ci --production\nx products non-prod" }, "./deploy-qa.sh", null],
    ["qa", scripts({ "deploy:qa": "yarn build && yarn deploy:qa", build: "x --prod" }), "npm run deploy:qa", null],
    ["qa", scripts({ "deploy:qa": "npm-run-all ship:*", "ship:web": "x --prod" }), "npm run deploy:qa", /`x --prod`/],
    ["eu", scripts({ "deploy:eu": "x" }), "npm run deploy:eu", /nothing says/],
  ])("to %s with %j is %s", async (target, files, command, why) => {
    expect(await route(target, files)).toMatchObject({ command, production: why && expect.stringMatching(why) });
  });

  const SHARED = 'case "$1" in\n  qa) x ;;\n  production) x --prod ;;\nesac';
  const production = async (command, files) => (await route("qa", files, { targets: { qa: { command } } })).production;

  test.each([
    ["node ship.js", { "ship.js": 'spawnSync("x", ["--prod"]);' }],
    ["node ship.js qa", { "ship.js": 'console.log("To qa");\nexecSync("x --prod");' }],
    ["tsx ops/ship", { "ops/ship.ts": 'import { go } from "./go.js";', "ops/go.ts": 'run("x --prod")' }],
    ["node a.cjs", { "a.cjs": 'spawn("npm", ["run", "ship"]);', ...scripts({ ship: "x --prod" }) }],
    ["python3 ship.py", { "ship.py": 'run(["x", "--prod"])' }],
    ["./ship.sh qa", { "ship.sh": "x --prod" }],
    ["./ship.sh", { "ship.sh": SHARED }],
    ["ops/a", { "ops/a": '#!/bin/sh\n. "$(dirname "$0")/b"', "ops/b": "FLAG=--prod" }],
    ["make ship", { Makefile: "FLAG = --prod\nALL := $(FLAG)\nship:\n\tx $(ALL)\n" }],
    ["make ship", { Makefile: "FLAG = --draft\nship: FLAG = --prod\nship: go\ngo:\n\tx $(FLAG)\n" }],
    ["make ship", { Makefile: "include ops.mk\n", "ops.mk": "ship:\n\tx --prod\n" }],
    ["make -C ops ship", { "ops/Makefile": "ship:\n\t./go.sh\n", "ops/go.sh": "x --prod" }],
    ["cd web && npm run ship", { "web/package.json": '{ "scripts": { "ship": "x --prod" } }' }],
    ["(cd web && y); npm run ship", { "web/a.js": "", ...scripts({ ship: "x --prod" }) }],
    ["pnpm --filter @shop/web ship", { "apps/web/package.json": '{ "scripts": { "ship": "x --prod" } }' }],
  ])("sees production behind %s with %j", async (command, files) =>
    expect(await production(command, files)).toMatch(/names production, in .*--prod/),
  );

  test.each([
    ["./ship.sh qa", { "ship.sh": SHARED }],
    ["node ship.js", { "ship.js": 'if (process.env.GAFFER_DEPLOY_TARGET === "production") run("x --prod");' }],
    ["node ship.js", { "ship.js": '// Not production\nbuild({ mode: "production" });\nrequire("./ship.js");' }],
    ["scp server.js qa:", { "server.js": 'const db = "production";' }],
    ["make qa", { Makefile: "TO ?= production\nqa:\n\t$(MAKE) go TO=qa\ngo:\n\tx $(TO)\nlive:\n\tx --prod\n" }],
    ["make qa", { Makefile: "TO = production\nqa: TO = qa\nqa: go\ngo:\n\tx $(TO)\n" }],
  ])("sees none behind %s with %j", async (command, files) => expect(await production(command, files)).toBeNull());

  const LIVE = { production: { command: "./ship.sh blue" } };

  test.each([
    [{}, { ...LIVE, qa: { command: "sh ship.sh  'blue'" } }],
    [{}, { ...LIVE, qa: { command: "./ship.sh blue && echo on qa" } }],
    [scripts({ deploy: "x up", "deploy:qa": "npm run build && yarn deploy" })],
    [scripts({ "deploy:prod": "npm run build && x up", "deploy:qa": "npx x up" })],
    [{ ...scripts({ "deploy:qa": "wrangler deploy" }), "wrangler.toml": "" }],
    [{ Makefile: "deploy-qa:\n\t@fly deploy\n", "fly.toml": "" }],
  ])("production's own command is production under any name: %j %j", async (files, targets) =>
    expect((await route("qa", files, { targets })).production).toMatch(/is what deploys to production/),
  );

  test.each([
    [{}, { ...LIVE, qa: { command: "./ship.sh blue-2" } }],
    [{ "ship.sh": "x $GAFFER_DEPLOY_TARGET" }, { ...LIVE, qa: LIVE.production }],
    [{}, { ...LIVE, qa: { ...LIVE.production, production: false } }],
    [scripts({ deploy: "x up", "deploy:qa": "STAGE=qa npm run deploy" })],
    [scripts({ deploy: "x up", "deploy:qa": "x use qa && npm run deploy" })],
    [scripts({ deploy: "x up && npm run tell", "deploy:qa": "y up && npm run tell", tell: "z" })],
    [{ ...scripts({ "deploy:qa": "fly deploy", "deploy:prod": "fly deploy -c live.toml" }), "fly.toml": "" }],
  ])("a command that differs from production's, or is told its target, is not: %j %j", async (files, targets) =>
    expect((await route("qa", files, { targets })).production).toBeNull(),
  );

  test.each([undefined, false])(
    "--command cannot run production's command on a target with production: %s",
    async (stated) => {
      const config = { targets: { ...LIVE, qa: { command: "x", production: stated } } };
      const input = { target: "qa", command: LIVE.production.command };
      const found = await findRoute(input, config, { files: snapshotOf({}), has: () => false });
      expect(found.production).toMatch(/is what deploys to production/);
    },
  );

  test("a trial never gets production's address or rollback", async () => {
    const files = scripts({ "deploy:staging": "x", deploy: "y", rollback: "z" });
    const config = { url: "http://127.0.0.1/live", health: "/up" };
    expect(await route("staging", files, config)).toMatchObject({ url: undefined, rollback: undefined, health: "/up" });
    expect(await route("production", files, config)).toMatchObject({ url: config.url, rollback: "npm run rollback" });
  });

  test.each([
    [undefined, {}, undefined, /no deploy command/],
    [undefined, { "fly.toml": "", "netlify.toml": "" }, undefined, /Netlify, Fly\.io/],
    ["staging", { "fly.toml": "" }, undefined, /no command for its "staging"/],
    ["stagign", {}, { command: "x", targets: { staging: {} } }, /no target "stagign"/],
    [undefined, {}, { command: "x", url: "localhost:3000" }, /no web address/],
  ])("is not guessed: case %#", (target, files, config, problem) =>
    expect(route(target, files, config)).rejects.toThrow(problem),
  );

  test.each([
    ["Deployed to http://127.0.0.1:8/app.", "http://127.0.0.1:8/app"],
    ["Production: https://shop-1.vercel.app [2s]", "https://shop-1.vercel.app"],
    ["Read more at https://docs.example/deploy", undefined],
  ])("finds in %s the address %s", (line, address) => expect(addressIn(line)).toBe(address));
});

test("versions are ordered as releases are", () => {
  const ordered = ["0.9", "1.0.0-rc.2", "1.0.0-rc.10", "1.0.0", "1.2.0", "1.10.0"];
  expect(ordered.toReversed().sort(compareVersions)).toEqual(ordered);
  expect(compareVersions("1.0", "1.0.0+build")).toBe(0);
});

test.each([
  ["## [1.2.0] - 2025-01-01\n### Added\n- A", true],
  ["1.2.0 / 2025-01-01\n====\n\n * A", true],
  ["## v1.2.0\n\n## v1.1.0\n- A", false],
  ["## 1.2.0-rc.1\n- A\n## 11.2.0\n- B", false],
  ["## Unreleased\n- Needs lib 1.2.0\n- B", false],
])("in the changelog %j, an entry for 1.2.0: %s", async (text, isThere) => {
  expect((await changelogFor(snapshotOf({ "History.md": text }), "1.2.0")) !== null).toBe(isThere);
});

test.each([
  ["{version}", "1.1", "1.0", true],
  ["{commit}", null, null, true],
  ["{version}", null, null, false],
  ["{version}", "1.0", "1.0", false],
  ["{version}", "1.1", "1.1-rc.1", false],
  ["fine", "1.1", "1.0", false],
])("expecting %s of %s after %s shows that a cut-off deploy went through: %s", (text, version, before, isShown) =>
  expect(tellsApart(text, { commit: "new", version }, { commit: "old", version: before })).toBe(isShown),
);

describe("health", () => {
  const { signal } = new AbortController();
  const answering = async (...statuses) => {
    const address = await serve((_, response) =>
      response.writeHead(statuses.length > 1 ? statuses.shift() : statuses[0]).end(),
    );
    return { address, signal };
  };

  test("a site may take a while to come up, and may fail once", async () => {
    expect(await awaitHealth(await answering(503, 503, 200), 0)).toMatchObject({ state: "healthy" });
    expect(await watchHealth(await answering(500, 200), 0)).toMatchObject({ state: "healthy", failures: 1 });
  });

  test("a site that fails while it is watched is unhealthy", async () => {
    const check = await answering(200, 200, 502);
    expect((await awaitHealth(check, 0)).state).toBe("healthy");
    expect((await probe(check)).state).toBe("healthy");
    expect(await watchHealth(check, 0)).toMatchObject({
      state: "unhealthy",
      detail: expect.stringContaining("HTTP 502"),
    });
  });

  test.each([401, 403, 429])("a site that turns its watcher away with %i is not condemned", async (status) => {
    expect(await watchHealth(await answering(status), 0)).toMatchObject({ state: "unknown", failures: 0 });
  });

  test("redirects, logins and endless answers", async () => {
    const site = await serve((request, response) => {
      const location = { "/moved": "/", "/circle": "/circle", "/away": "http://localhost/" }[request.url];
      response.writeHead(location ? 302 : request.url === "/private" ? 401 : 200, location && { location });
      if (request.url === "/endless") response.write("x".repeat(2_000_000));
      else response.end("fine");
    });
    const states = await Promise.all(
      ["/moved", "/circle", "/away", "/private", "/endless"].map((path) =>
        probe({ address: site + path, expect: "fine", signal }),
      ),
    );
    expect(states.map(({ state }) => state)).toEqual(["healthy", "unhealthy", "unknown", "unknown", "unhealthy"]);
  });
});
