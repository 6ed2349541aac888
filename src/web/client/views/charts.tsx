import type { ComponentChildren } from "preact";
import { costText, countText, durationText } from "../../../run/views/format.js";
import type { RunView, UsagePoint } from "../../api.js";
import { roundUp, shortCount } from "../lib/format.js";
import { Card, Empty } from "./parts.js";

/** A few turns are drawn as bars of a usual width, and not across the whole chart. */
const FEWEST_BARS = 24;

interface PlotProps {
  description: string;
  top: number;
  format(value: number): string;
  ends: [string, string];
  children: ComponentChildren;
}

/** Its children draw on a square of 100 by 100, which is stretched to fit. */
const Plot = ({ description, top, format, ends, children }: PlotProps) => (
  <div class="plot">
    <div class="y-axis">
      {[top, top / 2, 0].map((value) => (
        <span key={value}>{format(value)}</span>
      ))}
    </div>
    <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label={description}>
      <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
      {children}
    </svg>
    <div class="x-axis">
      <span>{ends[0]}</span>
      <span>{ends[1]}</span>
    </div>
  </div>
);

const NoUsage = ({ run }: { run: RunView }) => (
  <Empty>No agent has reported its usage{run.standing === "running" ? " yet" : ""}.</Empty>
);

/** Money, or tokens where the agents report no cost. */
export function SpendChart({ run }: { run: RunView }) {
  const { usage, spend, limits } = run;
  const isMoney = spend.costUsd !== null;
  const budget = isMoney ? limits.costUsd : limits.tokens;
  const format = isMoney ? (value: number) => costText(value).replace(/\.00$/, "") : shortCount;
  const totalAt = (point?: UsagePoint) => (isMoney ? point?.totalCostUsd : point?.totalTokens) ?? 0;
  const total = totalAt(usage.at(-1));
  // Under a far budget, the line would lie flat on the floor.
  const top = total > budget / 5 ? Math.max(budget, total) : Math.min(budget, roundUp(total));
  const y = (value: number) => 100 - (100 * value) / top;
  const line = usage.map((point) => `L${(100 * point.at) / Math.max(1, run.workedMs)} ${y(totalAt(point))}`).join("");
  const share = `${Math.round((100 * total) / budget)}% of the ${format(budget)}${isMoney ? "" : " token"} budget`;
  return (
    <Card
      title={spend.estimatedUsd > 0 ? "Spend (estimated)" : "Spend"}
      tools={usage.length > 0 && <span class="quiet">{share}</span>}
    >
      {usage.length === 0 ? (
        <NoUsage run={run} />
      ) : (
        <Plot
          description={`${format(total)}: ${share}`}
          top={top}
          format={format}
          ends={["0s", durationText(run.workedMs)]}
        >
          <path class="area" d={`M0 100${line}H100V100z`} />
          <path class="line" d={`M0 100${line}H100`} />
          {budget <= top && <path class="budget" d={`M0 ${y(budget)}H100`} />}
        </Plot>
      )}
    </Card>
  );
}

export function TurnsChart({ run }: { run: RunView }) {
  const { spend } = run;
  const points = run.usage.filter(({ turns }) => turns > 0);
  const top = roundUp(Math.max(1, ...points.map((point) => point.inputTokens + point.outputTokens)));
  const pitch = 100 / Math.max(FEWEST_BARS, points.length);
  const turnsText = `${countText(spend.turns)} ${spend.turns === 1 ? "turn" : "turns"}`;
  const mean = `${shortCount((spend.inputTokens + spend.outputTokens) / Math.max(1, spend.turns))} on average`;
  const legend = (
    <span class="legend">
      <span class="key input">in</span>
      <span class="key output">out</span>
    </span>
  );
  return (
    <Card title="Tokens per turn" tools={points.length > 0 && legend}>
      {points.length === 0 ? (
        <NoUsage run={run} />
      ) : (
        <Plot
          description={`${turnsText}, ${mean}`}
          top={top}
          format={shortCount}
          ends={["turn 1", `${turnsText}, ${mean}`]}
        >
          {points.map(({ turns, inputTokens, outputTokens }, index) => {
            const [input, output] = [(100 * inputTokens) / top, (100 * outputTokens) / top];
            const column = { x: index * pitch, width: pitch * 0.75 };
            return (
              <g key={index}>
                <title>
                  {`${countText(inputTokens)} in, ${countText(outputTokens)} out${turns > 1 ? ` (the mean of ${turns} turns)` : ""}`}
                </title>
                <rect class="input" {...column} y={100 - input} height={input} />
                <rect class="output" {...column} y={100 - input - output} height={output} />
              </g>
            );
          })}
        </Plot>
      )}
    </Card>
  );
}
