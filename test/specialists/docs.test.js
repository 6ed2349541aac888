import { describe, expect, test } from "vitest";
import { changelogFaults } from "../../src/specialists/docs/check/changelog.js";
import { Codebase } from "../../src/specialists/docs/check/codebase.js";
import { checkPages } from "../../src/specialists/docs/check/index.js";
import { project } from "../support/project.js";
import { snapshotOf } from "../support/snapshot.js";
import { NO_LADDER, WORDS, WORDS_SOURCE } from "../support/words.js";

const documenting = (roles, files, limits) =>
  project({ files: { ...WORDS, ...files }, config: { checks: [], limits: { ...NO_LADDER, ...limits } }, roles });
const writing = (files, answer) => (call) => {
  call.write(files);
  return answer;
};
const CHECK = `import { existsSync, readFileSync } from "node:fs";
const isDraft = existsSync("README.md") && readFileSync("README.md", "utf8") === "Draft";
process.exit(isDraft && !existsSync("scratch") ? 1 : 0);
`;

test("invented names go back to the worker, and only true docs finish", async () => {
  const box = documenting({
    worker: (call) =>
      call.write({
        "README.md": call.task === "docs" ? "`whisper()` is in `lib/quiet.js`." : "`shout()` is in `lib/words.js`.",
      }),
  });
  const { report } = await box.gaffer("docs", "--json");
  expect(box.calls("worker")[1].prompt).toMatch(/`whisper` is nowhere.*`lib\/quiet.js` is no file/s);
  expect([report.job, report.status, report.claims, box.changed(report), box.exists("README.md")]).toEqual([
    "init",
    "DONE",
    2,
    ["README.md"],
    false,
  ]);
});

test("docs that pass the checks only beside an ignored file are not done", async () => {
  const box = project({
    files: { ...WORDS, ".gitignore": "scratch\n", "check.js": CHECK },
    config: { checks: ["node check.js"], limits: { ...NO_LADDER, iterations: 1 } },
    roles: {
      worker: (call) =>
        call.write(call.task === "docs" ? { "README.md": "Draft", scratch: "" } : { "README.md": "`shout()` shouts." }),
    },
  });
  const { report } = await box.gaffer("docs", "--json");
  expect(box.calls("worker").map(({ task }) => task)).toEqual(["docs", "verify-fix-1"]);
  expect([report.status, report.claims, report.checks]).toMatchObject(["DONE", 1, [{ passed: true }]]);
});

test("a worker that changes the code to fit its docs is blocked at the cap", async () => {
  const files = { "docs/API.md": "## `whisper()`", "lib/words.js": `${WORDS_SOURCE}export function whisper() {}\n` };
  const deviations = [{ kind: "bug", what: "It was missing", files: ["lib/words.js"] }];
  const box = documenting({ worker: writing(files, { deviations }) }, {}, { qualityLoops: 0 });
  const { code, report } = await box.gaffer("docs", "api", "--json");
  expect([code, report.blocker.detail]).toEqual([1, expect.stringContaining("Restore lib/words.js")]);
  expect((await box.gaffer("merge")).code).toBe(2);
});

test("update mends what the diff made false, and only reports what was false before", async () => {
  const box = documenting(
    { worker: writing({ "README.md": "`yell()` and `oldGhost()`" }) },
    { "README.md": "`shout()` and `oldGhost()`" },
  );
  expect([(await box.gaffer("docs", "update")).code, box.calls()]).toEqual([0, []]);
  box.commit({ "lib/words.js": WORDS_SOURCE.replace("shout", "yell"), "test/words.test.js": null });
  const { report } = await box.gaffer("docs", "update", "--json");
  expect(box.calls("worker")[0].prompt).toMatch(/\+export function yell.*No longer true.*`shout`/s);
  expect([report.status, report.oldFaults]).toEqual(["DONE_WITH_CONCERNS", [expect.stringContaining("oldGhost")]]);
});

test("a changelog may name what has just been removed", async () => {
  const box = documenting({ worker: writing({ "CHANGELOG.md": "## [Unreleased]\n### Removed\n- `shout()`\n" }) });
  box.git("tag", "v1");
  box.commit({ "lib/words.js": "", "test/words.test.js": null }, "Drop shouting");
  expect((await box.gaffer("docs", "changelog", "--json")).report.status).toBe("DONE");
  expect(box.calls().map(({ prompt }) => prompt)).toEqual([expect.stringContaining("- Drop shouting")]);
});

