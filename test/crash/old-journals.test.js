import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { JournalReader } from "../../src/run/journal/reader.js";
import { buildReport } from "../../src/run/views/report.js";

const FOLDER = fileURLToPath(new URL("../fixtures/journals/", import.meta.url));
const journals = readdirSync(FOLDER).filter((name) => name.endsWith(".jsonl"));

// These stand for the journals on users' disks, so they are never written anew. A report may gain fields.
test.each(journals)("%s opens to the report that it had when it was written", (name) => {
  const text = readFileSync(FOLDER + name);
  const { state, bytes } = new JournalReader(FOLDER + name).catchUp();
  expect(bytes).toBe(text.length);
  const report = JSON.parse(readFileSync(FOLDER + name.replace(".jsonl", ".report.json"), "utf8"));
  expect(buildReport(state, false)).toMatchObject(report);
});
