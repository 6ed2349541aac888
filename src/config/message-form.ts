import * as z from "zod";

export const PLACEHOLDER = /\{(\w+)\}/g;
const PLACEHOLDERS = ["subject", "description", "task"];

/** How the user wants messages: a first line, and trailers on any further ones. */
export const messageFormSchema = z
  .string()
  .trim()
  .min(1, "it is empty")
  .refine((form) => [...form.matchAll(PLACEHOLDER)].every(([, name = ""]) => PLACEHOLDERS.includes(name)), {
    error: "its placeholders are {subject}, {description} and {task}",
  });
