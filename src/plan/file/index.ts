import { extname } from "node:path";
import { UsageError } from "../../system/errors.js";
import { conform, lineAt } from "../../system/user-files/conform.js";
import { parseJson } from "../../system/user-files/json.js";
import { unfenced } from "../../system/user-files/pasted.js";
import { readUserText } from "../../system/user-files/text.js";
import { inFile, type Tree } from "../../system/user-files/tree.js";
import { MAX_TASKS, type Plan, planSchema } from "../schema.js";
import { readMarkdown } from "./read-markdown.js";
import { countGoals, tooManyTasks } from "./size.js";
import { parseYaml } from "./yaml.js";

export { renderPlan } from "./render.js";

/** A plan in JSON, YAML or gaffer's Markdown. Only its shape is checked, not its ids, order or paths. */
export function readPlanFile(path: string): Plan {
  const text = unfenced(readUserText(path, "plan file"));
  if (!text.trim()) throw new UsageError(`The plan file ${path} is empty.`, "Give it a goal and at least one task.");
  return inFile(path, () => {
    const format = formatOf(path, text);
    if (format === "markdown") return readMarkdown(text);
    countGoals(text);
    return planOf(format === "json" ? parseJson(text) : parseYaml(text));
  });
}

function formatOf(path: string, text: string): "json" | "yaml" | "markdown" {
  const extension = extname(path).toLowerCase();
  if (/^\.json[c5]?$/.test(extension)) return "json";
  if (/^\.ya?ml$/.test(extension)) return "yaml";
  if (/^\.(md|markdown)$/.test(extension)) return "markdown";
  if (/^(?:[{[]|\/[/*])/.test(text.trimStart())) return "json";
  return /^["']?tasks["']? *:/m.test(text) || !/^#/m.test(text) ? "yaml" : "markdown";
}

function planOf(tree: Tree): Plan {
  const tasks = tree.value instanceof Map ? tree.value.get("tasks")?.value : undefined;
  if (Array.isArray(tasks) && tasks.length > MAX_TASKS) throw tooManyTasks(lineAt(tree, ["tasks", MAX_TASKS]));
  return planSchema.parse(conform(tree, planSchema));
}
