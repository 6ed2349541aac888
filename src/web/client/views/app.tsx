import { useEffect, useState } from "preact/hooks";
import type { RunList } from "../../api.js";
import { useResource } from "../lib/polling.js";
import { isInspecting, linkTo, useRoute } from "../lib/route.js";
import { STANDINGS } from "../lib/tones.js";
import { Message, Pending } from "./parts.js";
import { RunPage } from "./run-page.js";
import { Sidebar } from "./sidebar.js";

const RUNS_AT_FIRST = 50;

export function App() {
  const route = useRoute();
  const [most, setMost] = useState(RUNS_AT_FIRST);
  const { data: list, failure } = useResource<RunList>(`?most=${most}`, 1000);

  // Put in the address, so that a run which starts later does not take the page from under its reader.
  const first = list?.runs[0]?.id;
  useEffect(() => {
    if (!route.run && first) location.replace(linkTo({ run: first }));
  }, [route.run, first]);

  const shown = list?.runs.find(({ id }) => id === route.run);
  const waiting = list?.runs.filter(({ standing }) => standing === "waiting").length ?? 0;
  const state = shown && (shown.standing === "running" ? `${shown.percent}%` : STANDINGS[shown.standing].label);
  const title = `${waiting > 0 ? `(${waiting}) ` : ""}${shown ? `${state} · ${shown.goal} · ` : ""}gaffer`;
  useEffect(() => {
    document.title = failure ? "Disconnected · gaffer" : title;
  }, [title, failure]);

  if (failure?.status === 401 && !list && most === RUNS_AT_FIRST) {
    return (
      <main class="welcome">
        <img src="/icon.svg" alt="" width="40" height="40" />
        <h1>This page needs its link</h1>
        <p>
          <Message text="Open the address that `gaffer ui` printed. It holds a token, which is new each time." />
        </p>
      </main>
    );
  }
  return (
    <div class={`app ${failure ? "disconnected" : ""} ${isInspecting(route) ? "inspecting" : ""}`}>
      {failure && (
        <p class="banner" role="alert">
          <strong>Disconnected.</strong> Runs go on without this page. <Message text={failure.cure} />
        </p>
      )}
      <Sidebar list={list} current={route.run} onOlder={() => setMost(most * 4)} />
      {route.run ? (
        <RunPage key={route.run} id={route.run} route={route} isLive={shown?.standing === "running"} />
      ) : list && !first ? (
        <main class="welcome">
          <img src="/icon.svg" alt="" width="40" height="40" />
          <h1>No runs yet</h1>
          <p>Start one in this repo, and it appears here.</p>
          <pre>gaffer run "add a --verbose flag" --detach</pre>
          <p>
            <Message text="To see one with no agent and no key: `gaffer demo --ui`" />
          </p>
        </main>
      ) : (
        <main>
          <Pending />
        </main>
      )}
    </div>
  );
}
