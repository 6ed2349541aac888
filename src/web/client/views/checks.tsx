import type { CheckOutput } from "../../api.js";
import { LongList } from "./long-list.js";
import { Empty, Mark } from "./parts.js";

function outcomeOf({ passed, counts }: CheckOutput): string {
  if (passed === null) return "no result";
  const counted = Object.entries(counts ?? {}).filter(([, count]) => count > 0);
  return counted.map(([name, count]) => `${count} ${name}`).join(", ") || (passed ? "passed" : "failed");
}

export const Checks = ({ checks }: { checks: CheckOutput[] }) => (
  <>
    {checks.length === 0 && <Empty>There is no check output: none has run, or the logs were cleaned away.</Empty>}
    <LongList items={checks} step={20}>
      {(shown) =>
        shown.map((check) => (
          <details key={check.command} class="block" open={check.passed !== true}>
            <summary>
              <Mark tone={check.passed === null ? "idle" : check.passed ? "good" : "bad"} />
              <span class="name">{check.command}</span>
              <span class="quiet">{outcomeOf(check)}</span>
            </summary>
            <pre>{check.output || "[no output]"}</pre>
          </details>
        ))
      }
    </LongList>
  </>
);
