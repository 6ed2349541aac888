import * as z from "zod";
import { takeNote } from "../app/notes.js";
import { selectRun } from "../app/select.js";
import { readHostState, writeHostState } from "../hosts/state.js";
import { runIds, type StoredRun } from "../run/journal/store.js";
import { readNotepad } from "../run/notepad/index.js";
import { clip } from "../system/text.js";
import { runId } from "./steer-tools.js";
import type { Toolbox } from "./toolbox.js";

const MOST_RECENT_NOTES = 100;
const LONGEST_ARTIFACTS = 20_000;

function pipelineState({ id, state: { start, stage, phase, stages } }: StoredRun): object {
  const finished = [...stages].map(([name, { status, durationMs, artifacts }]) => {
    const text = JSON.stringify(artifacts);
    return {
      name,
      status,
      durationMs,
      artifacts: text.length > LONGEST_ARTIFACTS ? clip(text, LONGEST_ARTIFACTS) : artifacts,
    };
  });
  return { run: id, kind: start.kind, stage, phase, stages: finished };
}

export function addMemoryTools(tools: Toolbox): void {
  tools.add("note_read", { description: "Read the project's notepad.", input: {}, readOnly: true }, (_, { root }) => {
    const { priority, recent, manual } = readNotepad(root);
    return { priority, working: recent.slice(-MOST_RECENT_NOTES), manual };
  });

  tools.add(
    "note_write",
    {
      description: "Add to the project's notepad, which outlasts this session and reaches gaffer's agents.",
      input: {
        text: z.string(),
        section: z
          .enum(["priority", "working", "manual"])
          .default("working")
          .describe("priority: in every prompt, so keep it short. working: kept for 7 days. manual: kept for good"),
      },
    },
    ({ text, section }, { root }) => takeNote(root, section, text),
  );

  tools.add(
    "state_read",
    {
      description: "Read a run's pipeline (its stages and their artifacts) and what state_write has saved.",
      input: { run: runId },
      readOnly: true,
    },
    ({ run }, { root }) => ({
      pipeline: run === undefined && runIds(root).length === 0 ? null : pipelineState(selectRun(root, run, "status")),
      saved: readHostState(root),
    }),
  );

  tools.add(
    "state_write",
    {
      description:
        "Save your own place in a workflow, to read after compaction or in a later session. No run reads it: a run's stages and verdicts come from gaffer alone.",
      input: {
        key: z
          .string()
          .regex(/^[A-Za-z0-9][\w.:-]{0,99}$/)
          .describe("A name, such as a workflow's or a run's id"),
        value: z.unknown().describe("Any JSON value. null removes the key"),
      },
    },
    async ({ key, value }, { root }) => ({ keys: await writeHostState(root, key, value) }),
  );
}
