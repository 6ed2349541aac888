import * as z from "zod";

const text = z.string().trim().min(1);
const tokens = z.array(z.object({ name: text, value: text }));

const colorSchema = z.object({
  name: text,
  role: z.enum(["background", "text", "large-text", "control", "decoration"]),
  value: text.describe("A CSS colour"),
  dark: z.string().optional().describe("Its value in the dark theme, if there is one"),
  on: z.array(z.string()).optional().describe("The names of the colours that it is drawn on"),
});
export type Color = z.infer<typeof colorSchema>;

export const systemSchema = z.object({
  direction: text.describe("The look, and why it suits this product and its users"),
  colors: z.array(colorSchema),
  typography: tokens.min(1),
  spacing: tokens.min(1),
  shape: tokens.optional().describe("Radii, shadows and motion"),
  writing: z.object({
    voice: text,
    buttons: text.describe("The pattern, with an example from this product"),
    errors: text,
    emptyStates: text,
    confirmations: text,
  }),
  avoid: z.array(z.string()).optional().describe("What would be wrong for this product"),
});
export type DesignSystem = z.infer<typeof systemSchema>;
