import * as z from "zod";
import type { Reader, Report } from "../../languages/report.js";
import { parsedJson } from "../../system/json.js";

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("begin") }),
  z.object({
    type: z.literal("test"),
    titles: z.array(z.string()),
    name: z.string(),
    file: z.string().optional(),
    status: z.enum(["passed", "failed", "skipped"]),
    message: z.string().optional(),
    line: z.number().optional(),
    synthetic: z.boolean().optional(),
  }),
  z.object({ type: z.literal("end"), tests: z.number(), whole: z.boolean() }),
]);

/** Reads, line by line, one file that a reporter of `assets/reporters/` wrote. */
export function eventReader(report: Report): Reader {
  let tests = 0;
  let whole = false;
  report.begin();
  return {
    read(line) {
      const event = eventSchema.safeParse(parsedJson(line)).data;
      if (!event) return report.damage();
      whole = event.type === "end" && event.whole && event.tests === tests;
      if (event.type !== "test") return;
      tests++;
      report.add(event);
    },
    end: () => report.finish(whole),
  };
}
