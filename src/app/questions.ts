import * as z from "zod";
import { conform } from "../system/user-files/conform.js";
import { parseJson } from "../system/user-files/json.js";
import { inFile } from "../system/user-files/tree.js";

const words = z.string().trim().min(1);

const optionSchema = z.union(
  [words, z.strictObject({ label: words, value: z.string().optional(), description: z.string().optional() })],
  { error: 'an option is text, or { "label", "value", "description" }' },
);

const questionSchema = z.strictObject({
  id: z.string().optional(),
  question: words,
  options: z.array(optionSchema).default([]),
  /** Several options may be chosen. */
  multi: z.boolean().default(false),
  /** The user may answer in their own words too. */
  other: z.boolean().default(true),
});
export type UserQuestion = z.infer<typeof questionSchema>;

const listSchema = z.array(questionSchema).min(1);
const batchSchema = z.strictObject({ questions: listSchema });

/** One question, a list of them, or `{ questions }`. `source` names the text in an error. */
export function parseQuestions(text: string, source: string): UserQuestion[] {
  return inFile(source, () => {
    const tree = parseJson(text);
    if (Array.isArray(tree.value)) return listSchema.parse(conform(tree, listSchema));
    const isBatch = tree.value instanceof Map && tree.value.has("questions");
    return isBatch
      ? batchSchema.parse(conform(tree, batchSchema)).questions
      : [questionSchema.parse(conform(tree, questionSchema))];
  });
}
