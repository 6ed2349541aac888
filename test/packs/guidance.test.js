import { describe, expect, test } from "vitest";
import { openCatalog } from "../../src/packs/files/index.js";
import { impliedTerms } from "../../src/packs/subjects.js";
import { termsOf } from "../../src/packs/terms.js";
import { THESAURUS } from "../../src/packs/thesaurus.js";
import { snapshotOf } from "../support/snapshot.js";
import { monolithPack, project, splitPack } from "./tea.js";

const loadGuidance = async (...args) => (await openCatalog(...args)).byWords;
const GOAL = "Infuse the oolong for longer";
const guidance = (packs, goal, repo) => loadGuidance(project(packs), [], goal, snapshotOf(repo));
const loadedFor = async (...args) => (await guidance(...args)).loaded.map(({ pack, skill }) => `${pack}/${skill}`);

test.each([
  ["split", splitPack()],
  ["monolith", monolithPack()],
])("a %s pack gives the matching skill and its constraints, and says why", async (_format, pack) => {
  const { loaded, text } = await guidance(pack, GOAL, { "menu/green.tea": "" });
  expect(loaded).toEqual([
    { pack: "tea", skill: "infuse", why: "the repo has *.tea; the skill matches infuse, oolong" },
  ]);
  expect(text.match(/HOW-\w+|grams|NOT-GUIDANCE/g)).toEqual(["HOW-infuse", "grams"]);
});

describe("signals", () => {
  test.each([
    { "GREEN.TEA": "" },
    { "apps/kitchen/pots/a.js": "" },
    { "src/caddy-lid.ts": "" },
    { "web/package.json": '{"devDependencies":{"@brew/timer":"1"}}' },
    { "requirements.txt": "Samovar==2" },
    { "src/a.py": "import samovar" },
  ])("%j is one", async (repo) => expect(await loadedFor(splitPack(), GOAL, repo)).toEqual(["tea/infuse"]));

  test.each([
    {},
    { "cook.js": "", "steam.js": "" },
    { "node_modules/x/a.tea": "" },
    splitPack(),
    { "README.md": "samovar" },
  ])("repo %# has none", async (repo) =>
    expect(await guidance(splitPack(), GOAL, repo)).toEqual({ loaded: [], text: "", faults: [] }),
  );

  test("the goal can give one", async () => {
    expect(await loadedFor(splitPack(), "Descale the samovar", {})).toEqual(["tea/descale"]);
  });

  test("a pack with a known name has the built-in ones", async () => {
    expect(await loadedFor(splitPack(".gaffer/packs/gamedev"), GOAL, { "sky.glsl": "" })).toEqual(["gamedev/infuse"]);
  });

  test("an Agent Skill needs none", async () => {
    const skill = {
      ".gaffer/packs/pdf/SKILL.md": "---\nname: pdf\ndescription: Use when filling in PDF files\n---\nHOW",
    };
    expect(await loadedFor(skill, "Export invoices as PDF", {})).toEqual(["pdf/pdf"]);
    expect(await loadedFor(skill, "Use fewer files", {})).toEqual([]);
  });
});

test("at most three skills load, with the constraints once", async () => {
  const { loaded, text } = await guidance(splitPack(), "Warm, infuse, strain and descale", { "a.tea": "" });
  expect([loaded.length, text.match(/HOW-/g).length, text.match(/grams/g).length]).toEqual([3, 3, 1]);
});

describe("the built-in packs, in a repo that signals them all", () => {
  const repo = { "src/App.tsx": "", Dockerfile: "", "src/routes/a.js": "", "src/auth/a.js": "", "a.tea": "" };

  test.each([
    ["Make the dropdown work with a screen reader", "ui/accessibility"],
    ["Add dark mode", "ui/styling"],
    ["Paginate the orders endpoint", "backend/http-api"],
    ["Cache prices in Redis", "backend/caching"],
    ["Let people log in with a passkey", "security/authentication"],
    ["Sửa lỗi XSS ở trang tìm kiếm", "security/untrusted-input"],
    ["Shrink the Docker image", "devops/docker"],
    ["Add a migration for a nickname column", "backend/database"],
    ["Add an API for orders", "backend/http-api"],
    ["Move from Jenkins", "devops/ci"],
    ["Add a nickname column to the users table", "backend/database"],
    ["Tell us on Slack when the site goes down", "devops/operations"],
    ["Add a cron job that clears old exports", "backend/background-jobs"],
    ["Let users reset their password", "security/authentication"],
    ["Add a contact form", "ui/forms"],
  ])("%j loads %s first", async (goal, skill) => expect((await loadedFor({}, goal, repo))[0]).toBe(skill));

  test.each([
    "",
    "Add half(n) in src/half.js",
    "Fix the typo in the README",
    "Make the sort stable",
    "fix the date parser",
    "add a --verbose flag",
    "Add an LRU cache class",
    "Add set operations",
    "React to SIGINT by flushing",
    "Express the result as a percentage",
    "Print the canonical form of a fraction",
    "Write a password generator",
    "Add a cron expression parser",
    "Implement a queue with two stacks",
    "Print the table with aligned columns",
    "Rotate log files when they reach 10 MB",
    "Fix the memory leak when a key is removed from the map",
  ])("%j loads nothing", async (goal) => expect(await loadedFor(splitPack(), goal, repo)).toEqual([]));
});

test.each(["Implement a queue with two stacks", "Simplify the parser's API", "Guess the secret number"])(
  "%j loads nothing where the repo gives no reason to",
  async (goal) => expect(await loadedFor({}, goal, { "src/a.js": "" })).toEqual([]),
);

test("a request before a megabyte of pasted text is still found among 50,000 files", async () => {
  const repo = Object.fromEntries(Array.from({ length: 50_000 }, (_, n) => [`src/m${n % 500}/f${n}.ts`, ""]));
  const goal = `${GOAL}\n${"at main (a.js:1)\n".repeat(60_000)}`;
  expect(await loadedFor(splitPack(), goal, { ...repo, "z/caddy2.ts": "" })).toEqual(["tea/infuse"]);
});

test("two hints imply a subject and say so, and one does not", async () => {
  const { loaded } = await guidance({}, "Stop running the container as root", {});
  expect(loaded[0]).toMatchObject({ skill: "docker", why: expect.stringContaining("(from container + root)") });
  expect(await loadedFor({}, "Make the container iterable", {})).toEqual([]);
});

test("no phrase of the thesaurus loses a word, which would make it match too much", () => {
  const phrases = THESAURUS.trim().split(/\s*[:;,\n]\s*/);
  expect(phrases.filter((phrase) => termsOf(phrase).length !== phrase.split(" ").length)).toEqual([]);
});

test("every cue of the thesaurus implies its subject", () => {
  const lost = THESAURUS.trim()
    .split("\n")
    .map((line) => line.split(/[:;] /))
    .flatMap(([subject, cues]) =>
      cues.split(", ").filter((cue) => !impliedTerms(termsOf(cue)).some(({ key }) => key === termsOf(subject)[0].key)),
    );
  expect(lost).toEqual([]);
});
