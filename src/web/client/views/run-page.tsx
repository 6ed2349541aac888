import type { RunView } from "../../api.js";
import { runPath } from "../lib/http.js";
import { useResource } from "../lib/polling.js";
import { isInspecting, linkTo, type Route } from "../lib/route.js";
import { Activity } from "./activity.js";
import { Attention } from "./attention.js";
import { SpendChart, TurnsChart } from "./charts.js";
import { Composer } from "./composer.js";
import { TaskGraph } from "./graph.js";
import { Inspector } from "./inspector.js";
import { Pending } from "./parts.js";
import { PlanTab } from "./plan.js";
import { ReportTab } from "./report.js";
import { RunHeader } from "./run-header.js";
import { Timeline } from "./timeline.js";

const TABS = [
  { tab: undefined, name: "Overview" },
  { tab: "plan", name: "Plan" },
  { tab: "report", name: "Report" },
];

export function RunPage({ id, route, isLive }: { id: string; route: Route; isLive: boolean }) {
  const { data: run, failure } = useResource<RunView>(runPath(id), isLive ? 500 : 1500);
  // The banner tells of a lost connection, and what was last known stays. Any other failure makes that stale.
  const isLost = failure?.status === 0 || failure?.status === 401;
  if (!run || (failure && !isLost)) {
    return (
      <main>
        <Pending failure={failure} />
      </main>
    );
  }
  const tab = TABS.find((each) => each.tab === route.tab)?.tab;
  return (
    <>
      <main>
        <div class="page">
          <RunHeader run={run} isTicking={!failure} />
          <Attention run={run} />
          <nav class="tabs" aria-label="Views">
            {TABS.map((each) => (
              <a
                key={each.name}
                href={linkTo({ run: id, tab: each.tab })}
                aria-current={each.tab === tab ? "page" : undefined}
              >
                {each.name}
              </a>
            ))}
          </nav>
          {tab === "plan" && <PlanTab run={run} />}
          {tab === "report" && <ReportTab run={run} />}
          {tab === undefined && (
            <div class="overview">
              <div class="stack">
                <TaskGraph run={run} selected={route.task} />
                <Timeline run={run} route={route} isTicking={!failure} />
                <div class="charts">
                  <SpendChart run={run} />
                  <TurnsChart run={run} />
                </div>
              </div>
              <Activity run={run} />
            </div>
          )}
        </div>
        <Composer run={run} />
      </main>
      {isInspecting(route) && <Inspector run={run} route={route} />}
    </>
  );
}