describe("the checker", () => {
  const code = new Codebase(
    snapshotOf({
      ".gitignore": "dist/\n",
      "package.json": '{"name":"shop"}',
      "docs/guide one.md": "",
      "src/cart.js":
        "// ghostTotal was here\nfunction roundUp() {}\nexport function total() { return read('shop.config.js') }\n",
      "src/server.js": 'app.use("/api/users", users);\nif (url === "/health") {}',
      "src/users.js": 'users.get("/", list);\nusers.delete("/:id", drop);',
      "src/orders.controller.ts": '@Controller("orders")\nexport class Orders {\n  @Post()\n  make() {}\n}',
      "app/api/carts/[id]/route.ts": "export function PUT() {}",
      "till/__init__.py": 'def open_till(): pass\n@app.route("/till/<int:n>", methods=["POST"])\ndef pay(n): pass\n',
      "go.mod": "module example.com/stock/v2\n",
      "stock.go": 'package stock\nfunc Count() { mux.HandleFunc("GET /stock/{sku}", h) }',
    }),
  );
  const faultsOf = async (text) => (await checkPages(new Map([["docs/API.md", text]]), code))[0].faults;
  const example = (text) => `\`\`\`js\n${text}\n\`\`\``;

  test.each([
    "[a](guide%20one.md#top) [b](../src/) [c](https://example.com/x.md) [d](../../../issues) `src/cart.js:3` `cart.js`",
    "`dist/index.js` `shop.config.js` `Node.js` `application/json` `@acme/x` `/etc/hosts` `path/to/file.js` `.d.ts`",
    "`total()` `JSON.stringify()` `fetch()` `os.path.join()` `NODE_ENV` `true` [`useState()`](https://example.com)",
    `${example('import { total } from "shop";\nimport { useMemo } from "react";\nconst bigCart = 1;')}\n\`useMemo\` \`bigCart\``,
    example('import { mine } from "./mine.js";\nfrom till import open_till\nstock.Count()'),
    "`GET /api/users`, DELETE /api/users/{id}, `DELETE /api/users/7`, GET /health.",
    "| Method | Path |\n|-|-|\n| `POST` | `/orders` |\n| PUT | /api/carts/:id |\n\nPOST /till/:n and GET /stock/:sku",
  ])("passes %j", async (text) => expect(await faultsOf(text)).toEqual([]));

  test.each([
    "[a](missing.md)",
    "`src/basket.js`",
    "`basket.py`",
    "`ghostTotal()`",
    "## `roundUp(n)`",
    "`Orders.cancelAll()`",
    example('import { total, roundUp } from "shop";'),
    example('const { subtotal } = require("../src/cart.js");'),
    example("from till import close_till"),
    example("stock.Recount()"),
    "`POST /api/users`",
    "| DELETE | /orders |\n|-|-|",
    "GET /api/carts/:id",
    "GET /till/:n",
    "DELETE /ghosts",
  ])("finds one fault in %j", async (text) => expect(await faultsOf(text)).toHaveLength(1));
});

test.each([
  ["## [Unreleased]\n### Fixed\n- New\n## 1.0\n- Old", []],
  ["## [1.1.0] - 2024-05-01\n### Added\n- New\n## 1.0\n- Old", []],
  ["## 1.0\n- Old", [/no new entry/]],
  ["## Next\n### Stuff\n- New\n## 1.0\n- Old", [/Unreleased/, /### Added/]],
  ["## [Unreleased]\n### Fixed\n- New", [/are gone/]],
])("the changelog %j has the faults %s", (after, faults) =>
  expect(changelogFaults("## 1.0\n- Old", after)).toEqual(faults.map((fault) => expect.stringMatching(fault))),
);

test.each([
  ["## class Basket", 1],
  ["### Interface: `Basket<T>`", 1],
  ["## class Cart", 0],
  ["## Class Overview", 0],
  ["## type safety", 0],
])("an API page headed %j has %i faults", async (heading, count) => {
  const code = new Codebase(snapshotOf({ "src/cart.js": "export class Cart {}" }));
  const [{ faults }] = await checkPages(new Map([["docs/API.md", heading]]), code);
  expect(faults).toHaveLength(count);
});
