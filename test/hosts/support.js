import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { GAFFER } from "../support/project.js";

export const picks = (decision, words) => ({ action: "accept", content: { decision, ...(words && { words }) } });

/** The official client. With `replies` it can show forms, and gives these in turn. */
export async function connect(app, { replies, mode = "legacy", cwd = app.dir, env } = {}) {
  const capabilities = replies ? { elicitation: { form: {} } } : {};
  const client = new Client({ name: "test", version: "1" }, { capabilities, versionNegotiation: { mode } });
  const forms = [];
  if (replies) client.setRequestHandler("elicitation/create", ({ params }) => replies[forms.push(params) - 1]);
  const server = { command: process.execPath, args: [GAFFER, "mcp"], cwd, env: { ...app.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content } = await client.callTool({ name, arguments: input });
    return isError ? { error: content[0].text } : JSON.parse(content[0].text);
  }
  async function stopped(run) {
    for (;;) {
      const view = await call("status", { run, waitSeconds: 30 });
      if (view.state !== "running") return view;
    }
  }
  return { client, call, stopped, forms };
}
