import { expect, test } from "vitest";
import { gateReply } from "../../src/core/keywords.js";
import { givesReason } from "../../src/core/run/replies.js";

test.each(["reject: shorter", "reject: もっと短くしてください", "reject: make it shorter"])(
  "%j has a reason",
  (reply) => {
    expect([gateReply(reply), givesReason(reply)]).toEqual(["reject", true]);
  },
);

test.each(["reject", "no thanks", "no :("])("%j has no reason", (reply) => {
  expect(givesReason(reply)).toBe(false);
});
