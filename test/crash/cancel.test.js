import { expect, test } from "vitest";
import { until } from "../support/repo.js";
import { siteFor } from "./fixture.js";
import { cancelWhenHung, PHASES } from "./phases.js";

test.each(Object.keys(PHASES))("a cancel ends a %s that would hang for a quarter of an hour", async (phase) => {
  const site = siteFor(PHASES[phase]);
  const { code, report } = await cancelWhenHung(site);
  expect([code, report.blocker.reason, report.rejections]).toEqual([1, "cancelled", []]);
  expect(site.processes()).toEqual([]);
  expect(site.held()).toBeUndefined();
});

test("a cancel stays in effect across a kill, and its agent is ended by the next clean", async () => {
  const site = siteFor(PHASES.worker);
  const { done } = site.run({ GAFFER_KILL_AT: "after stop.requested#1" });
  await until(() => site.hasReached("hang"), "the worker");
  await site.gaffer("say", "stop");
  expect((await done).signal).toBe("SIGKILL");
  expect((await site.gaffer("status")).report).toMatchObject({ status: "BLOCKED", blocker: { reason: "cancelled" } });

  await site.gaffer("clean");
  expect([site.processes(), site.calls]).toEqual([[], 1]);
  expect(site.held(), "its work is not saved yet").toBeDefined();
});
