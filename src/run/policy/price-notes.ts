import { FLAT_RATE } from "../../agents/cost/flat-rate.js";
import { oneLine, unique } from "../../system/text.js";
import type { RunState } from "../state.js";

const RATES = {
  family: "the prices of the newest model of its family",
  flat: `$${FLAT_RATE.input} a million tokens in and $${FLAT_RATE.output} out`,
};

/** A line for each model that was counted at prices other than its own. */
export const priceNotes = ({ calls }: RunState): string[] =>
  unique(
    [...calls.values()].flatMap(({ start, estimate, estimatedUsd }) => {
      if (!estimate || estimate.basis === "listed" || estimatedUsd === 0) return [];
      const name = oneLine(estimate.model ?? start.agent);
      return `No price is known for ${name}, so the budget counts it at ${RATES[estimate.basis]}. For later runs, give its own under "prices" in the config.`;
    }),
  );
