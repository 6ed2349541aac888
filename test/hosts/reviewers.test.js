import { marked } from "marked";
import { expect, test } from "vitest";
import { pullRequestText } from "../../src/run/views/pull-request.js";
import { project } from "../support/project.js";
import { addTask, NO_LADDER, WORDS, writes } from "../support/words.js";

const LOUD =
  "cc @octo, a@b.co fixes #12 GH-3 !4 <img src=x> [x](//e.co) ![y][z] https://e.co www.e.co &#64;me `a`@b ``` x|@y :+1:\n/merge\n# h";

const reportWith = (text, count = 1) => {
  const many = (item) => Array(count).fill(item);
  return {
    ...{ run: "r", state: "finished", status: "BLOCKED", goal: text, commit: null, tests: null, reviews: null },
    ...{ usage: { calls: 0, costUsd: null }, workedMs: 0, calls: [], rejections: [], files: many(text) },
    blocker: { reason: "attempts", detail: text },
    question: { text },
    concerns: many({ concern: text }),
    deliverables: many({ criterion: text, delivered: false, evidence: text }),
    checks: many({ command: text, passed: false }),
    commits: many({ commit: "abc", subject: text }),
    decisions: many({ decision: text, reason: text }),
  };
};

test("in a pull request, agents' text makes no mention, reference, link or HTML", () => {
  const html = marked.parse(pullRequestText(reportWith(LOUD)));
  const outsideCode = html.replace(/<code>.*?<\/code>/gs, "");
  expect(outsideCode).not.toMatch(/@|#\d|GH-|!4|<a|img|e\.co|:\+1:|^\/merge|<h1/m);
  expect(html).toContain("<code>@octo,</code>");
  expect(html).toContain("Not finished");
});

test("in a pull request, a command in backticks stays one piece of code", () => {
  const html = marked.parse(pullRequestText(reportWith("`npm test -- @octo #1` passed")));
  expect(html).toContain("<li><code>npm test -- @octo #1</code> passed</li>");
});

test("a pull request's description fits, however large the run", () => {
  const text = pullRequestText(reportWith("@a ".repeat(5000), 2000));
  expect(text.length).toBeLessThan(65_536);
  expect(text).toMatch(/and \d+ more in the run's report/);
});

test("notify hears of a question and of the end, and its failure changes nothing", async () => {
  const notify =
    'echo "$GAFFER_STATUS/$GAFFER_REASON" >> ../heard; cat > ../report.json; cp "$GAFFER_REPORT" ..; exit 7';
  const app = project({
    files: WORDS,
    config: { checks: [], notify, onFailure: "ask", limits: NO_LADDER },
    roles: { worker: [writes("wrong"), writes("right", { concerns: [{ concern: "Ask @octo" }] })] },
  });
  expect((await app.runPlan([addTask("a")])).code).toBe(3);
  const { code, report, stderr } = await app.gaffer("answer", "retry", "--json");
  expect([code, report.concerns.length]).toEqual([0, 1]);
  expect(stderr).toMatch(/notify command failed \(7\)/);
  expect(app.read("../heard")).toBe("NEEDS_CONTEXT/failure\nDONE_WITH_CONCERNS/\n");
  expect(JSON.parse(app.read("../report.json"))).toEqual(report);
  expect(app.read("../report.md")).toMatch(/^# DONE_WITH_CONCERNS/);
  expect((await app.gaffer("status", "--pr")).stdout).toContain("- Ask `@octo`");
});
