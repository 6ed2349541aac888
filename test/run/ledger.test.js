import { expect, test } from "vitest";
import { Ledger } from "../../src/remote/ledger.js";
import { spendSchema } from "../../src/remote/temporal/protocol.js";
import { addCharge } from "../../src/run/spend.js";
import { noSpend } from "../../src/run/state.js";
import { memoryJournal } from "../support/journal.js";

const estimate = (usd, inFlightUsd) => ({ usd, inFlightUsd, model: "big", basis: "listed" });
const NO_TOKENS = { inputTokens: 0, outputTokens: 0, costUsd: null };
const TURN = { ...NO_TOKENS, inputTokens: 100 };

/** A worker's totals after each of these charges, as they reach the coordinator. */
function totalsAfter(...charges) {
  const spend = noSpend();
  return charges.map((charge) => {
    addCharge(spend, charge);
    return spendSchema.parse(JSON.parse(JSON.stringify(spend)));
  });
}

const [begun, first, second, told, settled] = totalsAfter(
  { ...NO_TOKENS, estimate: estimate(0, 0.05) },
  { ...TURN, estimate: estimate(0.1, 0.07) },
  { ...TURN, estimate: estimate(0.3, 0.09) },
  { ...NO_TOKENS, costUsd: 0.25, estimate: estimate(0, 0.09) },
  { ...NO_TOKENS, estimate: estimate(0, 0) },
);
const END = "end";

test.each([
  ["the worker is lost before any turn", [begun, END], [0, 0.05, 0.05]],
  ["the worker is lost in mid-call", [begun, first, second, END], [2, 0.39, 0.39]],
  ["totals are skipped, doubled and late", [second, second, first, begun, END], [2, 0.39, 0.39]],
  ["the agent's own figure is lower than the estimate", [first, second, told, second, settled, END], [2, 0.25, 0]],
  ["a heartbeat follows the reply", [settled, END, told, second], [2, 0.25, 0]],
  ["the reply comes after the call was given up", [first, END, settled], [2, 0.25, 0]],
])("a remote call counts once where %s", (_, heard, expected) => {
  const journal = memoryJournal();
  journal.record({ type: "call.started", call: 1, key: "k", role: "worker", agent: "main", promptBytes: 1 });
  const ledger = new Ledger(journal, 1, (progress) =>
    journal.record({ ...progress, type: progress.type === "usage" ? "call.metered" : "call.finished", call: 1 }),
  );
  for (const totals of heard) {
    if (totals === END) ledger.close();
    else ledger.meter(totals);
  }
  const { turns, costUsd, estimatedUsd } = journal.state.spend;
  expect([turns, costUsd, estimatedUsd]).toEqual(expected);
  expect(journal.refold().spend).toEqual(journal.state.spend);
});
