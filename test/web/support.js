import { onTestFinished } from "vitest";
import { until } from "../support/repo.js";

/** Starts a project's dashboard, or another command that prints its address and has its runs in `runsIn`. */
export async function startDashboard(box, args = ["ui", "--port", "0"], runsIn = box.dir) {
  const { child, printed, done } = box.start([...args, "--json"]);
  await until(() => printed.stdout.includes("\n") || child.exitCode !== null, "the dashboard's address");
  const url = new URL(JSON.parse(printed.stdout || printed.stderr).url);
  // A run that the dashboard has taken up is in a process of its own, which a failed test would leave behind.
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail") await box.start(["say", "cancel"], { cwd: runsIn }).done;
  });

  const headers = { authorization: `Bearer ${url.searchParams.get("token")}` };
  async function api(path, body) {
    const init =
      body === undefined ? {} : { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) };
    const response = await fetch(`${url.origin}/api/runs${path}`, { ...init, headers });
    return { status: response.status, body: await response.json() };
  }
  return { url, headers, api, get: async (path) => (await api(path)).body, child, printed, done };
}
