import { onTestFinished } from "vitest";
import { Site } from "./site.js";

/** A site that is removed when the test ends. */
export function siteFor(scenario) {
  const site = new Site(scenario);
  onTestFinished(() => site.remove());
  return site;
}
