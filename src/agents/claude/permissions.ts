import * as z from "zod";
import { isProjectFile } from "../confine.js";
import { fields, maybe } from "../json.js";
import type { AgentRequest } from "../types.js";

const toolRequest = z.object({
  subtype: z.literal("can_use_tool"),
  tool_name: z.string(),
  input: fields,
  decision_reason_type: maybe(z.string()),
});

const REFUSAL = {
  behavior: "deny",
  message: "That is outside what this task may do. To change a file of the project, use Edit or Write.",
};

/**
 * The answer to a request of Claude Code's. Whatever the allow rules say, it asks before a change to files such as
 * `.npmrc` or `.husky/*`, which in a worktree are the project's like any other. All else that it asks is refused,
 * commands too: for those it does not say which paths they touch, nor whether a rule of the user's also stands against them.
 */
export function permissionFor({ readOnly, cwd }: AgentRequest, request: unknown): object {
  const asked = toolRequest.safeParse(request).data;
  if (readOnly || asked?.decision_reason_type !== "safetyCheck") return REFUSAL;
  const { tool_name: tool, input } = asked;
  const isEdit =
    (tool === "Edit" || tool === "Write") && typeof input.file_path === "string" && isProjectFile(cwd, input.file_path);
  return isEdit ? { behavior: "allow", updatedInput: input } : REFUSAL;
}
