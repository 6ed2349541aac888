import { existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test, vi } from "vitest";
import { LONG_JOURNAL, readJournal } from "../../src/run/journal/checkpoint.js";
import { JournalReader } from "../../src/run/journal/reader.js";
import { runFiles } from "../../src/run/journal/store.js";
import { project } from "../support/project.js";
import { addTask, WORDS, writes } from "../support/words.js";

/** How many events a spy on `JSON.parse` has seen. */
const eventsIn = ({ mock }) => mock.calls.join().split('"workedMs":').length - 1;

/** A run that waits for an answer after a call of many turns. */
async function longRun() {
  const question = { unknown: "Which word?", why: "It differs", options: ["right", "left"] };
  let isAsked = false;
  const worker = (call) => {
    if (isAsked) return writes("right")(call);
    isAsked = true;
    for (let turn = 0; turn < LONG_JOURNAL; turn++) call.emit({ type: "usage", inputTokens: 2, outputTokens: 1 });
    return { status: "NEEDS_CONTEXT", question };
  };
  const box = project({ files: WORDS, config: { checks: [] }, roles: { worker } });
  const { report } = await box.runPlan([addTask("a")]);
  return { box, files: runFiles(box.dir, report.run) };
}

test("a long run leaves a checkpoint, and goes on from it with nothing lost or doubled", async () => {
  const { box, files } = await longRun();
  expect(existsSync(files.checkpoint)).toBe(true);
  const { report } = await box.gaffer("answer", "right", "--json");
  expect([report.status, report.usage.inputTokens]).toEqual(["DONE", 2 * LONG_JOURNAL]);

  const kept = (await box.gaffer("status", "--json")).report;
  rmSync(files.logs, { recursive: true });
  expect((await box.gaffer("status", "--json")).report).toEqual(kept);
  expect(existsSync(files.logs)).toBe(false);
});

test("a checkpoint spares the folding, gives the same state, and hides no damage to itself or the journal", async () => {
  const { files } = await longRun();
  const whole = new JournalReader(files.journal).catchUp();
  const parse = vi.spyOn(JSON, "parse");
  const linesFolded = () => {
    parse.mockClear();
    expect(readJournal(files)).toEqual(whole);
    return eventsIn(parse);
  };
  // The one that is there was made by another build.
  expect([linesFolded(), linesFolded()]).toEqual([whole.state.seq, 0]);

  const saved = readFileSync(files.checkpoint);
  saved[saved.length - 200] ^= 1;
  writeFileSync(files.checkpoint, saved);
  expect([linesFolded(), linesFolded()]).toEqual([whole.state.seq, 0]);
  parse.mockRestore();

  writeFileSync(files.journal, readFileSync(files.journal, "utf8").replace('{"seq":300,', '{"seq":301,'));
  expect(() => readJournal(files)).toThrow(/damaged at line 300/);
});

test("a charge of the wrong form is seen, however late it comes", async () => {
  const { files } = await longRun();
  const text = readFileSync(files.journal, "utf8");
  writeFileSync(files.journal, text.replace(/(\{"seq":900,.*"inputTokens":)2/, '$1"2"'));
  expect(() => readJournal(files)).toThrow(/damaged at line 900: inputTokens/);
});

test("a line that the writer takes back while it is being read does not live on in a checkpoint", async () => {
  const { files } = await longRun();
  const sound = readFileSync(files.journal).lastIndexOf("\n", -2) + 1;
  const { catchUp } = JournalReader.prototype;
  const spy = vi.spyOn(JournalReader.prototype, "catchUp").mockImplementationOnce(function () {
    catchUp.call(this);
    truncateSync(files.journal, sound);
    return this;
  });
  readJournal(files);
  spy.mockRestore();
  const { bytes, state } = readJournal(files);
  expect([bytes, state.stop]).toEqual([sound, null]);
});

test("a process that outlives an upgrade leaves no checkpoint that the new build takes for its own", async () => {
  const { files } = await longRun();
  const outfile = join(files.folder, "build.mjs");
  const install = (version) => {
    const footer = { js: `// ${version}` };
    buildSync({
      entryPoints: ["src/run/journal/checkpoint.ts"],
      bundle: true,
      platform: "node",
      format: "esm",
      outfile,
      footer,
    });
    return import(`${outfile}?${version}`);
  };
  const [old, upgraded] = [await install("old"), await install("upgraded")];
  const { state } = old.readJournal(files);
  const parse = vi.spyOn(JSON, "parse");
  upgraded.readJournal(files);
  const linesFolded = eventsIn(parse);
  parse.mockRestore();
  expect(linesFolded).toBe(state.seq);
});
