import { useMemo } from "preact/hooks";
import type { Doing, FeedLine, RunView } from "../../api.js";
import { clockText } from "../lib/format.js";
import { runPath } from "../lib/http.js";
import { useResource } from "../lib/polling.js";
import { Card, Empty, Mark } from "./parts.js";

function Now({ run }: { run: RunView }) {
  const { data = [] } = useResource<Doing[]>(runPath(run.id, "now"), 1000, run.seq);
  return (
    <ul class="now" aria-label="At work now">
      {data.map(({ call, name, text }) => (
        <li key={call}>
          <Mark tone="live" />
          <strong class="cut">{name}</strong>
          <span class="quiet cut">{text || "starting"}</span>
        </li>
      ))}
    </ul>
  );
}

function FeedItem({ line }: { line: FeedLine }) {
  // A line never changes, so it is drawn once.
  return useMemo(() => feedItem(line), [line.seq]);
}

function feedItem({ at, tone, text }: FeedLine) {
  const [first, ...details] = text.split("\n    ");
  return (
    <li class={tone}>
      <time class="quiet">{clockText(at)}</time>
      <div>
        {first}
        {details.length > 0 && <pre>{details.join("\n")}</pre>}
      </div>
    </li>
  );
}

/** Newest first, so that it never has to scroll by itself. */
export const Activity = ({ run }: { run: RunView }) => (
  <div class="activity">
    <Card title="Activity">
      <div class="feed">
        {run.standing === "running" && <Now run={run} />}
        {run.feed.length === 0 && <Empty>Nothing has happened yet.</Empty>}
        <ol>
          {run.feed.toReversed().map((line) => (
            <FeedItem key={line.seq} line={line} />
          ))}
        </ol>
      </div>
    </Card>
  </div>
);
