// What a plan says besides its tasks, and which part of that bears on a given task.
import { goalTerms, keysOf } from "../packs/terms.js";
import { matcher, normalisePath } from "../system/paths.js";
import { unique } from "../system/text.js";
import { type Plan, scopeOf, type Task } from "./schema.js";

export interface Point {
  kind: "criterion" | "risk" | "assumption" | "decision" | "constraint";
  text: string;
}

/** In a plan with more points than this, a word that only one task uses is as good as that task's name. */
const FEW_POINTS = 20;
/** A word that more points share tells nothing about any of them. */
const MOST_SHARING = 50;

export function pointsOf({ criteria = [], risks = [], assumptions = [], adr, deliberation }: Plan): Point[] {
  const all = (kind: Point["kind"], texts: readonly string[]) => texts.map((text) => ({ kind, text }));
  return [
    ...all(
      "criterion",
      criteria.map(({ text, check }) => (check ? `${text}\nProved by: ${check}` : text)),
    ),
    ...all("risk", [
      ...risks.map(({ risk, mitigation }) => `${risk}\nMitigation: ${mitigation}`),
      ...(deliberation?.premortem ?? []),
    ]),
    ...all("assumption", assumptions),
    ...all("decision", [
      ...(adr ? [`${adr.decision}\nWhy: ${adr.why}`] : []),
      ...Object.entries(deliberation?.testPlan ?? {}).map(([level, text]) => `Test plan, ${level}: ${text}`),
    ]),
  ];
}

/**
 * The points that bear on these tasks, the closest first: those that name them, share their words or name the tasks
 * next to them, and then those about the whole job. Only what is plainly about other tasks is left out.
 */
export function pointsFor(plan: Plan, tasks: readonly Task[]): Point[] {
  const { byName, byWord, tasksByWord, neighbours, general, isEmpty } = indexOf(plan);
  if (isEmpty) return [];
  const scores = new Map<Point, number>();
  const credit = (points: readonly Point[] = [], score: number) => {
    for (const point of points) scores.set(point, (scores.get(point) ?? 0) + score);
  };
  for (const name of unique([...tasks.flatMap(namesOf), ...namedWithin(tasks.flatMap(scopeOf), byName)])) {
    const points = byName.get(name) ?? [];
    credit(points, 1 + 10 / points.length);
  }
  for (const word of unique(tasks.flatMap(wordsOf))) {
    const points = byWord.get(word) ?? [];
    const users = tasksByWord.get(word)?.length ?? 0;
    if (points.length <= MOST_SHARING && users <= Math.max(1, plan.tasks.length / 2)) credit(points, 1 / points.length);
  }
  for (const task of unique(tasks.flatMap(({ id }) => neighbours.get(id) ?? [])))
    for (const name of namesOf(task)) credit(byName.get(name), 0);

  const ranked = [...scores].sort(([, a], [, b]) => b - a);
  const close = ranked.flatMap(([point, score]) => (score > 0 ? point : []));
  return unique([...close, ...general, ...ranked.map(([point]) => point)]);
}

const namesOf = (task: Task): string[] => [task.id, ...scopeOf(task)].map((name) => name.toLowerCase());

const wordsOf = (task: Task): string[] =>
  unique(goalTerms([task.goal, task.id, ...scopeOf(task)].join(" ")).map(({ key }) => key));

/** The files that points name inside these folders and globs. */
function namedWithin(scope: readonly string[], byName: ReadonlyMap<string, unknown>): string[] {
  const wide = scope.filter((path) => !/^[^*?{]+\.\w+$/.test(path)).map((path) => path.toLowerCase());
  return wide.length > 0 ? [...byName.keys()].filter(matcher(wide)) : [];
}

function grouped<Item>(items: readonly Item[], keysFor: (item: Item) => readonly string[]): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items)
    for (const key of new Set(keysFor(item))) groups.get(key)?.push(item) ?? groups.set(key, [item]);
  return groups;
}

function buildIndex(plan: Plan) {
  const points = pointsOf(plan);
  const tasks = points.length > 0 ? plan.tasks : [];
  const tasksByName = grouped(tasks, namesOf);
  const tasksByWord = grouped(tasks, wordsOf);
  const namesIn = ({ text }: Point) =>
    (text.toLowerCase().match(/[\p{L}\p{N}_./\\-]*[\p{L}\p{N}_]/gu) ?? [])
      .map(normalisePath)
      .filter((name) => tasksByName.has(name));
  const wordsIn = ({ text }: Point) => keysOf(text).split(" ").filter(Boolean);
  const isAboutATask = (point: Point) =>
    namesIn({ ...point, text: point.text.split("\nProved by: ")[0] ?? "" }).length > 0 ||
    (points.length > FEW_POINTS && wordsIn(point).some((word) => tasksByWord.get(word)?.length === 1));

  const byId = new Map(tasks.map((task) => [task.id, task]));
  const neighbours = grouped(tasks, ({ needs = [] }) => needs);
  for (const { id, needs = [] } of tasks)
    neighbours.set(id, [...(neighbours.get(id) ?? []), ...needs.flatMap((need) => byId.get(need) ?? [])]);
  return {
    isEmpty: points.length === 0,
    byName: grouped(points, namesIn),
    byWord: grouped(points, wordsIn),
    general: points.filter((point) => !isAboutATask(point)),
    tasksByWord,
    neighbours,
  };
}

// Built once for a plan, since each of thousands of tasks may ask.
const indexes = new WeakMap<Plan, ReturnType<typeof buildIndex>>();

function indexOf(plan: Plan): ReturnType<typeof buildIndex> {
  const index = indexes.get(plan) ?? buildIndex(plan);
  indexes.set(plan, index);
  return index;
}
