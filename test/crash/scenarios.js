// Whole runs to be killed. `expected` pins what makes each worth running, so that none passes by doing nothing.
// `crucial` are the points that mean something else here than in the scenarios before.
import { journalHas, saysAndHangs } from "./agent.js";

const file = (id) => `lib/${id}.txt`;
export const task = (id, extra) => ({
  id,
  goal: `Put the word in ${file(id)}`,
  files: [file(id)],
  checks: [`grep -q right ${file(id)} || { echo "found: $(cat ${file(id)})"; exit 1; }`],
  ...extra,
});
export const writes = (id, word, extra) => ({ role: "worker", task: id, write: { [file(id)]: `${word}\n` }, ...extra });
const plans = (purpose, tasks, extra) => ({
  role: "planner",
  purpose,
  answer: { plan: { goal: "Add words", tasks, ...extra } },
});

const goal = {
  args: ["run", "Add words"],
  files: { "test/words.sh": "grep -q words lib/words.txt\n" },
  config: { checks: ["sh test/words.sh"], workers: 1 },
  answers: { plan: "approve" },
  rules: [
    plans("plan", [task("a", { tests: ["test/a.sh"], checks: ["sh test/a.sh"] })], {
      criteria: [{ text: "It is signed", check: "grep -q signed lib/a.txt" }, { text: "It reads well" }],
    }),
    { role: "tester", write: { "test/a.sh": "grep -q right lib/a.txt\n" } },
    writes("a", "right", { purpose: "fix" }),
    writes("a", "wrong"),
    {
      role: "reviewer",
      purpose: "review",
      where: "! grep -q tidy lib/a.txt",
      answer: { findings: [{ severity: "high", message: "It is untidy.", file: file("a"), line: 1 }] },
    },
    writes("a", "right, tidy", { task: "review-fix-1" }),
    writes("a", "right, tidy, signed", { task: "verify-fix-1" }),
  ],
  expected: { commits: ["a", "review-fix-1", "verify-fix-1"], rejections: ["a checks"] },
};

const ladder = {
  plan: [task("a")],
  config: { limits: { repairs: 1, debugLoops: 1, pivots: 0 } },
  guidance: "Try the right word",
  answers: { plan: "approve" },
  rules: [
    writes("a", "right", { prompt: "Try the right word" }),
    writes("a", "wrong"),
    {
      role: "debugger",
      answer: { cause: { file: file("a"), line: 1, explanation: "Wrong word." }, fix: "Change it." },
    },
    plans("replan", [task("a", { goal: "Put another word in lib/a.txt" })]),
  ],
  crucial: ["after attempt.rejected"],
  expected: { commits: ["a"], rejections: Array(5).fill("a checks") },
};

const question = { unknown: "Which word?", options: ["right", "left"] };
const asking = {
  plan: [task("a", { breaking: ["The old word goes"] })],
  answers: { rfc: "approve", context: "the right one", deviation: "approve" },
  rules: [
    {
      role: "worker",
      prompt: "the right one",
      write: { "lib/a.txt": "right\n", "lib/extra.txt": "more\n" },
      sh: "test -f lib/a.txt",
      answer: { deviations: [{ kind: "architecture", what: "A second list", files: ["lib/extra.txt"] }] },
    },
    writes("a", "begun", { answer: { status: "NEEDS_CONTEXT", question } }),
  ],
  expected: { commits: ["a"], answered: 3, rejections: [] },
};

// Only the calls that are cut short write the first two files, so the tree shows whether their work was kept.
const stopping = {
  // The agent plays the user too, and a sandbox would keep it from the inbox.
  config: { sandbox: "off" },
  plan: [task("a", { files: ["lib/*.txt"] })],
  rules: [
    writes("first", "half", {
      task: "a",
      where: `! ${journalHas('"stop.requested".*paused')}`,
      sh: saysAndHangs("pause"),
    }),
    writes("second", "half", {
      task: "a",
      where: `! ${journalHas('"stop.requested".*cancelled')}`,
      sh: saysAndHangs("cancel"),
    }),
    writes("a", "right"),
  ],
  crucial: ["after run.stopped", "ref set", "after work.saved"],
  expected: { commits: ["a"], changed: [file("a"), file("first"), file("second")], rejections: [] },
};

const CREW = ["a", "b", "c", "d"];
const allAnswered = `[ "$(cat "$SITE"/ready-* | wc -l)" -ge 4 ]`;
const team = {
  plan: CREW.map((id) => task(id)),
  config: { workers: 4 },
  // All four finish together, so that three arrive while the first is landing.
  rules: CREW.map((id) =>
    writes(id, "right", { sh: [`echo > "$SITE/ready-${id}"`, `until ${allAnswered}; do sleep 0.05; done`] }),
  ),
  isOrderFree: true,
  crucial: ["after call.finished", "after attempt.accepted", "after task.landed", "check ran"],
  expected: { commits: CREW, rejections: [] },
};

const AGREEABLE = {
  criteria: [{ text: "The word is there", check: "grep -q right lib/a.txt" }],
  risks: [{ risk: "It is the wrong word", mitigation: "The check finds that" }],
  deliberation: {
    principles: ["Small", "Plain", "Tested"],
    drivers: ["Cost", "Speed", "Risk"],
    options: ["A file", "A list"].map((name) => ({ name, pros: ["Simple"], cons: ["Limited"] })),
  },
  adr: {
    decision: "A file",
    drivers: ["Cost"],
    alternatives: ["A list"],
    why: "It is smaller",
    consequences: ["One more file"],
    followUps: ["None"],
  },
};
const revised = { improvements: ["Says why"], background: "Second thoughts" };
const planning = {
  args: ["plan", "--interview", "--consensus", "Add words"],
  answers: { context: "the right one" },
  rules: [
    { role: "interviewer", prompt: "the right one" },
    { role: "interviewer", answer: { question } },
    { role: "analyst", answer: { requirements: ["It ends in a newline"] } },
    plans("plan", [task("a")], AGREEABLE),
    plans("revise", [task("a")], { ...AGREEABLE, ...revised }),
    { role: "critic", prompt: revised.background, answer: { verdict: "APPROVED" } },
    { role: "critic", answer: { verdict: "REVISE", feedback: ["Say why."] } },
  ],
  crucial: ["after call.finished", "after step.recorded"],
  expected: { commits: [], answered: 1 },
};

export const SCENARIOS = { goal, ladder, asking, stopping, team, planning };
