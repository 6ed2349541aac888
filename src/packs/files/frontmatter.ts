import { parseDocument } from "yaml";
import * as z from "zod";
import { oneLine } from "../../system/text.js";
import { readParts } from "./files.js";

const words = z
  .union([z.string(), z.number().transform(String)])
  .catch("")
  .transform((text) => text.trim());
const listedSkill = z.union([
  z.string().transform((name) => ({ name, file: "" })),
  z.object({ name: words, file: words }),
]);
const frontmatter = z.object({
  name: words,
  description: words,
  metadata: z.object({ format: words, skills: z.array(listedSkill).catch([]) }).catch({ format: "", skills: [] }),
});

export type PackFile = z.infer<typeof frontmatter> & { body: string };

export function readPackFile(folder: string, file: string): PackFile {
  const { yaml, body } = readParts(folder, file);
  const document = parseDocument(yaml, { logLevel: "silent" });
  const problem = document.errors[0]?.message.replace(/:?\n.*/s, "");
  if (problem) throw new Error(`the frontmatter of ${file} is not YAML: ${oneLine(problem)}`);
  const fields = frontmatter.safeParse(document.toJS() ?? {});
  if (!fields.success) throw new Error(`the frontmatter of ${file} is not a list of "key: value" lines`);
  return { ...fields.data, body };
}
