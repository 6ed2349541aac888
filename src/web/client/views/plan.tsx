import type { Task } from "../../../plan/schema.js";
import type { PlanView, RunView } from "../../api.js";
import { runPath } from "../lib/http.js";
import { useResource } from "../lib/polling.js";
import { linkTo } from "../lib/route.js";
import { toneOf } from "../lib/tones.js";
import { Table } from "./long-list.js";
import { Card, Codes, Empty, Facts, Mark, Pending } from "./parts.js";
import { Prose } from "./prose.js";

const codes = (items?: string[]) => items && items.length > 0 && <Codes items={items} />;
const loud = (items?: string[]) => items && items.length > 0 && <span class="loud">{items.join(", ")}</span>;

const TaskFacts = ({ task }: { task: Task }) => (
  <>
    <p>{task.goal}</p>
    <Facts
      facts={{
        Files: codes(task.files),
        After: codes(task.needs),
        "Tests first": codes(task.tests),
        Runs: codes(task.checks),
        "Changes tests": loud(task.changesTests),
        Breaking: loud(task.breaking),
      }}
    />
  </>
);

export function PlanTab({ run }: { run: RunView }) {
  const { data, failure } = useResource<PlanView>(runPath(run.id, "plan"), null, run.seq);
  if (!data) return <Pending failure={failure} />;
  const { plan, rfcs } = data;
  if (!plan) return <Empty>This run has no plan{run.standing === "running" ? " yet" : ""}.</Empty>;
  const states = new Map(run.tasks.map(({ id, state }) => [id, state]));
  return (
    <div class="stack">
      {rfcs.map(({ name, text }) => (
        <Card key={name} title={name}>
          <Prose text={text} />
        </Card>
      ))}
      <Card title="Plan">
        <Facts
          facts={{
            Goal: plan.goal,
            Background: plan.background,
            Constraints: plan.constraints?.join("\n"),
            Assumptions: plan.assumptions?.join("\n"),
            Decision: plan.adr && `${plan.adr.decision}\n${plan.adr.why}`,
          }}
        />
      </Card>
      <Table
        title="Tasks"
        head={[]}
        rows={plan.tasks.map((task) => [
          <a key="id" class="marked" href={linkTo({ run: run.id, tab: "plan", task: task.id })}>
            <Mark tone={toneOf(states.get(task.id) ?? "pending", run.standing)} />
            {task.id}
          </a>,
          <TaskFacts key="facts" task={task} />,
        ])}
      />
      <Table
        title="Done when"
        head={["Criterion", "Proved by"]}
        rows={(plan.criteria ?? []).map(({ text, check }) => [text, check ? codes([check]) : "an architect's reading"])}
      />
      <Table
        title="Risks"
        head={["Risk", "Mitigation"]}
        rows={(plan.risks ?? []).map(({ risk, mitigation }) => [risk, mitigation])}
      />
    </div>
  );
}
