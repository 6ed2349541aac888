import { useEffect, useRef, useState } from "preact/hooks";
import { costText } from "../../../run/views/format.js";
import { oneLine, plural } from "../../../system/text.js";
import type { CallDetail, RunView, TranscriptPage } from "../../api.js";
import { shortCount } from "../lib/format.js";
import { request, runPath } from "../lib/http.js";
import { poll } from "../lib/polling.js";
import { Empty, Pending } from "./parts.js";

type Entry = NonNullable<TranscriptPage["entries"]>[number];

/** The most of a transcript that is read before the user asks for more. */
const BYTES_AT_FIRST = 1024 * 1024;

function useTranscript(path: string, isGrowing: boolean) {
  const [read, setRead] = useState<TranscriptPage>();
  const [mostBytes, setMostBytes] = useState(BYTES_AT_FIRST);
  const next = useRef(0);
  useEffect(
    () =>
      poll(async (signal) => {
        if (next.current >= mostBytes) return null;
        const page: TranscriptPage = await (await request(`${path}?from=${next.current}`, { signal })).json();
        signal.throwIfAborted();
        next.current = page.next;
        setRead((old) => ({ ...page, entries: old?.entries?.concat(page.entries ?? []) ?? page.entries }));
        return page.hasMore ? 0 : isGrowing ? 700 : null;
      }),
    [path, isGrowing, mostBytes],
  );
  const isCut = read !== undefined && read.next >= mostBytes && (read.hasMore || isGrowing);
  return { read, readMore: isCut ? () => setMostBytes(2 * read.next) : null };
}

function EntryView({ entry: { type, text, output, failed } }: { entry: Entry }) {
  // A prompt or a tool's output may be very long, so it is drawn only once it is opened.
  const [wasOpened, setOpened] = useState(false);
  const tone = failed || type === "error" ? "bad" : type === "steer" ? "warning" : "";
  const label = <span class="kind">{failed ? "failed" : type}</span>;
  if (type === "text" || type === "steer" || type === "error") {
    return (
      <li class={`said ${tone}`}>
        {label}
        <p>{text}</p>
      </li>
    );
  }
  const summary = oneLine(text, 120);
  return (
    <li class={tone}>
      <details onToggle={() => setOpened(true)}>
        <summary>
          {label}
          <span class="cut">{summary}</span>
        </summary>
        {wasOpened && <pre>{[text, output].filter(Boolean).join("\n\n")}</pre>}
      </details>
    </li>
  );
}

export function Transcript({ run, call }: { run: RunView; call: CallDetail }) {
  const path = runPath(run.id, "calls", call.call, "transcript");
  const { read, readMore } = useTranscript(path, call.isOpen && run.standing === "running");
  const { turns, inputTokens, outputTokens, costUsd } = call;
  const usage = turns > 0 ? [plural(turns, "turn"), `${shortCount(inputTokens + outputTokens)} tokens`] : [];
  return (
    <section class="block transcript" aria-label={`Transcript of ${call.name}`}>
      <header>
        <span class="name">{call.name}</span>
        <span class="quiet">
          {[call.agent, ...usage, ...(costUsd === null ? [] : [costText(costUsd, call.estimatedUsd)])].join(" · ")}
        </span>
      </header>
      {!read && <Pending />}
      {read?.entries === null && <Empty>Its transcript has been cleaned away, or is on another machine.</Empty>}
      <ol>
        {read?.entries?.map((entry, index) => (
          <EntryView key={index} entry={entry} />
        ))}
      </ol>
      {readMore && (
        <button type="button" class="more" onClick={readMore}>
          Show more
        </button>
      )}
    </section>
  );
}
